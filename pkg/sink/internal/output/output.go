// Package output is the contract between the sink's desired state and whatever brings it to istiod.
package output

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/trace"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// Output brings the desired objects to istiod. It has its own lock, and none of its methods but Run waits for I/O.
type Output interface {
	Setter
	// SetPaused stops or resumes all changes to the mesh.
	SetPaused(paused bool)
	// Waiting counts each service's changes that have yet to be made.
	Waiting() map[string]int
	// Run works until the context ends. Every restored service must have been Set before, or its objects are removed.
	Run(ctx context.Context)
	Status() Status
	// Settled reports whether there is no change left that waiting would get made.
	Settled() bool
}

// Setter takes the desired objects.
type Setter interface {
	// Set replaces all the objects of one service.
	Set(service string, objects []Object, cause Cause)
	// IsWritten reports whether istiod can read a service's objects in a namespace as they were last Set.
	IsWritten(service, namespace string) bool
}

// Object is a ServiceEntry or a WorkloadEntry.
type Object interface {
	metav1.Object
	runtime.Object
}

// Cause is the event behind a change, for metrics and traces. A repair has none.
type Cause struct {
	Observed time.Time
	Span     trace.SpanContext
}

// Status tells how an output is doing.
type Status struct {
	// Failure is why it can't work at all.
	Failure lease.Condition
	// Problems are about single services.
	Problems []common.Problem
	// Pending counts the changes that have yet to be made.
	Pending int
}

// Stored is what an output had when the sink started.
type Stored struct {
	// ServiceEntries and WorkloadEntries are the sink's own. Whoever restores from them may change them.
	ServiceEntries  []*istio.ServiceEntry
	WorkloadEntries []*istio.WorkloadEntry
	Foreign         []Foreign
}

// Objects gives the sink's own, of both kinds.
func (s Stored) Objects() []Object {
	objects := make([]Object, 0, len(s.ServiceEntries)+len(s.WorkloadEntries))
	for _, entry := range s.WorkloadEntries {
		objects = append(objects, entry)
	}
	for _, host := range s.ServiceEntries {
		objects = append(objects, host)
	}
	return objects
}

// Add takes one of the sink's own objects.
func (s *Stored) Add(object Object) {
	switch typed := object.(type) {
	case *istio.ServiceEntry:
		s.ServiceEntries = append(s.ServiceEntries, typed)
	case *istio.WorkloadEntry:
		s.WorkloadEntries = append(s.WorkloadEntries, typed)
	}
}

// Foreign is what someone else's ServiceEntry claims. One that is gone, or is the sink's now, claims nothing.
type Foreign struct {
	Namespace, Name  string
	Hosts, Addresses []string
}
