package watch

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// Status is what a watcher sees.
type Status struct {
	Datacenter string
	// Starting means that some watch has yet to be read once.
	Starting bool
	// LastRead is when Consul last gave an answer to believe. It is zero before the first.
	LastRead time.Time
	// Doubt is why some or all of Consul can't be seen.
	Doubt error
	// Problems are the services that can't be read for a fault of their own.
	Problems []common.Problem
}

// Status tells what the watcher sees.
func (w *Watcher) Status() Status {
	w.mu.Lock()
	defer w.mu.Unlock()
	status := Status{Datacenter: w.datacenter, Starting: w.unread.Len() > 0, LastRead: w.lastRead, Doubt: w.fault}
	var doubted []string
	for _, name := range slices.Sorted(maps.Keys(w.doubts)) {
		if err := w.doubts[name]; consul.ReasonOf(err) == consul.ReasonUnreadable {
			status.Problems = append(status.Problems, problem.New(name, problem.Unreadable, err.Error()))
		} else {
			doubted = append(doubted, name)
		}
	}
	switch {
	case w.fault != nil:
	case len(doubted) > 0:
		status.Doubt = fmt.Errorf("the service %.64q: %w", doubted[0], w.doubts[doubted[0]])
	case len(w.feedFaults) > 0:
		first := slices.Min(slices.Collect(maps.Keys(w.feedFaults)))
		status.Doubt = fmt.Errorf("%s: %w", first, w.feedFaults[first])
	}
	return status
}
