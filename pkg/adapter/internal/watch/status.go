package watch

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// Status is what a watcher sees.
type Status struct {
	Datacenter string
	// Starting means that some watch has yet to be read once.
	Starting bool
	// LastRead is when Consul last gave an answer to believe. It is zero before the first.
	LastRead time.Time
	// Err is why some or all of Consul can't be seen.
	Err error
	// Problems are the services that can't be read for a fault of their own.
	Problems []common.Problem
}

// Status tells what the watcher sees.
func (w *Watcher) Status() Status {
	w.mu.Lock()
	defer w.mu.Unlock()
	status := Status{Datacenter: w.datacenter, Starting: w.unread.Len() > 0, LastRead: w.lastRead, Err: w.err}
	var failing []string
	for _, name := range slices.Sorted(maps.Keys(w.serviceErrors)) {
		if err := w.serviceErrors[name]; consul.ReasonOf(err) == consul.ReasonUnreadable {
			status.Problems = append(status.Problems, problem.New(name, problem.Unreadable, err.Error()))
		} else {
			failing = append(failing, name)
		}
	}
	switch {
	case w.err != nil:
	case len(failing) > 0:
		status.Err = fmt.Errorf("the service %.64q: %w", failing[0], w.serviceErrors[failing[0]])
	case len(w.resourceErrors) > 0:
		first := slices.Min(slices.Collect(maps.Keys(w.resourceErrors)))
		status.Err = fmt.Errorf("%s: %w", first, w.resourceErrors[first])
	}
	return status
}
