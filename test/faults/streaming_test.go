package faults

import (
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/faultproxy"
)

func TestStreamedIndexAboveTheLeaders(t *testing.T) {
	t.Parallel()
	for name, spec := range map[string]string{
		"an empty reply":       `services: {filter: '"a" in Service.Tags and "b" in Service.Tags'}`,
		"no selected instance": "services: {tags: [a, b]}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, plainHTTP, consul.Options{ACL: true})
			r.register(instance("web", 1, "a"), instance("web", 2, "b"))
			r.register(instance("db", 3, "a", "b"))
			_, later, err := r.Client.Health().Service("db", "", false, new(api.QueryOptions).WithContext(r.Ctx()))
			r.Must(err)
			r.proxy.Inject(faultproxy.StreamedIndex("web", later.LastIndex))
			r.start(spec)
			want := state{{"db", "db-3"}: describe(events.Passing, 8080, "192.0.2.3")}
			r.Eventually(func() error { return r.mesh.state().equals(want) })
			r.settle()

			began := time.Now()
			time.Sleep(10 * time.Second)
			r.atMost(4, r.proxy.Count(faultproxy.Since(began), faultproxy.Path(healthPath+"web")), "reads of the service in 10 s")
			r.Eventually(func() error {
				if open := r.proxy.Count(faultproxy.Blocking, faultproxy.Open, faultproxy.Path(healthPath+"web")); open != 1 {
					return fmt.Errorf("the service has %d open watches, want 1", open)
				}
				return nil
			})
			r.register(instance("web", 4, "a", "b"))
			want[endpoint{"web", "web-4"}] = describe(events.Passing, 8080, "192.0.2.4")
			r.Within(soon, "a selected instance", func() error { return r.mesh.state().equals(want) })
		})
	}
}
