package watch

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
)

// fakeConsul answers in process, so that a test can run on a fake clock. It follows what test/catalog shows of the real
// one: indexes, blocking queries, and lists that leave out what the token may not read.
type fakeConsul struct {
	mu      sync.Mutex
	index   uint64
	changed chan struct{}
	// nodes holds the nodes of each service's instances, and indexes when each service last changed.
	nodes     map[string][]string
	indexes   map[string]uint64
	listIndex uint64
	// denied holds the names of the services and nodes that the token may not read.
	denied sets.Set[string]
	// cachedTill is until when an agent goes by its memory that everything is allowed.
	cachedTill time.Time
	// marksFiltered has it say where ACLs have filtered a service's instances, as Consul does from 1.11.
	marksFiltered bool
	// matchingFilter matches every instance. Other filters match none.
	matchingFilter string
	// intercept may answer a request in Consul's place, and then returns true.
	intercept func(http.ResponseWriter, *http.Request) bool
	requests  []request
}

const (
	listPath      = "/v1/catalog/services"
	healthPath    = "/v1/health/service/"
	checksPath    = "/v1/health/state/any"
	nodesPath     = "/v1/catalog/nodes"
	authorizePath = "/v1/internal/acl/authorize"
)

type request struct {
	at time.Time
	*http.Request
}

func isBlocking(r *http.Request) bool { return r.URL.Query().Has("index") }
func toLeader(r *http.Request) bool   { return r.URL.Query().Has("consistent") }

func hasPath(prefix string) func(*http.Request) bool {
	return func(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, prefix) }
}

func newFakeConsul() *fakeConsul {
	c := &fakeConsul{changed: make(chan struct{}), nodes: map[string][]string{}, indexes: map[string]uint64{}, denied: sets.New[string]()}
	c.set("consul", "server")
	return c
}

// edit changes Consul without moving an index, as a new policy does.
func (c *fakeConsul) edit(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

// set replaces a service's instances.
func (c *fakeConsul) set(service string, nodes ...string) {
	c.change(service, nodes, true)
}

// fail answers the requests that pass every match with an error.
func (c *fakeConsul) fail(status int, body string, matches ...func(*http.Request) bool) {
	c.edit(func() {
		c.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			if matchesAll(r, matches) {
				http.Error(w, body, status)
			}
			return matchesAll(r, matches)
		}
	})
}

// setHealthy changes a service's instances as a check would: the list's index stays.
func (c *fakeConsul) setHealthy(service string, nodes ...string) { c.change(service, nodes, false) }

func (c *fakeConsul) change(service string, nodes []string, movesList bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.index++
	if c.nodes[service], c.indexes[service] = nodes, c.index; movesList {
		c.listIndex = c.index
	}
	close(c.changed)
	c.changed = make(chan struct{})
}

func (c *fakeConsul) interceptWith(intercept func(http.ResponseWriter, *http.Request) bool) {
	c.edit(func() { c.intercept = intercept })
}

func (c *fakeConsul) heal() { c.edit(func() { c.intercept = nil }) }

func matchesAll(r *http.Request, matches []func(*http.Request) bool) bool {
	return !slices.ContainsFunc(matches, func(match func(*http.Request) bool) bool { return !match(r) })
}

// count counts the requests since a time that pass every match.
func (c *fakeConsul) count(since time.Time, matches ...func(*http.Request) bool) (count int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.requests {
		if !r.at.Before(since) && matchesAll(r.Request, matches) {
			count++
		}
	}
	return count
}

// RoundTrip implements http.RoundTripper.
func (c *fakeConsul) RoundTrip(r *http.Request) (*http.Response, error) {
	c.mu.Lock()
	c.requests = append(c.requests, request{time.Now(), r})
	intercept := c.intercept
	c.mu.Unlock()
	time.Sleep(time.Millisecond) // A loop that took no time would stop the fake clock.
	w := httptest.NewRecorder()
	if intercept == nil || !intercept(w, r) {
		c.ServeHTTP(w, r)
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	response := w.Result()
	response.ProtoMajor = 2
	return response, nil
}

func (c *fakeConsul) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	after, _ := strconv.ParseUint(r.URL.Query().Get("index"), 10, 64)
	longest, _ := time.ParseDuration(r.URL.Query().Get("wait"))
	for timeout := time.After(longest); ; {
		c.mu.Lock()
		body, index := c.answer(r)
		changed := c.changed
		if service, ok := strings.CutPrefix(r.URL.Path, healthPath); ok {
			w.Header().Set("X-Consul-Results-Filtered-By-ACLs", fmt.Sprint(c.marksFiltered && (c.denied.Has(service) || c.denied.HasAny(c.nodes[service]...))))
		}
		c.mu.Unlock()
		if index <= after {
			select {
			case <-changed:
				continue
			case <-timeout: // Consul then gives what it read before it began to wait.
			case <-r.Context().Done():
			}
		}
		w.Header().Set("X-Consul-Index", fmt.Sprint(index))
		_, _ = io.WriteString(w, body) // A recorder doesn't fail.
		return
	}
}

func (c *fakeConsul) answer(r *http.Request) (body string, index uint64) {
	var items []string
	switch path := r.URL.Path; path {
	case "/v1/catalog/datacenters":
		return `["dc1"]`, 1
	case listPath:
		for service, nodes := range c.nodes {
			if len(nodes) > 0 && !c.denied.Has(service) {
				items = append(items, fmt.Sprintf("%q: []", service))
			}
		}
		return "{" + strings.Join(items, ",") + "}", c.listIndex
	case nodesPath, checksPath:
	case authorizePath:
		var asked []struct{ Resource, Segment string }
		if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
			return err.Error(), 1
		}
		for _, a := range asked {
			items = append(items, fmt.Sprintf(`{"Resource": %q, "Segment": %q, "Allow": %t}`, a.Resource, a.Segment, !c.denied.Has(a.Segment) || time.Now().Before(c.cachedTill)))
		}
	default:
		service := strings.TrimPrefix(path, healthPath)
		filter := r.URL.Query().Get("filter")
		for _, node := range c.nodes[service] {
			if !c.denied.HasAny(service, node) && (filter == "" || filter == c.matchingFilter) {
				items = append(items, fmt.Sprintf(`{"Node": {"Node": %q}, "Service": {"ID": %q}}`, node, service))
			}
		}
		index = c.indexes[service]
	}
	return "[" + strings.Join(items, ",") + "]", max(index, 1)
}
