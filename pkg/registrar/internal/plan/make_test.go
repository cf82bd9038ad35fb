package plan

import (
	"fmt"
	"net"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	registrars "github.com/eventingconsul/eventing-consul/pkg/apis/consul/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// verdict is the same for every claim.
type verdict struct{ isAllowed, isAwaited bool }

func (v verdict) Allow(string, string) bool                 { return v.isAllowed }
func (v verdict) Await(string, string) bool                 { return v.isAwaited }
func (verdict) Verdict(string, string) sinks.MatchedService { return sinks.MatchedService{} }

func claimWith(accepted corev1.ConditionStatus, reason, address string) *sinks.ServiceClaim {
	claim := &sinks.ServiceClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "shop", UID: "uid", Generation: 2},
		Spec:       sinks.ServiceClaimSpec{Service: " Shop ", Port: 80, Register: &sinks.Registration{Address: address}},
	}
	claim.Status.AppliedGeneration = claim.Generation
	claim.Status.PodPort = 8080 // The sink has it in a rule.
	claim.Status.Conditions = duckv1.Conditions{{Type: sinks.ConditionAccepted, Status: accepted, Reason: reason}}
	return claim
}

func TestOnlyAVerdictEndsARegistration(t *testing.T) {
	allowed := verdict{isAllowed: true}
	last := Plan{Claims: []Claim{{UID: "uid", Generation: 1, Service: "Shop", Port: 1}}}
	describe := func(next Plan, failures []registrars.ClaimStatus) string {
		text := strings.Repeat("failed, ", len(failures)) + strings.Repeat("held", len(next.Held))
		for _, claim := range next.Claims {
			text += fmt.Sprintf("%s at %s", claim.Service, net.JoinHostPort(claim.Gateway, strconv.Itoa(claim.Port)))
		}
		return text
	}
	for _, test := range []struct {
		name             string
		claim            *sinks.ServiceClaim
		delegations      Delegations
		want, withNoPlan string
	}{
		{"accepted", claimWith("True", "", ""), allowed, "Shop at :8080", "Shop at :8080"},
		{"a gateway", claimWith("True", "", " LB.example. "), allowed, "Shop at lb.example:80", "Shop at lb.example:80"},
		{"a gateway with a port", claimWith("True", "", "[FD00::1]:443"), allowed, "Shop at [fd00::1]:443", "Shop at [fd00::1]:443"},
		{"a bare IPv6 gateway", claimWith("True", "", "fd00::1"), allowed, "Shop at [fd00::1]:80", "Shop at [fd00::1]:80"},
		{"a port that is none", claimWith("True", "", "lb:70000"), allowed, "failed, Shop at :1", "failed, held"},
		{"an address that is none", claimWith("True", "", "0.0.0.0"), allowed, "failed, Shop at :1", "failed, held"},
		{"refused", claimWith("False", "AlreadyClaimed", ""), allowed, "", ""},
		{"a forged status", claimWith("True", "", ""), verdict{}, "", ""},
		{"a forged doubt", claimWith("Unknown", sinks.ReasonAwaitingMatch, ""), verdict{}, "", ""},
		{"a forged status with no sink", claimWith("True", "", ""), nil, "Shop at :1", "held"},
		{"a forged status before a match is judged", claimWith("True", "", ""), verdict{isAwaited: true}, "Shop at :1", "held"},
		{"no sink", claimWith("False", sinks.ReasonSinkNotFound, ""), nil, "Shop at :1", "held"},
		{"restored from a backup", claimWith("Unknown", "", ""), allowed, "Shop at :1", "held"},
	} {
		claims := []*sinks.ServiceClaim{test.claim}
		if got := describe(Make(claims, test.delegations, last)); got != test.want {
			t.Errorf("%s: the plan is %q, want %q", test.name, got, test.want)
		}
		if got := describe(Make(claims, test.delegations, Plan{})); got != test.withNoPlan {
			t.Errorf("%s: the first plan is %q, want %q", test.name, got, test.withNoPlan)
		}
	}
}
