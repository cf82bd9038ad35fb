package e2e

import (
	"strings"
	"testing"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

func TestGuideWithoutKnative(t *testing.T) {
	t.Parallel()
	s := ownStack(t, stack.Options{WithoutKnative: true})
	f := &fixture{t: t, stack: s, istiod: s.Istiod, consulNames: true, hostDomain: "consul"}
	f.Namespace = stack.SampleNamespace
	t.Cleanup(f.finish)
	if kinds, err := s.Kubectl(f.ctx(), "api-resources", "-o", "name"); err != nil || strings.Contains(kinds, "eventing.knative.dev") {
		t.Fatalf("the cluster has Knative's kinds, or can't tell (%v):\n%s", err, kinds)
	}
	f.must(s.ApplyNamespace(f.ctx(), f.Namespace))
	f.Consul = f.startConsul(consul.Options{TLS: true})
	f.connectSidecar()
	f.saveAccess()
	first, second := instance("web", 1), instance("web", 2)
	f.register(first, second)

	f.openGuide("without-knative").Follow("Create")
	f.waitEndpoints("web", first, second)
	f.register(first.WithStatus(api.HealthCritical))
	f.waitEndpoints("web", second)
	f.must(f.pluginSays("explain --all", 0))

	t.Log("A change while the sink is down arrives when it is back.")
	f.patch(f.Sink(), "spec: {pods: {replicas: 0}}")
	f.waitNotReady(f.Sink(), "ScaledToZero", "")
	f.waitObjectCount("pod", 2)
	f.register(first)
	f.patch(f.Sink(), "spec: {pods: null}")
	f.waitEndpoints("web", first, second)
}
