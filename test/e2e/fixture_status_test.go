package e2e

import (
	"context"
	"fmt"
	"strings"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

func (f *fixture) waitReady(refs ...kube.Ref) {
	f.t.Helper()
	f.must(f.stack.WaitReady(f.ctx(), refs...))
}

// waitCondition waits for a condition like want, whose empty fields match anything.
func (f *fixture) waitCondition(ref kube.Ref, want kube.Condition) kube.Condition {
	f.t.Helper()
	condition, err := f.stack.WaitCondition(f.ctx(), ref, want)
	f.must(err)
	return condition
}

// waitReason waits until any condition of an object has a reason, and returns that condition.
func (f *fixture) waitReason(ref kube.Ref, reason string) kube.Condition {
	f.t.Helper()
	return f.waitCondition(ref, kube.Condition{Reason: reason})
}

func (f *fixture) waitNotReady(ref kube.Ref, reason, message string) {
	f.t.Helper()
	f.waitCondition(ref, kube.Condition{Type: "Ready", Status: "False", Reason: reason, Message: message})
}

func (f *fixture) waitConditionIs(ref kube.Ref, conditionType, status string) {
	f.t.Helper()
	f.waitCondition(ref, kube.Condition{Type: conditionType, Status: status})
}

// waitSinkProblem waits until the sink's status lists a problem of a service.
func (f *fixture) waitSinkProblem(service, reason string) (found common.Problem) {
	f.t.Helper()
	f.eventually(func(context.Context) error {
		sink := readAs[sinks.IstioSink](f, f.Sink())
		for _, found = range sink.Status.Problems {
			if found.Service == service && found.Reason == reason {
				return nil
			}
		}
		return fmt.Errorf("the problems are %+v, want %s for %s", sink.Status.Problems, reason, service)
	})
	return found
}

// waitRow waits until `kubectl get` shows all the words in an object's row.
func (f *fixture) waitRow(ref kube.Ref, words ...string) {
	f.t.Helper()
	f.eventually(func(ctx context.Context) error {
		row, err := f.stack.Kubectl(ctx, "get", ref.Kind, ref.Name, "-n", ref.Namespace, "--no-headers")
		if err == nil && !strings.Contains(strings.Join(strings.Fields(row), " "), strings.Join(words, " ")) {
			err = fmt.Errorf("kubectl shows %q, want %q", row, words)
		}
		return err
	})
}
