package consul

import (
	"bytes"
	"context"
	"encoding/json"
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

// ToLeader reports whether the leader must answer.
func (q Query) ToLeader() bool { return q.After == 0 && !q.Stale }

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
	// FromLeader means that the leader has confirmed it.
	FromLeader bool
	// Began is when the request was made, and Took how long it was open. They are set after a failure too.
	Began time.Time
	Took  time.Duration

	indexed, http2 bool
}

// request is one call of Consul's HTTP API.
type request struct {
	Query
	path   string
	params url.Values
	// body makes it a POST, or a PUT for a transaction.
	body []byte
	// secret is in the body, which a failure's answer may repeat.
	secret string
	// urgent ones don't queue behind the others while the client has slowed down. They must be rare, or they
	// would use up the limit: a blocking query isn't, under churn.
	urgent bool
	// expected holds the statuses of failure that answer the caller's question, and so are no fault.
	expected []int
}

func (r request) expects(err error) bool {
	return slices.Contains(r.expected, statusOf(err)) && !isUnknownToken(err)
}

func (r request) url(with route) string {
	params := url.Values{"dc": {with.origin.Datacenter}, "ns": {with.origin.Namespace}, "partition": {with.origin.Partition}, "filter": {r.Filter}}
	maps.Copy(params, r.params)
	maps.DeleteFunc(params, func(_ string, values []string) bool { return values[0] == "" })
	switch {
	case r.body != nil:
	case r.ToLeader():
		params.Set("consistent", "")
	default:
		params.Set("stale", "")
	}
	if r.After > 0 {
		params.Set("index", strconv.FormatUint(r.After, 10))
		params.Set("wait", strconv.FormatInt(r.Wait.Milliseconds(), 10)+"ms")
	}
	address := *with.pool.address
	address.Path += r.path
	address.RawQuery = params.Encode()
	return address.String()
}

// route is what one request is made with.
type route struct {
	pool   *pool
	origin events.Origin
	token  string
}

// timeoutFor allows for the sixteenth that Consul adds to a wait.
func timeoutFor(wait time.Duration) time.Duration { return wait + wait/16 + answerTimeout }

// exchange makes one request. It follows no redirect, since Consul redirects a//b to a/b, which is another service.
func exchange[T any](ctx context.Context, with route, r request) (reply Reply[T], err error) {
	ctx, cancel := context.WithTimeout(ctx, timeoutFor(r.Wait))
	defer cancel()
	defer context.AfterFunc(with.pool.life, cancel)()
	began := time.Now()
	defer func() {
		reply.Began = began
		reply.Took = time.Since(began)
	}()

	method := http.MethodGet
	if r.path == txnPath {
		method = http.MethodPut
	} else if r.body != nil {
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
	reply.FromLeader = r.ToLeader()
	isRolledBack := r.path == txnPath && response.StatusCode == http.StatusConflict // The body then says why.
	if response.StatusCode != http.StatusOK && !isRolledBack {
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
