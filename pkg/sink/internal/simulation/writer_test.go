//go:build simulation

package simulation

import (
	"context"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// writer is the Kubernetes output without its I/O, which the sinkPod does for it.
type writer struct {
	*kubernetes.Scheduler
	paused bool
}

func (w *writer) SetPaused(paused bool) { w.paused = paused }
func (w *writer) Run(context.Context)   {}
func (w *writer) Status() output.Status { return output.Status{Pending: w.Pending()} }
func (w *writer) Settled() bool         { return w.paused || w.Scheduler.Settled() }
