package sink

import (
	"context"

	"knative.dev/pkg/configmap"
	"knative.dev/pkg/controller"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/reconciler"
)

// NewController makes the controller of IstioSinks. The variable SINK_IMAGE names the image that it runs.
func NewController(ctx context.Context, configMaps configmap.Watcher) *controller.Impl {
	return reconciler.NewController(ctx, configMaps)
}

// NewClaimController makes the controller of ServiceClaims, which accepts or refuses each.
func NewClaimController(ctx context.Context, _ configmap.Watcher) *controller.Impl {
	return reconciler.NewClaimController(ctx)
}
