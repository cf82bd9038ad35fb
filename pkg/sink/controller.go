package sink

import (
	"context"

	"knative.dev/pkg/configmap"
	"knative.dev/pkg/controller"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/reconciler"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// NewController makes the controller of IstioSinks. The variable SINK_IMAGE names the image that it runs.
func NewController(ctx context.Context, configMaps configmap.Watcher) *controller.Impl {
	return reconciler.NewController(ctx, configMaps)
}

// NewClaimController makes the controller of ServiceClaims, which accepts or refuses each.
func NewClaimController(ctx context.Context, _ configmap.Watcher) *controller.Impl {
	return reconciler.NewClaimController(ctx)
}

// Delegations tells which claims a sink lets in.
type Delegations = translate.Delegations

// DelegationsOf gives those of a sink. It fails for an invalid spec, under which no claim can be judged.
func DelegationsOf(sink *sinks.IstioSink) (Delegations, error) {
	mapping, err := translate.NewMapping(sink)
	if err != nil {
		return Delegations{}, err
	}
	return mapping.Delegations, nil
}
