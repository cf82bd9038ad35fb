package pipeline

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// Config is an IstioSink that is checked and ready for use, with what is known around it.
type Config struct {
	mapping *translate.Mapping
	removal sinks.Removal
	release string
	cluster *clusterview.View
	unread  sets.Set[string]
}

// NewConfig fails for what the CRD's rules can't refuse.
func NewConfig(sink *sinks.IstioSink) (Config, error) {
	mapping, err := translate.NewMapping(sink)
	if err != nil {
		return Config{}, err
	}
	return Config{
		mapping: mapping,
		removal: sink.Spec.WithDefaults().Removal,
		release: sink.Annotations[sinks.ReleaseAnnotation],
		cluster: &clusterview.View{},
	}, nil
}

// HasSameSpec reports whether two configs' sinks differ in nothing but the pause, so that a resume needn't wait for
// every service to be translated again.
func (c Config) HasSameSpec(other Config) bool {
	return c.release == other.release && c.mapping.HasSameSpec(other.mapping)
}

// WithClaims gives the config with those of the claims that it admits. Unread are the namespaces that may have more.
func (c Config) WithClaims(claims []*sinks.ServiceClaim, unread sets.Set[string]) Config {
	c.mapping, _ = c.mapping.WithClaims(claims) // The controller tells the others why not.
	c.unread = unread.Clone()
	for _, claim := range claims {
		if c.mapping.Delegations.Await(claim.Namespace, claim.ServiceName()) { // Its entries stay until that is judged.
			c.unread.Insert(claim.Namespace)
		}
	}
	return c
}

// InCluster gives the config with a view of the rest of the cluster.
func (c Config) InCluster(view *clusterview.View) Config {
	c.cluster = view
	return c
}
