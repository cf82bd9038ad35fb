package reconciler

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"knative.dev/pkg/controller"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/workload"
)

const featuresConfigMap = "config-features"

// The values of Knative's flags.
const (
	disabled   = "disabled"
	enabled    = "enabled"
	permissive = "permissive"
	strict     = "strict"

	allowAll           = "allow-all"
	allowSameNamespace = "allow-same-namespace"
	denyAll            = "deny-all"
)

// features are those of Knative's feature flags that concern an addressable.
type features struct {
	encryption string
	oidc       bool
	// defaultMode says who may send where no EventPolicy applies.
	defaultMode string
	// invalid tells of a flag whose value isn't known.
	invalid lease.Condition
}

// parseFeatures takes a misspelt switch for off, as Knative does: its senders would have no token to present.
// A misspelt mode admits nobody.
func parseFeatures(data map[string]string) features {
	var f features
	read := func(flag, misspelt string, known ...string) string {
		text, set := data[flag]
		if !set {
			return known[0]
		}
		if value := strings.ToLower(text); slices.Contains(known, value) {
			return value
		}
		f.invalid = lease.NewCondition("InvalidFeatureFlag", fmt.Errorf("%s in Knative's %s is %.40q, which counts as %s: use one of %s",
			flag, featuresConfigMap, text, misspelt, strings.Join(known, ", ")))
		return misspelt
	}
	f.encryption = read("transport-encryption", disabled, disabled, permissive, strict)
	f.oidc = read("authentication-oidc", disabled, disabled, enabled) == enabled
	if f.oidc {
		f.defaultMode = read("default-authorization-mode", denyAll, allowSameNamespace, allowAll, denyAll)
	}
	return f
}

// watchFeatures returns once the flags are known, so that a controller that starts never opens a sink for a moment.
// The ConfigMap and its namespace may come and go.
func watchFeatures(ctx context.Context, client kubernetes.Interface, namespace string, changed func()) (current func() features) {
	factory := informers.NewSharedInformerFactoryWithOptions(client, 0, informers.WithNamespace(namespace),
		informers.WithTweakListOptions(func(options *metav1.ListOptions) {
			options.FieldSelector = fields.OneTermEqualSelector("metadata.name", featuresConfigMap).String()
		}))
	configMaps := factory.Core().V1().ConfigMaps()
	workload.Handle(ctx, configMaps.Informer(), controller.HandleAll(func(any) { changed() }))
	factory.Start(ctx.Done())
	factory.WaitForCacheSync(ctx.Done())
	return func() features {
		configMap, err := configMaps.Lister().ConfigMaps(namespace).Get(featuresConfigMap)
		if err != nil { // A lister fails only where there is none.
			return parseFeatures(nil)
		}
		return parseFeatures(configMap.Data)
	}
}
