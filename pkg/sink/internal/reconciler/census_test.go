package reconciler

import (
	"fmt"
	"net/netip"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

func TestACensusTellsEachSinkWhatOthersHaveLeft(t *testing.T) {
	oldest := types.NamespacedName{Namespace: "a", Name: "istio"}
	younger := types.NamespacedName{Namespace: "b", Name: "istio"}
	deleted := types.NamespacedName{Namespace: "c", Name: "istio"}
	members := []member{{name: oldest, hasDefaultRange: true}, {name: younger, hasDefaultRange: true}}
	home := findingsOf(members, nil)[younger].share.Home
	inHome := netip.AddrFrom4([4]byte{241, home, 0, 1})
	elsewhere := netip.AddrFrom4([4]byte{241, home + 1, 0, 1})
	findings := findingsOf(members, []host{
		{oldest, "a", []string{inHome.String()}}, {oldest, "team", []string{"fd00::1"}}, {oldest, "a", nil},
		{deleted, "other-team", []string{elsewhere.String()}},
	})
	got := fmt.Sprint(findings[oldest].share.Taken, sets.List(findings[oldest].namespaces), findings[younger].share.Taken, sets.List(findings[younger].namespaces))
	if want := fmt.Sprintf("[%s] [team] [%s] []", elsewhere, inHome); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
