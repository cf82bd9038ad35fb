// Package output is the contract between the sink's desired state and whatever brings it to istiod.
package output

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/lease"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// Target is the part of an Output that the pipeline uses.
type Target interface {
	// Set replaces what one service should have. The output gets there in the steps of step.Next.
	Set(service string, wanted Wanted, cause Cause)
	// Holds reports whether a service has objects in a namespace, or may be about to.
	Holds(service, namespace string) bool
	// LimitsLists reports whether inline endpoints must suit the API server and ztunnel.
	LimitsLists() bool
	// AwaitsCatalog reports whether istiod gets nothing until MarkComplete says that no service is missing.
	AwaitsCatalog() bool
	MarkComplete()
}

// Output brings the wanted objects to istiod. It has its own lock, and only Run and Drain wait.
type Output interface {
	Target
	// Run works until the context ends. Every restored service must have been Set before, or its objects are removed.
	Run(ctx context.Context)
	// Drain waits until no change is left that waiting would get made. It fails if the context ends first.
	Drain(ctx context.Context) error
	// Advance is called every second. It reports whether every service must be translated and Set again.
	Advance(spec sinks.IstioSinkSpec, cluster *clusterview.View) bool
	// SetPaused stops or resumes all changes to the mesh.
	SetPaused(paused bool)

	// Join adds the namespace of a claim. It writes nothing there before restore has had the services there Set.
	Join(listing Listing, restore func())
	// Leave forgets a namespace that has joined.
	Leave(namespace string)
	// IsVacant reports whether none of the sink's objects is left in a namespace.
	IsVacant(namespace string) bool
	// Foreign tells of changes to other people's ServiceEntries.
	Foreign() <-chan []Foreign

	// IsWritten reports whether istiod can read a service's objects in a namespace as they were last Set.
	IsWritten(service, namespace string) bool
	// Waiting counts each service's changes that have yet to be made.
	Waiting() map[string]int
	Status() Status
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
	// Unwatched tells why the entries of some namespaces can't be followed just now.
	Unwatched map[string]error
	// Problems are about single services.
	Problems []common.Problem
	// Pending counts the changes that have yet to be made.
	Pending int
	// MCP is nil unless the output serves that.
	MCP *lease.MCPReport
}
