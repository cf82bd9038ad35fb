package consul

import (
	"cmp"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

// answer is a fake's reply to a path.
type answer struct {
	status   int
	body     string
	filtered bool
}

func answering(answers map[string]answer) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		path := r.URL.Path
		if peer := r.URL.Query().Get("peer"); peer != "" {
			path += "?peer=" + peer
		}
		a := cmp.Or(answers[path], answer{status: http.StatusNotFound})
		if w.Header().Set("X-Consul-Index", "7"); a.filtered {
			w.Header().Set("X-Consul-Results-Filtered-By-ACLs", "true")
		}
		w.WriteHeader(cmp.Or(a.status, http.StatusOK))
		_, _ = io.WriteString(w, a.body)
	}
}

func TestWhenAnEmptyListIsBelieved(t *testing.T) {
	const authorize, imported, peering = "/v1/internal/acl/authorize", "/v1/internal/ui/services?peer=east", "/v1/peering/east"
	const rows = `[{"Name": "Web", "PeerName": "east", "InstanceCount": 1}, {"Name": "local", "InstanceCount": 1}, {"Name": "destination", "PeerName": "east"},
		{"Name": "db", "PeerName": "east", "Namespace": "default", "InstanceCount": 2}, {"Name": "shop", "PeerName": "east", "Namespace": "team", "InstanceCount": 1}]`
	allowed, empty, none := answer{body: `[{"Allow": true}]`}, answer{body: "{}"}, answer{body: "[]"}
	team, east := sources.Consul{Namespace: "team"}, sources.Consul{Peer: " East"}
	for name, test := range map[string]struct {
		spec             sources.Consul
		answers          map[string]answer
		services, reason string
	}{
		"a datacenter":          {sources.Consul{}, map[string]answer{listPath: empty, authorize: allowed}, "", ReasonCatalogEmpty},
		"the default namespace": {sources.Consul{Namespace: "default"}, map[string]answer{listPath: empty, authorize: allowed}, "", ReasonCatalogEmpty},
		"a namespace":           {team, map[string]answer{listPath: empty, authorize: allowed}, "", ""},
		"a partition with no ACLs": {
			sources.Consul{Partition: "eu"}, map[string]answer{listPath: empty, authorize: {status: http.StatusUnauthorized, body: "ACL support disabled"}}, "", "",
		},
		"a namespace that is denied":       {team, map[string]answer{listPath: empty, authorize: {body: "[{}]"}}, "", ReasonCatalogEmpty},
		"a namespace that is filtered":     {team, map[string]answer{listPath: {body: "{}", filtered: true}, authorize: allowed}, "", ReasonCatalogEmpty},
		"a namespace that can't be probed": {team, map[string]answer{listPath: empty}, "", ReasonCatalogEmpty},

		"a peer":                      {east, map[string]answer{imported: {body: rows}}, "db web", ""},
		"a peer's namespace":          {sources.Consul{Peer: "east", Namespace: "Team"}, map[string]answer{imported: {body: rows}}, "shop web", ""},
		"a peer that exports nothing": {east, map[string]answer{imported: none, peering: empty}, "", ""},
		"a peer that is filtered":     {east, map[string]answer{imported: {body: "[]", filtered: true}, peering: empty}, "", ReasonCatalogEmpty},
		"a peer that can't be probed": {east, map[string]answer{imported: none, peering: {status: http.StatusForbidden}}, "", ReasonCatalogEmpty},
		"an unknown peer":             {east, map[string]answer{imported: none}, "", ReasonUnknownPeer},
		"a Consul with no peering":    {east, map[string]answer{imported: {body: `[{"Name": "consul"}]`}}, "", ReasonUnknownPeer},
	} {
		reply, err := connectToFake(t, test.spec, answering(test.answers)).Services(t.Context(), Query{})
		services := strings.Join(slices.Sorted(maps.Keys(reply.Value)), " ")
		if services != test.services || (err == nil) != (test.reason == "") || err != nil && ReasonOf(err) != test.reason {
			t.Errorf("%s: got %q and %v, want %q and the reason %q", name, services, err, test.services, test.reason)
		}
	}
}

func TestOnlyConsulCanSayThatAKeyIsGone(t *testing.T) {
	fromConsul, fromProxy := answering(nil), http.NotFound
	if reply, err := connectToFake(t, sources.Consul{}, fromConsul).Keys(t.Context(), "app/", Query{}); err != nil || reply.Index != 7 {
		t.Errorf("Consul's 404 gives %+v and %v", reply, err)
	}
	if _, err := connectToFake(t, sources.Consul{}, fromProxy).Keys(t.Context(), "app/", Query{}); err == nil {
		t.Error("a proxy's 404 passes for no keys")
	}
}

func TestAQueryThatFailsOverHasTheRegionOfItsResults(t *testing.T) {
	for origin, region := range map[string]string{`"Datacenter": "near"`: "", `"Datacenter": "dc2"`: "dc2", `"Datacenter": "", "PeerName": "east"`: "east"} {
		answers := map[string]answer{"/v1/query/id/execute": {body: `{` + origin + `, "Nodes": [{"Node": {"Node": "a"}, "Service": {"Service": "web"}}]}`}}
		reply, err := connectToFake(t, sources.Consul{}, answering(answers)).Execute(t.Context(), PreparedQuery{ID: "id"}, Query{})
		if instances := reply.Value[Placement{"web", "a"}]; err != nil || len(instances) != 1 || instances[0].Locality.Region != region {
			t.Errorf("with %s: got %+v and %v, want the region %q", origin, reply.Value, err, region)
		}
	}
}
