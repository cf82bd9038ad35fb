package watch

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

func TestARotatedTokenReadsNothingAgain(t *testing.T) {
	withRig(t, func(r *rig) {
		r.addServices(200)
		r.start(sources.Watches{})
		began := time.Now()
		r.setToken("next")
		time.Sleep(2 * time.Second)
		r.consul.fail(http.StatusForbidden, "ACL not found", func(request *http.Request) bool { return request.Header.Get("X-Consul-Token") != "next" })
		r.expectAllFollowed(200, "e", time.Second)
		r.expectAtMost(5, r.consul.count(began, toLeader), "reads of the leader")
		r.expectError("")
	})
}

// authMethod gives tokens that last a minute, and rejects all others.
type authMethod struct {
	mu       sync.Mutex
	tokens   map[string]time.Time
	logins   int
	rejected int
	broken   bool
}

func (m *authMethod) intercept(w http.ResponseWriter, r *http.Request) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch token := r.Header.Get("X-Consul-Token"); {
	case r.URL.Path == "/v1/catalog/datacenters":
		return false
	case r.URL.Path == "/v1/acl/login" && m.broken:
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.Copy(w, r.Body)
	case r.URL.Path == "/v1/acl/login":
		m.logins++
		token, skewed := fmt.Sprint("token-", m.logins), time.Now().Add(time.Hour)
		m.tokens[token] = time.Now().Add(time.Minute)
		_, _ = fmt.Fprintf(w, `{"SecretID": %q, "CreateTime": %q, "ExpirationTime": %q}`, token, skewed.Format(time.RFC3339), skewed.Add(time.Minute).Format(time.RFC3339))
	case time.Now().After(m.tokens[token]):
		m.rejected++
		http.Error(w, "ACL not found", http.StatusForbidden)
	case r.URL.Path == "/v1/acl/logout":
		delete(m.tokens, token)
	default:
		return false
	}
	return true
}

func (m *authMethod) edit(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

func TestALoginIsRenewedAndEnded(t *testing.T) {
	withRig(t, func(r *rig) {
		method := &authMethod{tokens: map[string]time.Time{}}
		r.consul.interceptWith(method.intercept)
		r.start(sources.Watches{Consul: sources.Consul{Login: &sources.Login{AuthMethod: "kubernetes"}}})
		time.Sleep(5 * time.Minute)
		r.consul.set("web", "a", "b", "e")
		time.Sleep(10 * time.Millisecond)
		r.expect("web", "a b e")
		method.edit(func() {
			if method.logins != 8 || method.rejected > 0 || len(method.tokens) != 1 {
				r.Errorf("%d logins, %d rejections and %d tokens; want one login each 41 s, and one token", method.logins, method.rejected, len(method.tokens))
			}
			clear(method.tokens)
		})

		t.Log("A token that is deleted is replaced.")
		time.Sleep(auditPeriod + 5*time.Second)
		r.expectError("")

		t.Log("While a login fails, the old token serves until it expires.")
		method.edit(func() { method.broken = true })
		time.Sleep(45 * time.Second)
		r.expectError("")
		r.expectWarnings(consul.ReasonLoginFailed)
		time.Sleep(30 * time.Second)
		r.expectError(consul.ReasonLoginFailed)
		if said := fmt.Sprint(r.watcher.Status(), r.logs.All()); strings.Contains(said, "a-service-account") || strings.Contains(said, "token-") {
			r.Errorf("a secret shows in %s", said)
		}
		method.edit(func() { method.broken = false })
		time.Sleep(20 * time.Second)
		r.expectError("")
		r.expectWarnings()

		method.edit(func() {
			maps.DeleteFunc(method.tokens, func(_ string, expires time.Time) bool { return time.Now().After(expires) })
		})
		if r.stop(); len(method.tokens) > 0 {
			r.Errorf("%v outlive the watcher", method.tokens)
		}
		r.expectRemoved()
	})
}
