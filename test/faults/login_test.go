package faults

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/adapterrig"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/faultproxy"
	"github.com/eventingconsul/eventing-consul/test/internal/slow"
)

// In these tests the auth method is real and the API server is a fake. test/e2e has a real one.

const (
	loginPath = "/v1/acl/login"
	loginSpec = "consul: {login: {authMethod: " + consul.AuthMethod + "}}"
)

// jwt has the form that Consul checks for before it asks the API server.
func jwt(subject string) string {
	encode := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	return encode(`{"alg":"RS256"}`) + "." + encode(fmt.Sprintf(`{"sub":%q}`, subject)) + "." + encode("signature")
}

// allowLogin returns a function that replaces the pod's JWT, as the kubelet does. Only the latest is valid.
func (r *rig) allowLogin() (issue func(subject string)) {
	r.T.Helper()
	var valid atomic.Pointer[string]
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		var err error
		if request.Method == http.MethodGet {
			var account corev1.ServiceAccount
			account.Namespace, account.Name = "mesh", "adapter"
			err = json.NewEncoder(w).Encode(account)
		} else if review := new(authenticationv1.TokenReview); json.NewDecoder(request.Body).Decode(review) == nil {
			review.Status.Authenticated = review.Spec.Token == *valid.Load()
			review.Status.User.Username = "system:serviceaccount:mesh:adapter"
			err = json.NewEncoder(w).Encode(review)
		}
		if err != nil {
			panic(http.ErrAbortHandler)
		}
	}))
	r.T.Cleanup(server.Close)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	r.Must(r.AllowLogin(r.Ctx(), consul.APIServer{URL: server.URL, CACert: ca, JWT: jwt("consul")}, "mesh", consul.ReadCatalog))
	issue = func(subject string) {
		valid.Store(new(jwt(subject)))
		r.SetSecret(adapterrig.BearerToken, []byte(jwt(subject)))
	}
	issue("first")
	return issue
}

// waitLogins waits until Consul holds so many tokens from logins.
func (r *rig) waitLogins(want int) (tokens []*consul.Token) {
	r.T.Helper()
	ctx := r.Ctx()
	r.Eventually(func() (err error) {
		if tokens, err = r.Logins(ctx); err == nil && len(tokens) != want {
			err = fmt.Errorf("Consul has %d tokens from logins, want %d", len(tokens), want)
		}
		return err
	})
	return tokens
}

func TestLoginIsRenewedBeforeItExpires(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	const lifetime = 45 * time.Second
	r := newRig(t, plainHTTP, consul.Options{ACL: true})
	issue := r.allowLogin()
	r.proxy.Inject(faultproxy.ExpiringLogins(lifetime))
	all := oneEach(20)
	r.register(all...)
	r.follow(loginSpec)
	issue("second")

	began := time.Now()
	for _, i := range all[:10] {
		time.Sleep(lifetime / 8)
		r.deregister(i)
		r.converges(soon, "a removal")
	}
	r.WaitNoDoubt()
	firstUse, late := map[string]time.Time{}, 0
	for _, request := range r.proxy.Requests() {
		if firstUse[request.Token] = cmp.Or(firstUse[request.Token], request.Began); request.Token != "" && request.Began.Sub(firstUse[request.Token]) > lifetime {
			late++
		}
	}
	r.atMost(0, late, "requests with a token that had expired")
	r.atMost(2+int(3*time.Since(began)/lifetime), r.proxy.Count(faultproxy.Path(loginPath)), "logins")
	r.keptEndpoints()
	r.StopAdapter()
	r.waitLogins(0)
}

func TestRefusedLoginRemovesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, plainHTTP, consul.Options{ACL: true})
	issue := r.allowLogin()
	all := oneEach(20)
	r.register(all...)
	r.follow(loginSpec)

	token, began := r.waitLogins(1)[0], time.Now()
	r.SetSecret(adapterrig.BearerToken, []byte(jwt("revoked")))
	r.Must(token.Delete(r.Ctx()))
	r.failChecks(all...)
	r.waitDoubt()
	time.Sleep(15 * time.Second)
	r.atMost(1, r.rate(began, faultproxy.Path(loginPath)), "logins a second")
	said := fmt.Sprint(r.Status().Err)
	if !strings.Contains(said, consul.AuthMethod) {
		t.Errorf("the status doesn't name the auth method: %s", said)
	}
	if said += fmt.Sprint(r.Logged()); strings.Contains(said, token.Secret) || strings.Contains(said, jwt("revoked")) {
		t.Errorf("the status or the log has a secret: %s", said)
	}

	issue("second")
	r.converges(adapterrig.Patience, "changes, after a new login")
	r.WaitNoDoubt()
	r.waitLogins(1)
	r.keptEndpoints()
}

// Each login leaves a token in Consul, which has no end unless the auth method gives it one.
func TestOutagesLeakNoLogins(t *testing.T) {
	t.Parallel()
	r := newRig(t, plainHTTP, consul.Options{ACL: true, Config: `http_config { block_endpoints = ["/v1/internal/acl"] }`})
	r.allowLogin()
	all := oneEach(5)
	r.register(all...)
	r.follow(loginSpec)
	for _, i := range all[:2] {
		up := r.proxy.Down()
		r.waitDoubt()
		up()
		r.deregister(i)
		r.converges(adapterrig.Patience, "a removal after an outage")
		r.WaitNoDoubt()
	}
	r.waitLogins(1)
	r.StopAdapter()
	r.waitLogins(0)
}
