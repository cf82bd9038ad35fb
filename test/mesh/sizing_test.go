//go:build mesh

package mesh

import (
	"context"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/manual"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

const sizingGuide = "docs/performance.md"

// fromGuide gives the file of that name that a guide has its reader save.
func (m *mesh) fromGuide(guide, file string) string {
	m.t.Helper()
	page, err := manual.Read(guide)
	m.must(err)
	for _, block := range page.Blocks {
		if name, _ := block.File(); name == file {
			return strings.NewReplacer("namespace: shop", "namespace: "+m.apps, stack.SampleNamespace, m.bridge.Namespace).Replace(block.Text)
		}
	}
	m.t.Fatalf("%s has no %s", guide, file)
	return ""
}

func TestASidecarResourceLimitsTheHosts(t *testing.T) {
	t.Parallel()
	within(t, setup{}, func(m *mesh) {
		listed := m.addInstance("orders", calls.HTTP, 8080)
		unlisted := m.addInstance("bank", calls.HTTP, 8080)
		whole := m.addPod(podSpec{mode: withDNSCapture, namespace: m.addNamespace("whole")})
		m.apply(m.apps, m.fromGuide(sizingGuide, "sidecar.yaml"))
		m.turnOn()
		m.eventually(func(ctx context.Context) error { return whole.serves(ctx, host("bank")) })
		limited := m.addPod(podSpec{mode: withDNSCapture})
		m.eventually(func(ctx context.Context) error { return limited.resolvesInMesh(ctx, host("orders"), true) })
		m.must(limited.resolvesInMesh(m.ctx(), host("bank"), false))
		if limited.proxy.Serves(m.ctx(), host("bank")) == nil {
			t.Error("the sidecar has a host that its Sidecar doesn't list")
		}
		for _, i := range []*instance{listed, unlisted} {
			m.callSteadily([]*pod{limited}, calls.HTTP, host(i.registered.Service)+":8080").waitAndStop(evenly(i))
		}
	})
}
