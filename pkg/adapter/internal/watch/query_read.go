package watch

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// SelectionHash changes with the selection of services and of prepared queries. With no queries it is that of the services.
func SelectionHash(watches sources.Watches) string {
	hash := Select(watches.Services).Hash()
	if watches.Queries == nil {
		return hash
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%s %q", hash, watches.Queries.Names)))
}

// readQueries executes once the prepared queries that a watcher would follow, or only the one named, and adds them to the services.
func readQueries(ctx context.Context, client *consul.Client, watches sources.Watches, only string, services map[string]Service) error {
	spec := watches.Queries
	if only == "" && spec == nil || only != "" && (!strings.HasSuffix(only, events.QuerySuffix) || watches.Consul.Peer != "") {
		return nil
	}
	list, err := client.PreparedQueries(ctx)
	if err == nil && spec != nil {
		err = confirmQueriesShow(ctx, client, spec.Names, list.Value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", queriesWatch, err)
	}
	all, _ := selectQueries(nil, list.Value) // Only a status has a place for those that are skipped.
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(executionsAtOnce)
	for name, prepared := range all {
		selected := spec != nil && allows(spec.Names, prepared.Name)
		mu.Lock()
		other, taken := services[name]
		mu.Unlock()
		if selected && len(other.Instances) == 0 && len(other.Unselected) > 0 {
			taken = false // The source leaves that service out.
		}
		if wanted := name == only || only == "" && selected; !wanted || taken {
			continue
		}
		group.Go(func() error {
			service := Service{Query: strings.ToLower(prepared.Name)}
			var reply resultsReply
			reply, service.Err = executeSurely(ctx, client, client.Execute, prepared, false)
			if selected {
				service.Instances, service.Oversized = flatten(reply.Value)
			} else {
				service.Unselected, _ = flatten(reply.Value)
			}
			mu.Lock()
			defer mu.Unlock()
			services[name] = service
			return ctx.Err()
		})
	}
	return group.Wait()
}
