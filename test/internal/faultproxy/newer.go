package faultproxy

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/consul/api"
)

// These model what newer Consul does, going by its source. No newer Consul has run against them.

const (
	tokenHeader    = "X-Consul-Token"
	indexHeader    = "X-Consul-Index"
	filteredHeader = "X-Consul-Results-Filtered-By-ACLs"
	healthPath     = "/v1/health/service/"
)

// MarkFiltered sets X-Consul-Results-Filtered-By-ACLs, as Consul does from 1.11, where a reply is shorter than
// the one that the management token gets. Anonymous requests and streamed replies never have it.
func MarkFiltered(managementToken string) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if isStreamed(r) {
			relay(w, r, fetchStreamed(next, r))
			return
		}
		if r.Method != http.MethodGet || r.Header.Get(tokenHeader) == "" {
			next.ServeHTTP(w, r)
			return
		}
		privileged := withoutWait(r)
		privileged.Header.Set(tokenHeader, managementToken)
		reply := fetch(next, r)
		for reply.Code == http.StatusOK && r.Context().Err() == nil {
			whole := fetch(next, privileged)
			if whole.Code != http.StatusOK {
				reply = whole
				break
			}
			if whole.Header().Get(indexHeader) == reply.Header().Get(indexHeader) {
				if reply.Body.Len() < whole.Body.Len() {
					reply.Header().Set(filteredHeader, "true")
				}
				break
			}
			// The catalog changed between the two reads.
			reply = fetch(next, withoutWait(r))
		}
		relay(w, r, reply)
	}
}

// StreamedIndex keeps the index of a service's streamed replies at or above a floor, while the leader's stays
// below. A client agent's view does that from Consul 1.10, after an instance is renamed.
func StreamedIndex(service string, floor uint64) Fault {
	below := func(index string) bool {
		n, err := strconv.ParseUint(index, 10, 64)
		return err == nil && n < floor
	}
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Path != healthPath+service || !isStreamed(r) {
			next.ServeHTTP(w, r)
			return
		}
		if below(r.URL.Query().Get("index")) {
			r = withoutWait(r)
		}
		reply := fetchStreamed(next, r)
		if below(reply.Header().Get(indexHeader)) {
			reply.Header().Set(indexHeader, strconv.FormatUint(floor, 10))
		}
		relay(w, r, reply)
	}
}

func isStreamed(r *http.Request) bool {
	return strings.HasPrefix(r.URL.Path, healthPath) && describe(r).Blocking && !r.URL.Query().Has("consistent")
}

// fetchStreamed gives a reply the headers of a stream, which never knows of a leader.
func fetchStreamed(next http.Handler, r *http.Request) *httptest.ResponseRecorder {
	reply := fetch(next, r)
	reply.Header().Set("X-Consul-Query-Backend", "streaming")
	reply.Header().Set("X-Consul-KnownLeader", "false")
	return reply
}

func withoutWait(r *http.Request) *http.Request { return without(r, "index", "wait") }

// ExpiringLogins gives each login's token an ExpirationTime, and refuses it from then on, as an auth method's
// MaxTokenTTL does from Consul 1.8.
func ExpiringLogins(lifetime time.Duration) Fault {
	var mu sync.Mutex
	expiries := map[string]time.Time{}
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		mu.Lock()
		expiry, issued := expiries[r.Header.Get(tokenHeader)]
		mu.Unlock()
		switch {
		case issued && time.Now().After(expiry):
			http.Error(w, "ACL not found", http.StatusForbidden)
		case r.URL.Path == "/v1/acl/login":
			edit(w, r, next, func(token *api.ACLToken) {
				token.ExpirationTime = new(token.CreateTime.Add(lifetime))
				mu.Lock()
				defer mu.Unlock()
				expiries[token.SecretID] = *token.ExpirationTime
			})
		default:
			next.ServeHTTP(w, r)
		}
	}
}
