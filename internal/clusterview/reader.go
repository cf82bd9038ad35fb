package clusterview

import (
	"hash/maphash"
	"slices"
	"strings"
)

// Fact is a digest of one question about a view, such as what is at some address.
type Fact uint64

type factKind string

const (
	ofAddress   factKind = "address"
	ofName      factKind = "name"
	ofNamespace factKind = "namespace"
	ofPods      factKind = "pods"
	ofMesh      factKind = "mesh"
)

var factSeed = maphash.MakeSeed()

func factOf(kind factKind, key string) Fact {
	return Fact(maphash.Comparable(factSeed, [2]string{string(kind), key}))
}

// Reader answers from a view and notes what it was asked, so that a change of the view costs only those whom it concerns.
type Reader struct {
	view  *View
	asked []Fact
}

// NewReader starts with no questions asked.
func NewReader(view *View) *Reader { return &Reader{view: view} }

// Asked gives the facts that the answers so far depend on.
func (r *Reader) Asked() []Fact {
	slices.Sort(r.asked)
	return slices.Clone(slices.Compact(r.asked))
}

func (r *Reader) note(kind factKind, key string) { r.asked = append(r.asked, factOf(kind, key)) }

// ServiceAt names the Service that has a ClusterIP, or gives "".
func (r *Reader) ServiceAt(address string) string {
	r.note(ofAddress, address)
	return r.view.ClusterIPs[address]
}

// IdentityAt gives the SPIFFE ID of the pod in ambient mode that has an address, or "".
func (r *Reader) IdentityAt(address string) string {
	r.note(ofAddress, address)
	namespace, account, isPod := strings.Cut(r.view.AmbientPods[address], "/")
	if !isPod {
		return ""
	}
	domain := r.Mesh().TrustDomain
	if domain == "" {
		domain = "cluster.local"
	}
	return "spiffe://" + domain + "/ns/" + namespace + "/sa/" + account
}

// ServicesCalled gives the namespaces with a Service that callers reach as web, web.shop, web.shop.svc or its full name.
func (r *Reader) ServicesCalled(host string) (namespaces []string) {
	labels := strings.Split(host, ".")
	if len(labels) > 2 && labels[2] != "svc" {
		return nil
	}
	r.note(ofName, labels[0])
	for _, namespace := range r.view.Services[labels[0]] {
		if len(labels) == 1 || labels[1] == namespace {
			namespaces = append(namespaces, namespace)
		}
	}
	return namespaces
}

// EntriesWith names other people's ServiceEntries that have a host, as namespace/name.
func (r *Reader) EntriesWith(host string) []string {
	r.note(ofName, host)
	return r.view.Hosts[host]
}

// Namespace tells what a namespace has.
func (r *Reader) Namespace(name string) Namespace {
	r.note(ofNamespace, name)
	return r.view.Namespaces[name]
}

// Pods gives those that a podSelector selects.
func (r *Reader) Pods(selector PodSelector) []*Pod {
	key := selector.String()
	r.note(ofPods, key)
	return r.view.Pods[key]
}

// Mesh tells what holds everywhere.
func (r *Reader) Mesh() Mesh {
	r.note(ofMesh, "")
	return r.view.Mesh
}
