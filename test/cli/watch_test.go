package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/cloudevents/sdk-go/v2/event"
	"github.com/hashicorp/consul/api"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/plugin"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func watch(t *testing.T, args ...string) (out, remarks *screen) {
	t.Helper()
	out, remarks = &screen{}, &screen{}
	done := make(chan int)
	go func() {
		done <- plugin.Run(t.Context(), append([]string{"watch"}, args...), genericiooptions.IOStreams{Out: out, ErrOut: remarks})
	}()
	t.Cleanup(func() {
		if exitCode := <-done; exitCode != 0 {
			t.Errorf("an interrupted watch exits with %d:\n%s", exitCode, remarks)
		}
	})
	return out, remarks
}

func TestWatch(t *testing.T) {
	ctx, web := t.Context(), instance("web", 1)
	agent := startConsul(t, consul.Options{}, web)
	lines, remarks := watch(t, "--address", agent.HTTPAddress, "--key-prefix", "app/", "--resync-period", "1s")
	whole, _ := watch(t, "--address", agent.HTTPAddress, "--include", "web", "--resync-period", "1s", "--repeats", "-o", "json")
	lines.await(t, `service.synced +web +health=passing instances=1$`, `catalog.listed +services=2$`)
	whole.await(t, `(?s)(service\.synced.*){3}`)

	must(t, agent.Register(ctx, web.WithStatus("critical")))
	lines.await(t, `service.updated +web +health=critical instances=1; i1 on n1: passing -> critical$`)
	hostile := instance("new one", 2)
	hostile.ID = "id\r\u202e"
	must(t, agent.Register(ctx, hostile))
	lines.await(t, `service.registered +new%20one .* id\\r\\u202e on n2: added$`)
	_, err := agent.Client.KV().Put(&api.KVPair{Key: "app/colour", Value: []byte("red")}, nil)
	must(t, err)
	lines.await(t, `key.put +app/colour`)
	must(t, agent.Deregister(ctx, web))
	lines.await(t, `service.deregistered +web `)
	must(t, lines.shows(`!(?s)synced +web .*synced +web `))

	first, _, _ := strings.Cut(whole.String(), "\n")
	var e event.Event
	must(t, json.Unmarshal([]byte(first), &e))
	if _, err := events.Decode(&e); err != nil || e.Source() != events.Source("default", "consul") {
		t.Errorf("%s is not an event that a sink reads: %v", first, err)
	}

	agent.Stop()
	remarks.await(t, `^Can't read all of Consul \(ConsulUnreachable\)`)
	must(t, agent.Restart(ctx))
	remarks.await(t, `^Consul can be read again`)
}
