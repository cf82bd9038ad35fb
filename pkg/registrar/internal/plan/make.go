package plan

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/registered"
	registrars "github.com/eventingconsul/eventing-consul/pkg/apis/consul/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// Delegations are those of the registrar's sink.
type Delegations interface {
	Allow(namespace, service string) bool
	Await(namespace, service string) bool
	Verdict(namespace, service string) sinks.MatchedService
}

// Make gives the plan for a sink's claims, and the failures of those that can't be served as they are. delegations is
// nil while the sink is missing or its spec is invalid.
//
// Only a verdict against a claim ends its registration. A claim that can't be judged or served just now keeps what the
// last plan had for it, so that Consul's callers go on following the pods.
func Make(claims []*sinks.ServiceClaim, delegations Delegations, last Plan) (next Plan, failures []registrars.ClaimStatus) {
	planned := make(map[types.UID]Claim, len(last.Claims))
	for _, claim := range last.Claims {
		planned[claim.UID] = claim
	}
	byName := func(a, b *sinks.ServiceClaim) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	}
	for _, claim := range slices.SortedFunc(slices.Values(claims), byName) {
		if claim.Spec.Register == nil || isRefused(claim, delegations) {
			continue
		}
		earlier, wasPlanned := planned[claim.UID]
		isApplied := claim.Status.AppliedGeneration == claim.Generation // Only then does its status have the ports.
		if delegations != nil && claim.IsAccepted() && isApplied && delegations.Allow(claim.Namespace, claim.ServiceName()) {
			served, err := newClaim(claim, delegations, earlier)
			if err == nil {
				next.Claims = append(next.Claims, served)
				continue
			}
			failures = append(failures, registrars.ClaimStatus{
				Namespace: claim.Namespace, Name: claim.Name, Generation: claim.Generation, Reason: "InvalidSpec", Message: err.Error(),
			})
		}
		if wasPlanned {
			next.Claims = append(next.Claims, earlier)
		} else {
			next.Held = append(next.Held, types.NamespacedName{Namespace: claim.Namespace, Name: claim.Name})
		}
	}
	return next, failures
}

// isRefused asks the delegations too, since a team can write the status of its claims.
func isRefused(claim *sinks.ServiceClaim, delegations Delegations) bool {
	accepted := claim.Status.GetCondition(sinks.ConditionAccepted)
	if accepted.IsFalse() && accepted.Reason != sinks.ReasonSinkNotFound {
		return true
	}
	return delegations != nil && !delegations.Allow(claim.Namespace, claim.ServiceName()) && !delegations.Await(claim.Namespace, claim.ServiceName())
}

func newClaim(claim *sinks.ServiceClaim, delegations Delegations, earlier Claim) (Claim, error) {
	register := claim.Spec.Register
	served := Claim{
		NamespacedName: types.NamespacedName{Namespace: claim.Namespace, Name: claim.Name},
		UID:            claim.UID,
		Generation:     claim.Generation,
		Service:        strings.TrimSpace(claim.Spec.Service),
		PodSelector:    clusterview.NewPodSelector(claim.Namespace, claim.Spec.PodSelector).Labels,
		Port:           int(cmp.Or(claim.Spec.PodPort, sinks.Port(claim.Status.PodPort), claim.FirstPort())),
		Meta:           map[string]string{},
	}
	if address := strings.TrimSpace(register.Address); address != "" {
		host, port, err := splitAddress(address)
		if err != nil {
			return Claim{}, fmt.Errorf("register.address: %w", err)
		}
		served.Gateway = host
		served.Port = cmp.Or(port, int(claim.FirstPort()))
	}
	if served.Port == 0 && earlier.Generation == claim.Generation { // The host is away, as when the sink excludes it.
		served.Port = earlier.Port
	}
	if served.Port <= 0 || served.Port > math.MaxUint16 {
		return Claim{}, errors.New("the service has no port to register: set port in the claim")
	}
	for _, tag := range register.Tags {
		tag = strings.TrimSpace(tag)
		if tag != "" && !slices.Contains(served.Tags, tag) {
			served.Tags = append(served.Tags, tag)
		}
	}
	for key, value := range register.Meta {
		served.Meta[key] = string(value)
	}
	served.Meta[registered.MetaSource] = registered.Source
	if verdict := delegations.Verdict(claim.Namespace, claim.ServiceName()); verdict.Holds {
		served.Meta[registered.MetaMatch] = verdict.Match
	}
	return served, nil
}

// splitAddress gives the port 0 for an address that has none.
func splitAddress(address string) (host string, port int, err error) {
	host = strings.ToLower(address)
	if before, digits, err := net.SplitHostPort(host); err == nil { // It fails for a host alone.
		number, err := strconv.ParseUint(digits, 10, 16)
		if err != nil || number == 0 {
			return "", 0, fmt.Errorf("the port %q is not from 1 to 65535", digits)
		}
		host = before
		port = int(number)
	}
	host = strings.TrimSuffix(strings.Trim(host, "[]"), ".")
	if ip := net.ParseIP(host); ip != nil && !ip.IsUnspecified() {
		return ip.String(), port, nil
	}
	isNumeric := strings.Trim(host, "0123456789.") == ""
	if isNumeric || len(validation.IsDNS1123Subdomain(host)) > 0 {
		return "", 0, fmt.Errorf("%q is neither a usable IP address nor a hostname", host)
	}
	return host, port, nil
}
