package kube

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

// Condition is an entry of status.conditions.
type Condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// matches treats empty fields as wildcards, and Message as a substring.
func (want Condition) matches(got Condition) bool {
	return fits(want.Type, got.Type) && fits(want.Status, got.Status) && fits(want.Reason, got.Reason) &&
		strings.Contains(got.Message, want.Message)
}

// fits takes an empty want for a wildcard.
func fits(want, got string) bool { return want == "" || want == got }

type conditioned struct {
	Status struct {
		ObservedGeneration int64       `json:"observedGeneration"`
		Conditions         []Condition `json:"conditions"`
	} `json:"status"`
}

// WaitCondition waits until the status of an object's current generation has a condition like want,
// and returns it. Empty fields of want match anything, and its Message matches as a substring.
func (c *Cluster) WaitCondition(ctx context.Context, ref Ref, want Condition) (found Condition, err error) {
	err = poll.Until(ctx, func() error {
		object, err := c.Get(ctx, ref)
		if err != nil {
			return err
		}
		current, err := Into[conditioned](object)
		if err != nil {
			return err
		}
		if seen := current.Status.ObservedGeneration; seen != 0 && seen != object.GetGeneration() {
			return fmt.Errorf("%s has the status of generation %d, not %d", ref, seen, object.GetGeneration())
		}
		i := slices.IndexFunc(current.Status.Conditions, want.matches)
		if i < 0 {
			return fmt.Errorf("%s has no condition %+v among %+v", ref, want, current.Status.Conditions)
		}
		found = current.Status.Conditions[i]
		return nil
	})
	return found, err
}

// WaitReady waits until each object is Ready.
func (c *Cluster) WaitReady(ctx context.Context, refs ...Ref) error {
	for _, ref := range refs {
		if _, err := c.WaitCondition(ctx, ref, Condition{Type: "Ready", Status: "True"}); err != nil {
			return err
		}
	}
	return nil
}

// WaitRollout waits until all of a Deployment's pods are up to date and available.
func (c *Cluster) WaitRollout(ctx context.Context, namespace, name string) error {
	return poll.Until(ctx, func() error {
		deployment, err := c.Client.AppsV1().Deployments(namespace).Get(ctx, name, metav1.GetOptions{})
		if err == nil && !rolledOut(deployment) {
			err = fmt.Errorf("deployment %s/%s has not rolled out: %s", namespace, name, &deployment.Status)
		}
		return err
	})
}

func rolledOut(d *appsv1.Deployment) bool {
	want, status := *d.Spec.Replicas, d.Status
	return status.ObservedGeneration == d.Generation &&
		status.Replicas == want && status.UpdatedReplicas == want && status.AvailableReplicas == want
}
