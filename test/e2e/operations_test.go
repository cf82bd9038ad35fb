package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

func TestPause(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync})
	web, db, job := instance("web", 1), instance("db", 2), instance("job", 3)
	f.register(web, db)
	f.waitEndpoints("web", web)
	f.waitEndpoints("db", db)
	waitWaiting := func(services int32) {
		t.Helper()
		f.eventually(func(context.Context) error {
			if pause := readAs[sinks.IstioSink](f, f.Sink()).Status.Pause; pause == nil || pause.WaitingServices != services || pause.WaitingChanges < services {
				return fmt.Errorf("the pause is %+v, want %d services to wait", pause, services)
			}
			return nil
		})
	}

	f.patch(f.Sink(), "spec: {paused: true}")
	waitWaiting(0)
	began := time.Now()
	next := instance("web", 4)
	f.register(next, job)
	f.deregister(web, db)
	f.waitCondition(f.Sink(), kube.Condition{Type: "ChangesApplied", Status: "False", Reason: "Paused"})
	waitWaiting(3)
	f.waitRow(f.Sink(), "True", "Paused")
	f.must(f.pluginSays("explain --all", 1, `^db +istio `, `^job +istio `, `^web +istio `, `is paused`))

	t.Log("It lasts through a crash, and what waits is not forgotten though no source repeats it")
	f.scale(f.Source(), 0)
	f.crashPod(f.Sink())
	f.eventually(func(context.Context) error {
		if paused := f.scrape(f.readyPod(f.Sink())).Sum("eventing_consul_sink_paused"); paused != 1 {
			return fmt.Errorf("the metric is %v", paused)
		}
		return nil
	})
	waitWaiting(3)
	f.keepsEndpoints(time.Second, "web", web)
	f.wantNoIstioWrites(began)

	f.patch(f.Sink(), "spec: {paused: false}")
	f.waitEndpoints("web", next)
	f.waitEndpoints("job", job)
	f.waitEndpoints("db")
	f.waitConditionIs(f.Sink(), "ChangesApplied", "True")
	f.eventually(func(context.Context) error {
		if left := readAs[coordinationv1.Lease](f, f.leaseOf(f.Sink())).Annotations["consul.knative.dev/waiting"]; left != "" {
			return fmt.Errorf("the Lease keeps a backlog of %d bytes, which the next leader would go back to", len(left))
		}
		return nil
	})
}

func TestAHostIsCorrectedWhileConsulIsDown(t *testing.T) {
	t.Parallel()
	f := start(t, setup{sink: "spec: {services: [{name: db, endpoints: Inline}]}"})
	web, db := taggedInstance("web", 1, 8080, "owner=blue"), instance("db", 2)
	f.register(web, db)
	f.waitEndpoints("web", web)
	f.waitEndpoints("db", db)
	f.Consul.Stop()
	f.delete(f.ref("pod", f.readyPod(f.Sink()).Name))
	f.waitRenewal(f.Sink(), time.Now())

	f.patch(f.Sink(), fmt.Sprintf("spec: {services: [{name: db, endpoints: Inline, port: 5432}, {match: {meta: {owner: blue}}, hosts: {aliases: ['{name}.blue.%s']}}]}", f.domain()))
	f.waitCluster(f.host("db"), 5432, "", db.Endpoint())
	f.waitEndpoints("web.blue", web)
}

func TestHistoryTellsWhyAnEndpointLeft(t *testing.T) {
	t.Parallel()
	f := start(t, setup{})
	web := instance("web", 1)
	web.ID = "web\x1b[2J\n1"
	waitLine := func(change, cause string) {
		t.Helper()
		f.eventually(func(context.Context) error {
			logs, err := f.readyPod(f.Sink()).Logs()
			f.must(err)
			found := 0
			for text := range strings.Lines(logs) {
				var line struct{ Message, Service, Instance, Address, Change, Cause string }
				f.must(json.Unmarshal([]byte(text), &line))
				if line.Message == "Routing changed" && line.Service == "web" && line.Instance == web.ID && line.Address == web.Endpoint() && line.Change == change && line.Cause == cause {
					found++
				}
			}
			if found != 1 {
				return fmt.Errorf("%d lines say %s for %s, want 1:\n%s", found, change, cause, logs)
			}
			return nil
		})
	}
	f.register(web)
	waitLine("added", "Registered")
	f.register(web.WithStatus("critical"))
	waitLine("removed", "Unhealthy")
	f.waitKubernetesEvent(f.Sink(), "NoEndpoints", f.host("web")+` of the service "web" has lost its last endpoint: Unhealthy`)
	f.register(web)
	waitLine("added", "Recovered")
	f.waitKubernetesEvent(f.Sink(), "EndpointsBack", f.host("web"))
	f.deregister(web)
	waitLine("removed", "Deregistered")

	t.Log("Many hosts each get their own Event, though client-go would merge them")
	many := oneEach("many", 30)
	f.register(many...)
	f.waitEachRouted(many)
	for i := range many {
		many[i] = many[i].WithStatus("critical")
	}
	f.register(many...)
	f.eventually(func(ctx context.Context) error {
		told, err := f.stack.Kubectl(ctx, "get", "events", "-n", f.Namespace, "--field-selector", "reason=NoEndpoints", "-o", "jsonpath={.items[*].message}")
		if count := strings.Count(told, "The host many"); err == nil && count != len(many) {
			err = fmt.Errorf("%d hosts have an Event, want %d", count, len(many))
		}
		return err
	})
}
