// Package registered says how an instance that a registrar has written is told from all others in Consul.
package registered

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// The Meta that a registrar gives to an instance, beside its claim's.
const (
	MetaSource = "external-source"
	Source     = "eventing-consul"
	// MetaMatch identifies the match by which the service is delegated. It keeps that proof when the VMs have gone.
	MetaMatch = "registrar-match"
)

const (
	prefix = "registrar"
	// separator can't be part of a name in Kubernetes.
	separator = "_"
)

// ID is that of an instance which a registrar has written. It alone says whose the instance is, since a hand edit can
// change all else. Consul stores it, so later releases must read this form.
type ID struct {
	Owner
	Claim types.NamespacedName
	// Pod is empty for a claim's gateway.
	Pod string
}

// Owner is one registrar in one cluster. Both parts are digests.
type Owner struct{ Cluster, Registrar string }

// ClusterOf goes by the namespace kube-system, so that two clusters differ even where they are given one name.
func ClusterOf(kubeSystem types.UID) string { return digest(string(kubeSystem)) }

// NewOwner takes what ClusterOf gave. A registrar that is made again under its name is the same owner.
func NewOwner(cluster string, registrar types.NamespacedName) Owner {
	return Owner{Cluster: cluster, Registrar: digest(registrar.String())}
}

func digest(text string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))) }

func (id ID) String() string {
	return strings.Join([]string{prefix, id.Cluster, id.Registrar, id.Claim.Namespace, id.Claim.Name, id.Pod}, separator)
}

// Parse is false for an instance that no registrar has written.
func Parse(text string) (ID, bool) {
	if !strings.HasPrefix(text, prefix+separator) {
		return ID{}, false
	}
	parts := strings.Split(text, separator)
	if len(parts) != 6 {
		return ID{}, false
	}
	return ID{Owner{parts[1], parts[2]}, types.NamespacedName{Namespace: parts[3], Name: parts[4]}, parts[5]}, true
}
