package faults

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/test/internal/adapterrig"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/faultproxy"
)

// A client agent answers from its cache of the token for 30 s, while the servers filter at once.
func TestPermissionLostBehindAnAgentsCache(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		rule  string
		newer bool
	}{
		"a service":                  {rule: deny("service", "web")},
		"a node":                     {rule: deny("node", nodeName(1))},
		"a service, on newer Consul": {rule: deny("service", "web"), newer: true},
		"a node, on newer Consul":    {rule: deny("node", nodeName(1)), newer: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newClusterRig(t, 1, plainHTTP, consul.Options{ACL: true})
			// An agent that has just started caches nothing.
			caching := time.After(15 * time.Second)
			if c.newer {
				r.proxy.Inject(faultproxy.MarkFiltered(r.ManagementToken))
			}
			r.register(instance("web", 1), instance("web", 2), instance("web", 3), instance("db", 4), instance("db", 5))
			<-caching
			r.follow("")
			r.deregister(instance("db", 5))
			r.converges(soon, "an ordinary removal")

			r.Must(r.Token.SetRules(r.Ctx(), consul.ReadCatalog+c.rule))
			r.touch(instance("web", 2))
			want := r.consulState()
			inDoubtWithAll := func() error {
				if err := r.mesh.state().equals(want); err != nil || r.Status().Err != nil {
					return err
				}
				return errors.New("the source is not in doubt")
			}
			r.Within(adapterrig.Patience+soon, "doubt, with every endpoint (45 s promised)", inDoubtWithAll)
			time.Sleep(5 * time.Second)
			r.Must(inDoubtWithAll())
			if c.newer {
				r.keptEndpoints()
			}

			r.deregister(instance("db", 4))
			r.converges(soon, "an ordinary removal beside the hidden ones")
		})
	}
}

func TestBlockedPermissionCheck(t *testing.T) {
	t.Parallel()
	r := newClusterRig(t, 1, plainHTTP, consul.Options{ACL: true, Config: `http_config { block_endpoints = ["/v1/internal"] }`})
	r.register(instance("web", 1), instance("web", 2), instance("web", 3), instance("db", 4))
	r.follow("")
	for _, leaving := range []consul.Instance{instance("web", 1), instance("web", 2), instance("db", 4)} {
		r.deregister(leaving)
		r.converges(soon, "the removal of "+leaving.ID)
	}
	r.waitReason(soon, "PermissionsUnchecked")
	r.WaitNoDoubt()
	// The adapter logs a change of its status within a second, so this covers the line and any repeat of it.
	time.Sleep(5 * time.Second)
	said := slices.DeleteFunc(r.Logged(), func(line string) bool { return !strings.Contains(strings.ToLower(line), "permission") })
	if len(said) != 1 {
		t.Errorf("the log says %d times that permissions can't be checked, want once: %q", len(said), r.Logged())
	}
}
