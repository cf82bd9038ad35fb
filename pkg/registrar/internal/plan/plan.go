// Package plan is what the controller tells a registrar's pods. It judges the claims and hands them over in a ConfigMap,
// so that the pods need no rights to those. The package is pure.
package plan

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/gzipped"
	"github.com/eventingconsul/eventing-consul/internal/registered"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

const dataKey = "plan.json.gz"

// Settings are what a registrar's pods are started with.
type Settings struct {
	Consul sources.Consul   `json:"consul"`
	Node   string           `json:"node"`
	Owner  registered.Owner `json:"owner"`
}

// Plan is all that a registrar must keep in Consul, but for the pods. The instances of any other claim are removed.
// The next release's controller and pods read it too.
type Plan struct {
	Claims []Claim `json:"claims,omitempty"`
	// Held are the claims of which too little is known. Their instances stay as they are.
	Held []types.NamespacedName `json:"held,omitempty"`
	// IsLeaving means that the registrar is being deleted, and has no claims for that reason.
	IsLeaving bool `json:"isLeaving,omitempty"`
}

// Claim is one that the registrar serves.
type Claim struct {
	types.NamespacedName
	UID        types.UID `json:"uid"`
	Generation int64     `json:"generation"`
	// Service is spelt as the claim has it, since ACL rules don't ignore case.
	Service     string            `json:"service"`
	PodSelector map[string]string `json:"podSelector"`
	// Gateway is registered in place of the pods, if it is set. Port is then the gateway's.
	Gateway string            `json:"gateway,omitempty"`
	Port    int               `json:"port"`
	Tags    []string          `json:"tags,omitempty"`
	Meta    map[string]string `json:"meta,omitempty"`
}

// Namespaces gives those whose pods the registrar must follow.
func (p Plan) Namespaces() sets.Set[string] {
	namespaces := sets.New[string]()
	for _, claim := range p.Claims {
		namespaces.Insert(claim.Namespace)
	}
	return namespaces
}

// Encode gives a ConfigMap's binary data. Equal plans give equal bytes.
func (p Plan) Encode() (map[string][]byte, error) {
	packed, err := gzipped.PackJSON(p)
	return map[string][]byte{dataKey: packed}, err
}

// Decode undoes Encode.
func Decode(configMap *corev1.ConfigMap) (p Plan, err error) {
	content, err := gzipped.Unpack(configMap.BinaryData[dataKey])
	if err == nil {
		err = json.Unmarshal(content, &p)
	}
	if err != nil {
		return Plan{}, fmt.Errorf("the ConfigMap %s can't be read: %w", configMap.Name, err)
	}
	return p, nil
}
