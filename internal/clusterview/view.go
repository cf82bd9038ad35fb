// Package clusterview is what a sink knows of the rest of its cluster. The controller gathers it and hands it over in a
// ConfigMap, so that a sink needs no rights outside its namespaces, and never sees a pod's spec. The package is pure.
package clusterview

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/gzipped"
	"github.com/eventingconsul/eventing-consul/internal/istiomesh"
)

const (
	dataKey  = "view.json.gz"
	shareKey = "share.json"
)

// View is the facts that a host could collide with. The zero value is an empty cluster.
type View struct {
	// ClusterIPs gives the Service at each address, as namespace/name.
	ClusterIPs map[string]string `json:"clusterIPs,omitempty"`
	// AmbientPods gives the ServiceAccount at each address of a pod in ambient mode, as namespace/name.
	AmbientPods map[string]string `json:"ambientPods,omitempty"`
	// Pods gives those that each podSelector of a claim or a rule selects, by PodSelector.String.
	Pods map[string][]*Pod `json:"pods,omitempty"`
	// Services gives the namespaces that have a Service of each name.
	Services map[string][]string `json:"services,omitempty"`
	// Hosts gives the ServiceEntries that have each host and that no sink owns, as namespace/name.
	Hosts      map[string][]string  `json:"hosts,omitempty"`
	Namespaces map[string]Namespace `json:"namespaces,omitempty"`
	Mesh       Mesh                 `json:"mesh,omitzero"`
	// Istiods gives the addresses of each of istiod's pods, by its name.
	Istiods map[string][]string `json:"istiods,omitempty"`
	// Share alone differs from sink to sink, and so is stored apart.
	Share Share `json:"-"`
}

// Namespace is what awaits the objects that are written there.
type Namespace struct {
	Selectors []Selector `json:"selectors,omitempty"`
	// Waypoint is the namespace of the waypoint that its hosts use by default, if any, and WaypointName its name.
	Waypoint     string `json:"waypoint,omitempty"`
	WaypointName string `json:"waypointName,omitempty"`
}

// Selector is a Service's or a ServiceEntry's. It takes in the WorkloadEntries of its namespace that have the labels.
type Selector struct {
	// Owner is a kind and a name.
	Owner  string            `json:"owner"`
	Labels map[string]string `json:"labels"`
}

// Mesh is what holds for all namespaces.
type Mesh struct {
	// Cluster is in the ID of each instance that a registrar of this cluster has written.
	Cluster         string   `json:"cluster,omitempty"`
	TrustDomain     string   `json:"trustDomain,omitempty"`
	DefaultExportTo []string `json:"defaultExportTo,omitempty"`
	// Captures are those of the revisions whose sidecars all capture DNS.
	Captures []istiomesh.Capture `json:"captures,omitempty"`
	// HasAmbientPods means that some callers ignore exportTo.
	HasAmbientPods bool `json:"hasAmbientPods,omitempty"`
	// HasOnlySidecars means that Istio is known to have no ambient mode. That ends before the first ztunnel can run.
	HasOnlySidecars bool `json:"hasOnlySidecars,omitempty"`
	OnlyIPv6        bool `json:"onlyIPv6,omitempty"`
}

// ConfigMapName names the ConfigMap of a sink's workload.
func ConfigMapName(workload string) string { return workload + "-cluster" }

// Encode gives a ConfigMap's binary data. Equal views give equal bytes.
func (v *View) Encode() (map[string][]byte, error) {
	packed, err := gzipped.PackJSON(v)
	return map[string][]byte{dataKey: packed}, err
}

// WithShare gives a copy of what Encode gave, for the sink that has the share.
func WithShare(encoded map[string][]byte, share Share) (map[string][]byte, error) {
	data := maps.Clone(encoded)
	var err error
	data[shareKey], err = json.Marshal(share)
	return data, err
}

// Decode undoes Encode and WithShare.
func Decode(configMap *corev1.ConfigMap) (*View, error) {
	view := &View{}
	content, err := gzipped.Unpack(configMap.BinaryData[dataKey])
	if err == nil {
		err = json.Unmarshal(content, view)
	}
	if share := configMap.BinaryData[shareKey]; err == nil && share != nil {
		err = json.Unmarshal(share, &view.Share)
	}
	if err != nil {
		return nil, fmt.Errorf("the ConfigMap %s can't be read: %w", configMap.Name, err)
	}
	return view, nil
}

// MayBeIstiod reports whether a client at an address can be one. Where istiod has no pod in this cluster, any can.
func (v *View) MayBeIstiod(address string) bool {
	for _, addresses := range v.Istiods {
		if slices.Contains(addresses, address) {
			return true
		}
	}
	return len(v.Istiods) == 0
}

// ChangedSince gives the facts in which two views differ.
func (v *View) ChangedSince(old *View) sets.Set[Fact] {
	changed := sets.New[Fact]()
	addChanges(changed, ofAddress, old.ClusterIPs, v.ClusterIPs)
	addChanges(changed, ofAddress, old.AmbientPods, v.AmbientPods)
	addChanges(changed, ofName, old.Services, v.Services)
	addChanges(changed, ofName, old.Hosts, v.Hosts)
	addChanges(changed, ofPods, old.Pods, v.Pods)
	addChanges(changed, ofNamespace, old.Namespaces, v.Namespaces)
	if !reflect.DeepEqual(old.Mesh, v.Mesh) {
		changed.Insert(factOf(ofMesh, ""))
	}
	return changed
}

func addChanges[V string | []string | Namespace | []*Pod](changed sets.Set[Fact], kind factKind, before, after map[string]V) {
	for key := range sets.KeySet(before).Union(sets.KeySet(after)) {
		if !reflect.DeepEqual(before[key], after[key]) {
			changed.Insert(factOf(kind, key))
		}
	}
}
