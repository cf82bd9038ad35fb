package watch

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/consul"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

// denyBehindCache takes a permission away, which the agent goes on granting for 30 s, and touches web.
func (r *rig) denyBehindCache(name string) {
	r.consul.edit(func() {
		r.consul.denied.Insert(name)
		r.consul.cachedTill = time.Now().Add(30 * time.Second)
	})
	r.consul.set("web", "a", "b")
}

func TestWhatAnAgentsCacheRemovesComesBack(t *testing.T) {
	for denied, left := range map[string]string{"web": "", "a": "b"} {
		withRig(t, func(r *rig) {
			r.start(sources.Watches{})
			r.denyBehindCache(denied)
			time.Sleep(time.Second)
			r.expect("web", left)
			time.Sleep(40 * time.Second)
			r.expect("web", "a b")
			r.expectError(consul.ReasonPermissionLost)

			time.Sleep(5 * time.Minute)
			if r.expect("web", "a b"); r.vouchesFor("web") {
				r.Error("hidden instances are resent as current")
			}
			r.consul.edit(func() { r.consul.denied.Clear() })
			time.Sleep(15 * time.Second)
			r.expectError("")
		})
	}
}

func TestAPermissionThatComesBackWithinTheCachesTime(t *testing.T) {
	withRig(t, func(r *rig) {
		r.addServices(200) // So many that the audit doesn't come to web.
		r.start(sources.Watches{})
		r.denyBehindCache("a")
		time.Sleep(10 * time.Second)
		r.expect("web", "b")
		r.consul.edit(func() { r.consul.denied.Clear() })
		time.Sleep(32 * time.Second)
		r.expect("web", "a b")
	})
}

func TestConsulsOwnWordOutweighsTheCache(t *testing.T) {
	for _, denied := range []string{"web", "a"} {
		withRig(t, func(r *rig) {
			r.consul.marksFiltered = true
			r.start(sources.Watches{})
			r.denyBehindCache(denied)
			time.Sleep(time.Second)
			r.expectError(consul.ReasonPermissionLost)
			time.Sleep(2 * time.Minute)
			r.expectError(consul.ReasonPermissionLost)
			r.expectRemoved()
		})
	}
}

func TestANarrowTokenStillSeesRemovalsAtOnce(t *testing.T) {
	withRig(t, func(r *rig) {
		r.consul.marksFiltered = true
		r.consul.denied.Insert("secret")
		r.consul.set("web", "a", "b", "secret")
		r.start(sources.Watches{})
		r.consul.set("web", "a", "secret")
		time.Sleep(10 * time.Millisecond)
		r.expect("web", "a")
		time.Sleep(time.Minute)
		r.expect("web", "a")
		r.expectError("")
	})
}

func TestAHiddenNodeCostsOnlyItsOwnInstances(t *testing.T) {
	withRig(t, func(r *rig) {
		r.start(sources.Watches{})
		r.consul.edit(func() { r.consul.denied.Insert("a") })
		r.consul.set("web", "a", "e")
		time.Sleep(10 * time.Millisecond)
		r.expect("web", "a e")
		r.expectError(consul.ReasonPermissionLost)
	})
}

func TestPermissionsThatCannotBeChecked(t *testing.T) {
	for _, test := range []struct {
		status        int
		body          string
		nodes, reason string
		warnings      []string
	}{
		{http.StatusForbidden, "Endpoint is blocked by agent configuration", "a", "", []string{consul.ReasonPermissionsUnchecked}},
		{http.StatusFound, "", "a", "", []string{consul.ReasonPermissionsUnchecked}},
		{http.StatusUnauthorized, "ACL support disabled", "a", "", nil},
		{http.StatusForbidden, "ACL not found", "a b", consul.ReasonTokenRejected, nil},
		{http.StatusInternalServerError, "", "a b", consul.ReasonConsulError, nil},
	} {
		withRig(t, func(r *rig) {
			r.start(sources.Watches{})
			r.consul.fail(test.status, test.body, hasPath(authorizePath))
			r.consul.set("web", "a")
			time.Sleep(time.Second)
			r.expect("web", test.nodes)
			r.expectError(test.reason)
			r.expectWarnings(test.warnings...)
		})
	}
}

func TestADoubtOutlastsARestart(t *testing.T) {
	for _, denied := range []string{"web", "a"} {
		for _, noticed := range []bool{true, false} {
			withRig(t, func(r *rig) {
				r.start(sources.Watches{})
				if !noticed {
					r.stop()
				}
				r.consul.edit(func() { r.consul.denied.Insert(denied) })
				time.Sleep(3 * time.Minute)
				for range 2 {
					r.stop()
					r.start(sources.Watches{})
					r.expectError(consul.ReasonPermissionLost)
					time.Sleep(3 * time.Minute)
					r.expectError(consul.ReasonPermissionLost)
					r.expectRemoved()
				}

				r.consul.edit(func() { r.consul.denied.Clear() })
				r.consul.set("web", "a", "e")
				time.Sleep(15 * time.Second)
				r.expect("web", "a e")
				r.expectError("")
			})
		}
	}
}

func TestWhatLeavesBetweenTwoWatchersIsRemoved(t *testing.T) {
	withRig(t, func(r *rig) {
		r.start(sources.Watches{})
		r.stop()
		r.consul.set("web", "a")
		r.consul.set("db")
		r.start(sources.Watches{})
		r.expect("web", "a")
		r.expect("db", "")
		r.expectError("")
		if seen := r.watcher.Memory().Services; !slices.Equal(seen["web"].Nodes, []string{"a"}) || seen["db"].Nodes != nil {
			r.Errorf("the memory has %v", seen)
		}
	})
}

func TestAnAbridgedMemoryStillHasTheNames(t *testing.T) {
	withRig(t, func(r *rig) {
		r.start(sources.Watches{})
		r.stop()
		r.watcher.notebook.memory = r.watcher.Memory().Abridged()
		r.consul.edit(func() { r.consul.denied.Insert("web") })
		r.consul.set("db")
		r.start(sources.Watches{})
		r.expect("web", "a b")
		r.expect("db", "")
		r.expectError(consul.ReasonPermissionLost)
	})
}

func TestAServiceThatTheSourceExcludesIsNoDoubt(t *testing.T) {
	withRig(t, func(r *rig) {
		r.start(sources.Watches{})
		r.stop()
		r.consul.edit(func() { r.consul.denied.Insert("web") })
		r.start(sources.Watches{Services: sources.ServiceWatch{Exclude: []common.Glob{"web"}}})
		r.expectError("")
	})
}

func TestAnotherDatacenterInheritsNoDoubt(t *testing.T) {
	withRig(t, func(r *rig) {
		r.start(sources.Watches{})
		r.stop()
		r.consul.edit(func() { r.consul.denied.Insert("a") })
		r.start(sources.Watches{Consul: sources.Consul{Datacenter: "west"}})
		r.expect("web", "b")
		r.expectError("")
		if memory := r.watcher.Memory(); memory.Datacenter != "west" || !slices.Equal(memory.Services["web"].Nodes, []string{"b"}) {
			r.Errorf("the memory is %+v", memory)
		}
	})
}
