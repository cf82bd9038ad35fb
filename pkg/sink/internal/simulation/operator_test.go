//go:build simulation

package simulation

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/mcp"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

var teams = []string{"blue", "green"}

// changeClaim gives a service to a team, or takes it back.
func (w *world) changeClaim() {
	s := &w.sink
	service := pick(w, w.datacenters[0].names()...)
	team := pick(w, teams[0], teams[1], "")
	w.note("claim", service, team)
	delete(s.claims, service)
	if team != "" {
		s.claims[service] = &sinks.ServiceClaim{
			ObjectMeta: metav1.ObjectMeta{Namespace: team, Name: service, UID: types.UID(w.elapsed.String()), Generation: 1},
			Spec:       sinks.ServiceClaimSpec{Service: service},
		}
	}
	s.drive(s.core, func() { s.core.SetClaims(slices.Collect(maps.Values(s.claims)), nil, output.Stored{}) })
}

// pause lasts until the faults stop at most, and so often longer than a grace period.
func (w *world) pause() {
	if w.sink.paused {
		return
	}
	w.setPaused(true)
	w.after(min(w.upTo(holdTimeout), w.faultsEnd-w.elapsed), func() { w.setPaused(false) })
}

func (w *world) setPaused(paused bool) {
	s := &w.sink
	w.note("paused", paused)
	s.paused = paused
	s.drive(s.core, func() {
		s.core.SetPaused(s.now(), paused)
		s.core.output.SetPaused(paused)
	})
}

// changeOutput takes the steps to MCP in any order that a user might, and sometimes goes back.
func (w *world) changeOutput() {
	s := &w.sink
	s.handOver(func() { // The pods get new ports.
		w.note("output MCP")
		s.chosen = sinks.OutputMCP
		s.served = &mcp.Store{}
		w.after(w.spell(), func() {
			w.note("istiod connects")
			w.judge.isConnected = true
		})
		w.after(w.spell(), func() {
			if s.chosen == sinks.OutputMCP {
				w.note("objects retired")
				s.retired = sinks.OutputKubernetes
			}
		})
		if w.chance(0.3) {
			w.after(w.upTo(w.faultsEnd-min(w.elapsed, w.faultsEnd)), func() {
				w.note("output Kubernetes")
				s.chosen = sinks.OutputKubernetes
				s.retired = ""
				s.reconfigure()
			})
		}
	})
}
