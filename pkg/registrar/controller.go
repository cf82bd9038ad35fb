package registrar

import (
	"context"

	"knative.dev/pkg/configmap"
	"knative.dev/pkg/controller"

	"github.com/eventingconsul/eventing-consul/pkg/registrar/internal/reconciler"
)

// NewController makes the controller of ConsulRegistrars. The variable REGISTRAR_IMAGE names the image that it runs.
func NewController(ctx context.Context, configMaps configmap.Watcher) *controller.Impl {
	return reconciler.NewController(ctx, configMaps)
}
