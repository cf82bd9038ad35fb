package plugin

import (
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// endpoint is a routed instance as it is stored.
type endpoint struct {
	*istio.WorkloadEntry
	inline bool
}

func (e endpoint) String() string {
	if e.inline {
		return "The inline endpoint " + e.Name
	}
	return "WorkloadEntry " + e.Name
}

// cell names it in the table.
func (e endpoint) cell() string {
	if e.inline {
		return "inline"
	}
	return e.Name
}

func endpointsByName(objects, inline []*istio.WorkloadEntry) map[string]endpoint {
	byName := map[string]endpoint{}
	for i, entry := range slices.Concat(objects, inline) {
		byName[entry.Name] = endpoint{entry, i >= len(objects)}
	}
	return byName
}

func wantedEndpoints(planned istiosink.Service) map[string]endpoint {
	return endpointsByName(planned.WorkloadEntries, istiosink.InlineEntries(planned.ServiceEntries, planned.WorkloadEntries))
}

// matching sets the entries that a sink should have written beside those that it has.
type matching struct {
	*explainer
	wanted, written map[string]endpoint
	// outcomes are by entry, since instances can share one.
	outcomes map[string]string
	// isWhole means that every source was read. Ports that move depend on all instances, and so do followed names.
	isWhole, follows bool
}

// ofVerdict tells what became of an instance.
func (m *matching) ofVerdict(verdict istiosink.Verdict) string {
	if verdict.Entry == nil {
		return "none (" + verdict.Reason + "): " + verdict.Message
	}
	return m.ofEntry(verdict.Entry.Name, fmt.Sprintf("Instance %q on %q", clip(verdict.ID), clip(verdict.Node)))
}

func (m *matching) ofEntry(name, subject string) string {
	if m.outcomes[name] == "" {
		m.outcomes[name] = m.judge(m.wanted[name], subject)
	}
	return m.outcomes[name]
}

func (m *matching) judge(want endpoint, subject string) string {
	written, isWritten := m.written[want.Name]
	switch {
	case !isWritten && want.inline:
		m.find("%s should be an inline endpoint, and isn't.", subject)
		return want.cell() + " (missing)"
	case !isWritten:
		m.find("%s should have a WorkloadEntry, and has none.", subject)
		return want.cell() + " (missing)"
	case !m.agree(written, want):
		m.find("%s differs from what Consul says.", written)
		return written.cell() + " (out of date)"
	default:
		return written.cell()
	}
}

// agree compares only the ports that both name, where some instances are unseen.
func (m *matching) agree(written, want endpoint) bool {
	a := written.Spec.DeepCopy()
	b := want.Spec.DeepCopy()
	if !m.isWhole {
		maps.DeleteFunc(a.Ports, func(name string, _ uint32) bool { return b.Ports[name] == 0 })
		maps.DeleteFunc(b.Ports, func(name string, _ uint32) bool { return a.Ports[name] == 0 })
	}
	return proto.Equal(a, b)
}
