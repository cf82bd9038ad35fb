package e2e

import (
	"slices"
	"strings"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

// writes returns what pods have written to some resources of the namespace since a time.
func (f *fixture) writes(since time.Time, resources ...string) []kube.Write {
	f.t.Helper()
	writes, err := f.stack.Writes(kube.WriteFilter{Since: since, Namespace: f.Namespace, Resources: resources})
	f.must(err)
	return writes
}

func (f *fixture) controllerWrites(since time.Time) []kube.Write {
	f.t.Helper()
	writes := f.writes(since, "deployments", "services", "secrets", "serviceaccounts", "roles", "rolebindings")
	return slices.DeleteFunc(writes, func(w kube.Write) bool { return !strings.HasPrefix(w.User, stack.SystemNamespace+":") })
}

func (f *fixture) istioWrites(since time.Time) []kube.Write {
	f.t.Helper()
	writes := f.writes(since, "serviceentries", "workloadentries")
	if f.served != nil {
		writes = append(writes, f.servedSince(since)...)
	}
	return writes
}

func (f *fixture) wantNoIstioWrites(since time.Time) {
	f.t.Helper()
	if writes := f.istioWrites(since); len(writes) > 0 {
		f.t.Errorf("nothing changed, but there were writes: %v", writes)
	}
}
