package catalog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/consul/api"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

const readQueries = `query_prefix "" { policy = "read" }` + "\n"

// followQueries starts an adapter, and forgets what an earlier one sent.
func (r *rig) followQueries(names ...common.Glob) {
	r.T.Helper()
	r.services, r.listing = map[string]events.Update{}, events.Update{}
	r.StartAdapter(sources.Watches{Queries: &sources.QueryWatch{Names: names}, ResyncPeriod: &metav1.Duration{Duration: time.Second}}, r.receive)
}

// preparedQuery has only the fields that older servers take. Consul's own client would add newer ones.
type preparedQuery struct {
	Name, Session string
	Service       struct {
		Service              string
		Tags, IgnoreCheckIDs []string
		Failover             struct{ Datacenters []string }
	}
	Template struct{ Type string }
}

func (r *rig) prepare(query preparedQuery) (id string) {
	r.T.Helper()
	body, err := json.Marshal(query)
	r.Must(err)
	request, err := http.NewRequestWithContext(r.Ctx(), http.MethodPost, r.URL()+"/v1/query", bytes.NewReader(body))
	r.Must(err)
	request.Header.Set("X-Consul-Token", r.ManagementToken)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	r.Must(err)
	defer response.Body.Close()
	var created struct{ ID string }
	if err := json.NewDecoder(response.Body).Decode(&created); err != nil {
		r.T.Fatalf("Consul answers %s to the query %s: %v", response.Status, body, err)
	}
	return created.ID
}

func (r *rig) unprepare(id string) {
	r.T.Helper()
	_, err := r.Client.PreparedQuery().Delete(id, nil)
	r.Must(err)
}

func queryOf(name, service string, tags ...string) (query preparedQuery) {
	query.Name, query.Service.Service, query.Service.Tags = name, service, tags
	return query
}

func (r *rig) last(name string) events.Service {
	r.mu.Lock()
	defer r.mu.Unlock()
	return *r.services[name].Service
}

// read reads a Consul without ACLs once, as the plugin does.
func (r *rig) read(queries *sources.QueryWatch, only string) map[string]adapter.Service {
	r.T.Helper()
	reader, err := adapter.New(adapter.Config{Watches: sources.Watches{Consul: sources.Consul{Address: r.URL()}, Queries: queries}})
	r.Must(err)
	catalog, err := reader.Read(r.Ctx(), only)
	r.Must(err)
	return catalog.Services
}

func (r *rig) waitSkipped(want ...string) {
	r.T.Helper()
	r.Eventually(func() error {
		var skipped []string
		for _, p := range r.Status().Problems {
			if p.Reason == "QuerySkipped" {
				skipped = append(skipped, p.Service)
			}
		}
		return differs("the skipped queries", want, skipped)
	})
}

func TestPreparedQueriesAreSentAsServices(t *testing.T) {
	t.Parallel()
	r := newRig(t, consul.Options{})
	one, two, replica := instance("store", 1, "primary"), instance("store", 2, "primary"), instance("store", 3)
	r.register(one, two, replica)
	main := r.prepare(queryOf("Store-Main", "store", "primary"))
	unnamed := queryOf("", "store")
	r.Eventually(func() error { // A session needs the agent's node, which takes a moment to be registered.
		var session struct{ ID string }
		_, err := r.Client.Raw().Write("/v1/session/create", struct{}{}, &session, nil)
		unnamed.Session = session.ID
		return err
	})
	r.prepare(unnamed)
	r.prepare(queryOf("other", "store"))
	template := queryOf("store-by-", "store")
	template.Template.Type = "name_prefix_match"
	r.prepare(template)
	r.followQueries("store-*")

	r.Must(differs("the listing", []string{"consul", "store", "store-main.query"}, r.nextListing()))
	r.waitService("store-main.query", passing(one), passing(two))
	r.Must(differs("the queries", []string{"store-main", ""}, []string{r.last("store-main.query").Query, r.last("store").Query}))
	r.waitSkipped("store-by-*.query")

	read := r.read(&sources.QueryWatch{}, "")
	r.Must(differs("one reading", []string{"consul", "other.query", "store", "store-main.query"}, slices.Sorted(maps.Keys(read))))
	if got := read["store-main.query"]; got.Query != "store-main" || !slices.EqualFunc(got.Instances, r.last("store-main.query").Instances, events.Instance.Equal) {
		t.Errorf("one reading gives %+v, unlike the events", got)
	}
	if got := r.read(nil, "other.query")["other.query"]; len(got.Instances) > 0 || len(got.Unselected) != 3 {
		t.Errorf("a source without queries gives %+v, want three unselected instances", got)
	}

	t.Log("A failing instance goes, unless the query ignores its check")
	lenient := queryOf("store-any", "store", "primary")
	lenient.Service.IgnoreCheckIDs = []string{two.Registration().Check.CheckID}
	r.register(two.WithStatus(api.HealthCritical))
	r.prepare(lenient)
	r.waitService("store-main.query", passing(one))
	r.waitService("store-any.query", passing(one), passing(two))

	t.Log("A service wins the name for as long as it is there")
	namesake := instance("store-any.query", 4)
	r.register(namesake)
	r.unprepare(main)
	r.waitNames("store", "store-any.query")
	r.waitSkipped("store-by-*.query", "store-any.query")
	r.waitService("store-any.query", passing(namesake))
	r.Must(differs("the query", []string{""}, []string{r.last("store-any.query").Query}))
	r.Must(r.Deregister(t.Context(), namesake))
	r.waitService("store-any.query", passing(one), passing(two))
	r.Must(differs("the listing", []string{"consul", "store", "store-any.query"}, r.nextListing()))
	r.WaitNoDoubt()
}

func TestAPreparedQueryFailsOver(t *testing.T) {
	t.Parallel()
	r := newRig(t, consul.Options{})
	remote := newRig(t, consul.Options{Datacenter: "dc2", JoinWAN: r.Agent})
	near, far := instance("store", 1), instance("store", 2)
	r.register(near)
	remote.register(far)
	query := queryOf("store", "store")
	query.Service.Failover.Datacenters = []string{"dc2"}
	r.prepare(query)
	r.followQueries()
	r.waitService("store.query", passing(near))
	before := r.last("store.query").Instances[0].Locality.Region

	r.register(near.WithStatus(api.HealthCritical))
	r.waitService("store.query", passing(far))
	r.Must(differs("the regions", []string{"", "dc2"}, []string{before, r.last("store.query").Instances[0].Locality.Region}))
}

func TestAHiddenPreparedQueryIsNotGone(t *testing.T) {
	t.Parallel()
	const all = consul.ReadCatalog + readQueries
	for name, test := range map[string]struct {
		rules   string
		restart bool
	}{
		"no query:read":        {consul.ReadCatalog, true},
		"no service:read":      {all + `service "store" { policy = "deny" }`, true},
		"no node:read":         {consul.ReadServices + readQueries, true},
		"no node:read for one": {all + `node "node-192.0.2.2" { policy = "deny" }`, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, consul.Options{ACL: true})
			r.Must(r.Token.SetRules(t.Context(), all))
			one, two := instance("store", 1), instance("store", 2)
			r.register(one, two)
			id := r.prepare(queryOf("main", "store"))
			start := func() {
				r.services, r.listing = map[string]events.Update{}, events.Update{}
				r.StartAdapter(sources.Watches{
					Services: sources.ServiceWatch{Exclude: []common.Glob{"store"}}, // So any doubt about it is the query's.
					Queries:  &sources.QueryWatch{}, ResyncPeriod: &metav1.Duration{Duration: time.Second},
				}, r.receive)
			}
			waitDoubt := func() {
				r.WaitStatus("doubt about the query", func(s adapter.Status) bool {
					return s.Err != nil && test.rules == consul.ReadCatalog || slices.ContainsFunc(s.Problems, func(p common.Problem) bool { return p.Service == "main.query" })
				})
			}
			start()
			r.waitService("main.query", passing(one), passing(two))

			r.Must(r.Token.SetRules(t.Context(), test.rules))
			waitDoubt()
			r.Must(differs("the listing", []string{"consul", "main.query"}, r.nextListing()))
			r.Must(differs("the query", []string{passing(one), passing(two)}, r.seen()["main.query"]))

			if test.restart {
				r.StopAdapter()
				start()
				waitDoubt()
				r.Must(r.checkNothingRemoves("main.query"))
			}
			r.Must(r.Token.SetRules(t.Context(), all))
			r.waitService("main.query", passing(one), passing(two))
			r.unprepare(id)
			r.waitNames()
			r.WaitNoDoubt()
		})
	}
}

// checkNothingRemoves lets two periods of listings pass, as there may rightly be none to wait for.
func (r *rig) checkNothingRemoves(name string) error {
	time.Sleep(2 * time.Second)
	r.mu.Lock()
	defer r.mu.Unlock()
	if listing := r.listing.Listing; listing != nil && !slices.Contains(listing.Services, name) {
		return fmt.Errorf("the listing %q would remove %s", listing.Services, name)
	}
	if service := r.services[name].Service; service != nil && len(service.Instances) == 0 {
		return fmt.Errorf("%s was sent with no instances", name)
	}
	return nil
}
