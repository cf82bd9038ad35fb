package registered

import (
	"testing"

	"k8s.io/apimachinery/pkg/types"
)

// Consul keeps these IDs from release to release.
func TestTheFormOfAnID(t *testing.T) {
	owner := NewOwner(ClusterOf("uid"), types.NamespacedName{Namespace: "mesh", Name: "consul"})
	id := ID{Owner: owner, Claim: types.NamespacedName{Namespace: "shop", Name: "web.v2"}, Pod: "web-0"}
	const want = "registrar_17b788a7_e09a0ff5_shop_web.v2_web-0"
	if id.String() != want {
		t.Errorf("the ID is %s, want %s", id, want)
	}
	if parsed, isRegistered := Parse(want); !isRegistered || parsed != id {
		t.Errorf("it parses as %+v", parsed)
	}
	for _, other := range []string{"", "web-1", "registrar_1", "_nomad-task-a_b_c_d_e", want + "_more"} {
		if _, isRegistered := Parse(other); isRegistered {
			t.Errorf("%q is taken for a registrar's", other)
		}
	}
}
