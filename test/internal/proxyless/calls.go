package proxyless

import (
	"fmt"
	"slices"
	"time"
)

// runLength is how many calls in a row show where calls go. One to six servers can share it equally.
const runLength = 60

// Call is the outcome of one call.
type Call struct {
	// Server is the ID of the server that answered. It is empty where the call failed.
	Server string
	Err    error
	Ended  time.Time
}

// Calls are in the order in which they were made.
type Calls []Call

// Err says how many of the calls failed, and why the first did. It is nil where none did.
func (c Calls) Err() error {
	first := slices.IndexFunc(c, func(call Call) bool { return call.Err != nil })
	if first < 0 {
		return nil
	}
	return fmt.Errorf("%d of %d calls failed, the first at %s: %w", c.Shares()[""], len(c), c[first].Ended.Format(time.StampMilli), c[first].Err)
}

// Shares counts the calls by the server that answered.
func (c Calls) Shares() map[string]int {
	shares := map[string]int{}
	for _, call := range c {
		shares[call.Server]++
	}
	return shares
}

// firstSpread finds a run that the servers share equally. gRPC takes them in turn, so the shares are exact.
func (c Calls) firstSpread(servers []string) (Calls, error) {
	for end := runLength; end <= len(c); end++ {
		run := c[end-runLength : end]
		shares := run.Shares()
		if !slices.ContainsFunc(servers, func(id string) bool { return shares[id] != runLength/len(servers) }) {
			return run, nil
		}
	}
	last := c[max(0, len(c)-runLength):]
	if err := last.Err(); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("the last calls went to %v, want equal shares for %v", last.Shares(), servers)
}
