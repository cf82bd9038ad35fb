package watch

import (
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// sharedNames stands before a Handler, where services and prepared queries share one list. A service wins a name that both have.
type sharedNames struct {
	Handler

	mu sync.Mutex
	// services is nil before the first list, and listed is false while services are suspended too.
	services, queries sets.Set[string]
	listed            bool
	// present holds the services that are named like a query and have instances, listed or not.
	present sets.Set[string]
}

func (s *sharedNames) List(names sets.Set[string]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.services, s.listed = names, true
	s.Handler.List(s.services.Union(s.queries))
}

func (s *sharedNames) Suspend() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listed = false
	s.Handler.Suspend()
}

func (s *sharedNames) Observe(name string, instances []events.Instance, oversized int) {
	if strings.HasSuffix(name, events.QuerySuffix) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if !s.isService(name) && s.queries.Has(name) && len(instances) == 0 && oversized == 0 {
			return // The service has gone before, and this would remove the query.
		}
		if s.present.Delete(name); len(instances) > 0 || oversized > 0 {
			s.present.Insert(name)
		}
	}
	s.Handler.Observe(name, instances, oversized)
}

// listQueries takes their names, with events.QuerySuffix.
func (s *sharedNames) listQueries(names sets.Set[string]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := !names.Equal(s.queries)
	if s.queries = names; changed && s.listed {
		s.Handler.List(s.services.Union(s.queries))
	}
}

// isService reports whether a service has the name. The caller holds s.mu.
func (s *sharedNames) isService(name string) bool { return s.services.Has(name) || s.present.Has(name) }

// isTaken reports whether a service has a query's name. That isn't known before the services are listed.
func (s *sharedNames) isTaken(name string) (taken, known bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.isService(name), s.services != nil
}

// unlessTaken tells the handler something about a query, unless a service has its name.
func (s *sharedNames) unlessTaken(name string, tell func(Handler)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.isService(name) {
		tell(s.Handler)
	}
}
