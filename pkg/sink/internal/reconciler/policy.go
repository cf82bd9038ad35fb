package reconciler

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"knative.dev/pkg/apis"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	"github.com/eventingconsul/eventing-consul/internal/eventfilter"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/access"
)

// authorization is who may send to a sink, and what its status says of that.
type authorization struct {
	rules    []access.Rule
	policies []sinks.AppliedPolicy
	// These make the condition EventPoliciesReady.
	ready           bool
	reason, message string
}

var withoutOIDC = authorization{ready: true, reason: "OIDCDisabled", message: "EventPolicies aren't enforced, because Knative's authentication-oidc isn't enabled"}

func (a authorization) mark(status *sinks.IstioSinkStatus) {
	status.Policies = a.policies
	if a.ready {
		status.Manage().MarkTrueWithReason(sinks.ConditionEventPoliciesReady, a.reason, "%s", a.message)
	} else {
		status.Manage().MarkFalse(sinks.ConditionEventPoliciesReady, a.reason, "%.600s", a.message)
	}
}

// authorizationOf adds up the policies that apply to a sink. One that can't be put in force admits nobody, and still displaces
// the default mode, which may admit more than its author meant to.
func authorizationOf(sink *sinks.IstioSink, policies []unstructured.Unstructured, defaultMode string) authorization {
	var a authorization
	var faults []string
	for _, policy := range policies {
		rule, applies, err := ruleOf(sink, policy)
		switch {
		case err != nil:
			faults = append(faults, fmt.Sprintf("the EventPolicy %s allows no sender: %v", policy.GetName(), err))
		case applies:
			a.rules = append(a.rules, rule)
			a.policies = append(a.policies, sinks.AppliedPolicy{APIVersion: policy.GetAPIVersion(), Name: policy.GetName()})
		}
	}
	switch {
	case len(faults) > 0:
		a.reason = "EventPoliciesNotReady"
		a.message = strings.Join(faults, "; ")
	case len(a.rules) > 0:
		a.ready = true
	default:
		a.rules = defaultRules(sink.Namespace, defaultMode)
		a.ready = true
		a.reason = "DefaultAuthorizationMode"
		a.message = "no EventPolicy applies, and default-authorization-mode is " + defaultMode
	}
	return a
}

func defaultRules(namespace, mode string) []access.Rule {
	switch mode {
	case allowAll:
		return []access.Rule{{Subjects: []string{"*"}}}
	case allowSameNamespace:
		return []access.Rule{{Subjects: []string{"system:serviceaccount:" + namespace + ":*"}}}
	default:
		return nil
	}
}

// The parts of an EventPolicy.
type (
	policySpec struct {
		To []policyTarget `json:"to"`
		// From is for Knative, which resolves it into the status.
		From    json.RawMessage      `json:"from"`
		Filters []eventfilter.Filter `json:"filters"`
	}
	policyTarget struct {
		Ref *struct {
			metav1.TypeMeta
			Name string `json:"name"`
		} `json:"ref"`
		// As in Knative, a selector with neither matchLabels nor matchExpressions selects nothing.
		Selector *struct {
			metav1.TypeMeta
			*metav1.LabelSelector
		} `json:"selector"`
	}
	policyStatus struct {
		duckv1.Status
		From []string `json:"from"`
	}
)

// ruleOf fails for a policy that applies to the sink, or may, and isn't ready or can't be understood.
func ruleOf(sink *sinks.IstioSink, policy unstructured.Unstructured) (rule access.Rule, applies bool, err error) {
	encoded, err := policy.MarshalJSON()
	if err != nil {
		return rule, false, err
	}
	// The targets are read alone first, so that a fault in a policy for others doesn't concern this sink.
	var targets struct{ Spec struct{ To []policyTarget } }
	if err := json.Unmarshal(encoded, &targets); err != nil {
		return rule, false, err
	}
	if applies, err := anyIsSink(targets.Spec.To, sink); !applies {
		return rule, false, err
	}

	parts := struct {
		Spec   json.RawMessage
		Status policyStatus
	}{Spec: json.RawMessage("{}")}
	var spec policySpec
	if err := json.Unmarshal(encoded, &parts); err != nil {
		return rule, true, err
	}
	if err := access.DecodeStrictly(parts.Spec, &spec); err != nil {
		return rule, true, err
	}
	rule = access.Rule{Subjects: parts.Status.From, Filters: spec.Filters}
	if _, err := access.NewPolicy(rule); err != nil {
		return rule, true, err
	}
	return rule, true, parts.Status.checkReady(policy.GetGeneration())
}

func (s policyStatus) checkReady(generation int64) error {
	ready := s.GetCondition(apis.ConditionReady)
	switch {
	case ready == nil || s.ObservedGeneration != generation:
		return errors.New("its senders have not been resolved by Knative yet")
	case !ready.IsTrue():
		return fmt.Errorf("it isn't Ready: %s", strings.TrimSpace(ready.Reason+" "+ready.Message))
	}
	return nil
}

// anyIsSink is true for no targets at all, which stands for the whole namespace.
func anyIsSink(targets []policyTarget, sink *sinks.IstioSink) (bool, error) {
	var doubt error
	for _, target := range targets {
		is, err := target.is(sink)
		if is {
			return true, nil
		}
		if doubt == nil {
			doubt = err
		}
	}
	return len(targets) == 0, doubt
}

func (t policyTarget) is(sink *sinks.IstioSink) (bool, error) {
	isKind := func(meta metav1.TypeMeta) bool {
		group, _, _ := strings.Cut(meta.APIVersion, "/")
		want := sink.GetGroupVersionKind()
		return strings.EqualFold(group, want.Group) && strings.EqualFold(meta.Kind, want.Kind)
	}
	switch {
	case t.Ref == nil && t.Selector == nil:
		return false, errors.New("an entry of spec.to has neither ref nor selector")
	case t.Ref != nil && isKind(t.Ref.TypeMeta) && strings.EqualFold(t.Ref.Name, sink.Name):
		return true, nil
	case t.Selector == nil || !isKind(t.Selector.TypeMeta):
		return false, nil
	}
	selector, err := metav1.LabelSelectorAsSelector(t.Selector.LabelSelector)
	if err != nil {
		return false, fmt.Errorf("a selector of spec.to: %w", err)
	}
	return selector.Matches(labels.Set(sink.Labels)), nil
}
