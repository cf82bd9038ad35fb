package consul

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// The fake here stands for newer versions of Consul, and for proxies in front of it. test/catalog has the real one.

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const fakeToken = "a-secret-token"

func connectToFake(t *testing.T, spec sources.Consul, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(http.StripPrefix("/prefix", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/catalog/datacenters" {
			_, _ = io.WriteString(w, `["near", "far"]`)
		} else {
			handler(w, r)
		}
	})))
	t.Cleanup(server.Close)
	spec.Address, spec.Token = " "+strings.TrimPrefix(server.URL, "http://")+"/prefix/\n", &sources.SecretKey{}
	config, err := NewConfig(spec, func(_, _ string) Credential { return Credential{Value: []byte(fakeToken + "\n")} }, Credential{})
	if err != nil {
		t.Fatal(err)
	}
	client := NewClient(config)
	t.Cleanup(func() { client.Close(t.Context()) })
	if err := client.Connect(t.Context()); err != nil {
		t.Fatal(err)
	}
	return client
}

func TestInstancesOfANewerConsul(t *testing.T) {
	client := connectToFake(t, sources.Consul{Datacenter: "Far", Namespace: " Team", Partition: "EU"}, func(w http.ResponseWriter, r *http.Request) {
		if got, want := r.URL.String(), "/v1/health/service/web?consistent=&dc=far&ns=team&partition=eu"; got != want || r.Header.Get("X-Consul-Token") != fakeToken {
			t.Errorf("asked for %s with %v, want %s with the token", got, r.Header, want)
		}
		w.Header().Set("X-Consul-Index", "7")
		_, _ = io.WriteString(w, `[
			{"Node": {"Node": "b", "Locality": {"Region": "eu", "Zone": "eu-1"}}, "Service": {"ID": "web", "Port": 80, "Locality": null},
			 "Checks": [{"CheckID": "new", "Status": "unheard-of"}]},
			{"Node": {"Node": "a", "Locality": {"Region": "eu", "Zone": "eu-1"}}, "Service": {"ID": "web", "Locality": {"Region": "us", "Zone": "us-2"},
			 "Ports": [{"Name": "admin", "Port": 9000}, {"Name": "http", "Port": 8080, "Default": true}], "Weights": {"Passing": 5, "Warning": 0}}}]`)
	})
	reply, err := client.Instances(t.Context(), "web", Query{})
	if diff := cmp.Diff([]events.Instance{{
		ID: "web", Node: events.Node{Name: "a"}, Port: 8080, Ports: map[string]int{"admin": 9000, "http": 8080},
		Weights: events.Weights{Passing: 5}, Locality: events.Locality{Region: "us", Zone: "us-2"}, Health: events.Passing,
	}, {
		ID: "web", Node: events.Node{Name: "b"}, Port: 80,
		Weights: events.Weights{Passing: 1, Warning: 1}, Locality: events.Locality{Region: "eu", Zone: "eu-1"}, Health: events.Critical,
	}}, reply.Value); diff != "" || err != nil || reply.Index != 7 {
		t.Error(diff, reply.Index, err)
	}
	if want := (events.Origin{Datacenter: "far", Namespace: "team", Partition: "eu"}); client.Origin() != want {
		t.Errorf("the origin is %+v, want %+v", client.Origin(), want)
	}
}

func TestAnswersThatAreNoInstances(t *testing.T) {
	for _, test := range []struct {
		status       int
		body, reason string
	}{
		{http.StatusForbidden, "the token " + fakeToken + " is unknown", ReasonTokenRejected},
		{http.StatusTooManyRequests, "Your IP is issuing too many concurrent connections", ReasonRateLimited},
		{http.StatusForbidden, "Endpoint is blocked by agent configuration", ReasonConsulError},
		{http.StatusNotFound, "", ReasonConsulError},
		{http.StatusOK, "<html>Please sign in\x1b[2J", ReasonConsulError},
		{http.StatusOK, `[{"Node": `, ReasonConsulError},
		{http.StatusOK, "[]", ReasonConsulError}, // It has no index.
		{http.StatusOK, `[{"Service": {"Port": "80"}}]`, ReasonUnreadable},
	} {
		client := connectToFake(t, sources.Consul{}, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(test.status)
			_, _ = io.WriteString(w, test.body)
		})
		_, err := client.Instances(t.Context(), "web", Query{})
		if err == nil || ReasonOf(err) != test.reason || strings.Contains(err.Error(), fakeToken) {
			t.Errorf("%d %q gives %s: %v; want %s, without the token", test.status, test.body, ReasonOf(err), err, test.reason)
		}
	}
}
