package watch

import (
	"net/http"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/consul"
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
