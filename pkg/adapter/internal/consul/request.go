package consul

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// answerTimeout is longer than the 7 s for which Consul holds a request while it waits for a leader.
	answerTimeout = 15 * time.Second
	// MaxLag is how long a server may have been out of touch with the leader, and still be believed.
	MaxLag = 5 * time.Second
	// unavailableAfter is how long every answer must be 503 to mean an outage.
	unavailableAfter = 3 * time.Second
	// maxErrorBytes bounds what is read of a failure's body.
	maxErrorBytes = 4096
)

// Query says how to read. Its zero value is an immediate read, confirmed by the leader.
type Query struct {
	// After makes the read wait, for up to Wait, until the index passes it. Any server may answer.
	After uint64
	Wait  time.Duration
	// Stale lets any server answer an immediate read.
	Stale bool
	// Filter is a Consul filter expression.
	Filter string
}

func (q Query) toLeader() bool { return q.After == 0 && !q.Stale }

// Reply is a value, and what Consul says about it.
type Reply[T any] struct {
	Value T
	Meta
}

// Meta is what Consul says about a reply.
type Meta struct {
	Index uint64
	// Filtered means that ACLs took something out. Consul says so from 1.11, but not where it streams.
	Filtered, Streamed bool
	// Lagging means that the server which answered is out of touch with the leader.
	Lagging bool
	// Took is how long the request was open. It is set after a failure too.
	Took time.Duration

	indexed, http2 bool
}

// request is one call of Consul's HTTP API.
type request struct {
	Query
	path   string
	params url.Values
	// body makes it a POST.
	body []byte
	// secret is in the body, which a failure's answer may repeat.
	secret string
	// urgent ones don't queue behind the others while the client has slowed down. They must be rare, or they
	// would use up the limit: a blocking query isn't, under churn.
	urgent bool
	// expected holds the statuses of failure that answer the caller's question, and so are no fault.
	expected []int
}

// credentials are what one request is made with.
type credentials struct {
	pool   *pool
	origin events.Origin
	token  string
}

// get reads a path into a shape of our own, which spares decoding what isn't used.
// Without an index no change could be told, so it fails where the answer has none.
func get[T any](ctx context.Context, c *Client, r request) (Reply[T], error) {
	reply, err := call[T](ctx, c, r)
	if !reply.indexed && (err == nil || r.expects(err)) {
		err = Errorf(ReasonConsulError, "%s answers with no X-Consul-Index: is it Consul's HTTP API?", c.Address())
		c.errorLog.record(ctx, r, err)
	}
	return reply, err
}

// call makes a request in its turn, and learns from the outcome. An immediate one that is interrupted is made again.
func call[T any](ctx context.Context, c *Client, r request) (Reply[T], error) {
	for {
		if err := c.throttle.wait(ctx, r.urgent); err != nil {
			return Reply[T]{}, err
		}
		with, err := c.credentials()
		if err != nil {
			return Reply[T]{}, err
		}
		answered := c.suspectIfSlow(r)
		reply, err := exchange[T](ctx, with, r)
		answered()
		switch {
		case ctx.Err() != nil:
			return Reply[T]{}, ctx.Err()
		case with.pool.life.Err() == nil && with.token == locked(c, func() string { return c.token }):
			err = c.tellOutage(r, err)
			c.learn(ctx, r, err)
			return reply, err
		case r.After > 0: // What an old token saw says nothing of what the new one may see.
			return Reply[T]{}, ErrInterrupted
		}
	}
}

func (c *Client) credentials() (credentials, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.login.rejected && c.login.err != nil {
		return credentials{}, c.login.err
	}
	return credentials{c.pool, c.origin, c.token}, c.credentialsErr
}

// tellOutage takes 503 for a rate limit only while some requests get through. A balancer with no Consul behind it
// gives the same answer to all.
func (c *Client) tellOutage(r request, err error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	failure, hasReason := errors.AsType[*Error](err)
	switch {
	case err == nil && r.After == 0: // A blocking query may have been let in before the outage.
		c.unavailableSince = time.Time{}
	case !hasReason || failure.status != http.StatusServiceUnavailable || failure.Reason != ReasonRateLimited:
	case c.unavailableSince.IsZero() && r.urgent: // The list is read every few seconds, and a single service may fail alone.
		c.unavailableSince = time.Now()
	case !c.unavailableSince.IsZero() && time.Since(c.unavailableSince) > unavailableAfter:
		failure.Reason = ReasonConsulError
	}
	return err
}

// learn tells the log, the throttle, the failover and the login how a request went.
func (c *Client) learn(ctx context.Context, r request, err error) {
	if r.expects(err) {
		err = nil
	}
	if err != nil {
		c.errorLog.record(ctx, r, err)
	}
	c.throttle.observe(time.Now(), r, err)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.health.observe(r, err)
	// A follower may not have a new token yet.
	c.login.rejected = c.login.rejected || c.config.login != nil && r.toLeader() && isUnknownToken(err)
}

func (r request) expects(err error) bool {
	return slices.Contains(r.expected, statusOf(err)) && !isUnknownToken(err)
}

// timeoutFor allows for the sixteenth that Consul adds to a wait.
func timeoutFor(wait time.Duration) time.Duration { return wait + wait/16 + answerTimeout }

// exchange makes one request. It follows no redirect, since Consul redirects a//b to a/b, which is another service.
func exchange[T any](ctx context.Context, with credentials, r request) (reply Reply[T], err error) {
	ctx, cancel := context.WithTimeout(ctx, timeoutFor(r.Wait))
	defer cancel()
	defer context.AfterFunc(with.pool.life, cancel)()
	defer func(began time.Time) { reply.Took = time.Since(began) }(time.Now())

	method := http.MethodGet
	if r.body != nil {
		method = http.MethodPost
	}
	outgoing, err := http.NewRequestWithContext(ctx, method, r.url(with), bytes.NewReader(r.body))
	if err != nil {
		return reply, explain(with.pool.address, err)
	}
	if with.token != "" {
		outgoing.Header.Set("X-Consul-Token", with.token)
	}
	response, err := with.pool.transport.RoundTrip(outgoing)
	if err != nil {
		return reply, explain(with.pool.address, err)
	}
	defer response.Body.Close()
	reply.Meta = metaOf(response)
	if response.StatusCode != http.StatusOK {
		body, err := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
		if err != nil {
			return reply, explain(with.pool.address, err)
		}
		return reply, explainStatus(response, redact(redact(string(body), with.token), r.secret))
	}
	// Only a body that is read to its end leaves the connection fit for use.
	body, err := io.ReadAll(response.Body)
	if err == nil && (len(body) > 0 || r.body == nil) { // A POST may have nothing to say.
		err = json.Unmarshal(body, &reply.Value)
	}
	if err != nil {
		return Reply[T]{}, explain(with.pool.address, err)
	}
	return reply, nil
}

func (r request) url(with credentials) string {
	params := url.Values{"dc": {with.origin.Datacenter}, "ns": {with.origin.Namespace}, "partition": {with.origin.Partition}, "filter": {r.Filter}}
	maps.Copy(params, r.params)
	maps.DeleteFunc(params, func(_ string, values []string) bool { return values[0] == "" })
	switch {
	case r.body != nil:
	case r.toLeader():
		params.Set("consistent", "")
	default:
		params.Set("stale", "")
	}
	if r.After > 0 {
		params.Set("index", strconv.FormatUint(r.After, 10))
		params.Set("wait", strconv.FormatInt(r.Wait.Milliseconds(), 10)+"ms")
	}
	address := *with.pool.address
	address.Path, address.RawQuery = address.Path+r.path, params.Encode()
	return address.String()
}

func metaOf(response *http.Response) Meta {
	header := response.Header
	index, indexErr := strconv.ParseUint(header.Get("X-Consul-Index"), 10, 64)
	lag, lagErr := time.ParseDuration(header.Get("X-Consul-LastContact") + "ms")
	streamed := header.Get("X-Consul-Query-Backend") == "streaming"
	leaderless := header.Get("X-Consul-KnownLeader") == "false" && !streamed // A stream always says so.
	return Meta{
		Index:    max(index, 1), // To wait for an index above 0 would be not to wait at all.
		Filtered: header.Get("X-Consul-Results-Filtered-By-ACLs") == "true",
		Streamed: streamed,
		Lagging:  leaderless || lagErr == nil && lag > MaxLag,
		indexed:  indexErr == nil,
		http2:    response.ProtoMajor == 2,
	}
}

func redact(text, secret string) string {
	if secret == "" {
		return text
	}
	return strings.ReplaceAll(text, secret, "<token>")
}
