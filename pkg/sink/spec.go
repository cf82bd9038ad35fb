package sink

import (
	"slices"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/validspec"
)

// spec is the sink's own IstioSink, with the last valid spec in force where the present one is invalid.
type spec struct {
	// sink is nil until it has been seen.
	sink *sinks.IstioSink
	// config is nil until there has been a valid spec. packed is that spec, as the Lease has it.
	config *pipeline.Config
	packed string
	// isDeleted stops all writes, which would only fight the garbage collector.
	isDeleted bool
}

// isOf reports whether a version of the IstioSink has nothing new that the pipeline goes by.
func (s spec) isOf(sink *sinks.IstioSink) bool {
	return s.sink != nil && s.sink.UID == sink.UID && s.sink.Generation == sink.Generation &&
		s.sink.Annotations[sinks.ReleaseAnnotation] == sink.Annotations[sinks.ReleaseAnnotation] &&
		slices.Equal(s.sink.Status.MatchedServices, sink.Status.MatchedServices)
}

// with gives the spec after a change of the IstioSink, and tells why that is invalid, if it is.
func (s spec) with(sink *sinks.IstioSink) (spec, error) {
	s.sink = sink
	inForce, invalid := validspec.InForce(sink, s.packed)
	if inForce == nil {
		return s, invalid
	}
	s.sink = inForce
	config, err := pipeline.NewConfig(inForce)
	if err != nil { // An earlier release's spec may be invalid now.
		return s, err
	}
	packed, err := lease.Pack(inForce.Spec)
	if err != nil {
		return s, err
	}
	s.config = &config
	s.packed = packed
	return s, invalid
}

func (s spec) generation() int64 {
	if s.sink == nil {
		return 0
	}
	return s.sink.Generation
}
