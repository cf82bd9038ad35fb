//go:build simulation

package simulation

import (
	"context"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes/queuetest"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// writer is the Kubernetes output without its I/O, which the sinkPod does for it.
type writer struct {
	*kubernetes.Scheduler
	queue *queuetest.Queue
}

func (*writer) Run(context.Context)              {}
func (*writer) Drain(context.Context) error      { return nil }
func (*writer) Foreign() <-chan []output.Foreign { return nil }
