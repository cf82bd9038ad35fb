// Package calls makes real calls, to servers that answer with who they are, and keeps their outcomes.
package calls

import (
	"fmt"
	"slices"
	"time"
)

// Outcome is that of one call.
type Outcome struct {
	// Server is the ID of the server that answered. It is empty where the call failed.
	Server string
	Err    error
	Ended  time.Time
}

// Log has calls in the order in which they were made.
type Log []Outcome

// Err says how many of the calls failed, and why the first did. It is nil where none did.
func (l Log) Err() error {
	first := slices.IndexFunc(l, func(call Outcome) bool { return call.Err != nil })
	if first < 0 {
		return nil
	}
	return fmt.Errorf("%d of %d calls failed, the first at %s: %w", l.Shares()[""], len(l), l[first].Ended.Format(time.StampMilli), l[first].Err)
}

// Shares counts the calls by the server that answered.
func (l Log) Shares() map[string]int {
	shares := map[string]int{}
	for _, call := range l {
		shares[call.Server]++
	}
	return shares
}
