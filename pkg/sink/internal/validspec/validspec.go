// Package validspec keeps an IstioSink's last valid spec in force while the present one is invalid. The leader stores
// it on the Lease, where the next leader and the controller find it.
package validspec

import (
	"errors"
	"fmt"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// Annotation on the Lease holds the spec, packed. Later releases must be able to read it.
const Annotation = "consul.knative.dev/valid-spec"

// MaxBytes is its share of the Lease.
const MaxBytes = 96 << 10

// InForce gives the sink as it is to be obeyed, which is nil if it has had no valid spec. The error tells why that
// isn't the sink itself. A pause and the pods' settings apply regardless, since whoever is on call needs them.
func InForce(sink *sinks.IstioSink, packed string) (*sinks.IstioSink, error) {
	_, invalid := translate.NewMapping(sink)
	if invalid == nil {
		return sink, nil
	}
	if packed == "" {
		return nil, invalid
	}
	spec, err := lease.Unpack[sinks.IstioSinkSpec](packed)
	if err != nil {
		return nil, errors.Join(invalid, fmt.Errorf("the last valid spec can't be read: %w", err))
	}
	spec.Paused = sink.Spec.Paused
	spec.Pods = sink.Spec.Pods
	inForce := *sink
	inForce.Spec = spec
	return &inForce, invalid
}
