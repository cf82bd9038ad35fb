package sink

import (
	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/pipeline"
)

// given is all that a leader is told by the cluster, beside the objects, as of one moment.
type given struct {
	spec spec
	// cluster is nil until the controller has written a first view.
	cluster *clusterview.View
	teams   teams
}

// config needs a valid spec.
func (g given) config() pipeline.Config {
	return g.spec.config.WithClaims(g.teams.accepted(), g.teams.unread()).InCluster(g.cluster)
}
