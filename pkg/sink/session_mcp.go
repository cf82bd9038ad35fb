package sink

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/mcp"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
)

// completePoll is how soon after the last missing service istiod gets its first answer.
const completePoll = 50 * time.Millisecond

// restoreServed adds the snapshot to the objects in the cluster. It gives no output where the pod doesn't serve MCP.
func (s *session) restoreServed(ctx context.Context, written output.Stored) (*mcp.Output, output.Stored, error) {
	if s.replica == nil {
		return nil, written, nil
	}
	return mcp.Restore(ctx, s.replica.server.Store, s.replica.snapshot, written, s.lastObjects())
}

// lastObjects tells what the last leader did with the objects. One that didn't serve MCP has written them all.
func (s *session) lastObjects() lease.ObjectsState {
	if s.lastMCP == nil {
		return lease.ObjectsWritten
	}
	return s.lastMCP.Objects
}

// istiodsAmong leaves out the clients that only pose as an istiod. istiod can't authenticate, so this goes by address.
func (s *session) istiodsAmong(clients []lease.Istiod) []lease.Istiod {
	return slices.DeleteFunc(slices.Clone(clients), func(client lease.Istiod) bool { return !s.cluster.MayBeIstiod(client.Address) })
}

// configInForce keeps the entries in a form that suits the API server for as long as any is there.
// Like the rest of this file's methods but markIfComplete, it needs s.mu.
func (s *session) configInForce() pipeline.Config {
	config := s.config.WithClaims(s.acceptedClaims()).InCluster(s.cluster)
	if s.changeover != nil && !s.changeover.HasObjects() {
		return config
	}
	return config.ForKubernetes()
}

// advanceChangeover reports whether the pipeline must be configured again.
func (s *session) advanceChangeover(now time.Time) bool {
	if s.changeover == nil {
		return false
	}
	clients := s.replica.server.Istiods(now)
	if len(clients) > 0 {
		s.changeover.NoteClient(now)
	}
	return s.changeover.Advance(now, s.sink.Spec, s.istiodsAmong(clients))
}

// markIfComplete lets istiod be answered once no service is missing or held back by a pause, and reports whether it is.
func (s *session) markIfComplete() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.changeover.Served.Complete() && s.pipeline.Missing().IsZero() && len(s.changeover.Served.Waiting()) == 0 {
		s.changeover.Served.MarkComplete()
	}
	return s.changeover.Served.Complete()
}

// mcpReport is nil where the pod doesn't serve MCP.
func (s *session) mcpReport(now time.Time) *lease.MCPReport {
	if s.changeover == nil {
		return nil
	}
	clients := s.replica.server.Istiods(now)
	return &lease.MCPReport{Istiods: s.istiodsAmong(clients), Objects: s.changeover.Objects(), Unused: len(clients) == 0 && s.changeover.IsUnused(now)}
}

func (s *session) whyUnanswered() lease.Condition {
	if s.changeover == nil || s.changeover.Served.Complete() {
		return lease.Condition{}
	}
	why := describe(s.pipeline.Missing())
	if s.paused {
		why = "the sink was paused before it had all services"
	}
	return lease.NewCondition("CatalogIncomplete", fmt.Errorf("the sink won't answer istiod until it has the whole catalog, because a partial answer would remove hosts: %s", why))
}

func describe(missing catalog.Missing) string {
	switch {
	case len(missing.Listings) > 0:
		return "no catalog.listed event has arrived from " + strings.Join(missing.Listings, " or ")
	case len(missing.Services) > 0:
		return fmt.Sprintf("no event has arrived yet for %d of the listed services, such as %.128s", len(missing.Services), events.Escape(slices.Min(missing.Services)))
	}
	return "the last service has only just arrived"
}
