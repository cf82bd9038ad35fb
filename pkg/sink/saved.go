package sink

import (
	istio "istio.io/client-go/pkg/apis/networking/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/internal/workload"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/mcp"
)

// LabelSnapshot marks the ConfigMaps in which a sink that serves MCP saves its entries.
const LabelSnapshot = mcp.LabelSnapshot

// SavedEntries gives what the named IstioSink serves by MCP, as of its last save, from the ConfigMaps of its namespace.
// It fails unless they hold all of it.
func SavedEntries(sink string, configMaps []*corev1.ConfigMap) ([]*istio.ServiceEntry, []*istio.WorkloadEntry, error) {
	stored, err := mcp.Saved(workload.Name("IstioSink", sink), configMaps)
	return stored.ServiceEntries, stored.WorkloadEntries, err
}
