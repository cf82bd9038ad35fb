package source

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	"github.com/eventingconsul/eventing-consul/internal/workload"
	"github.com/eventingconsul/eventing-consul/pkg/source/internal/resources"
)

// trustBundleSelector is Knative's label for ConfigMaps with certificates to trust.
const trustBundleSelector = "networking.knative.dev/trust-bundle=true"

// reconcileTrustBundle copies the cluster's and the namespace's trust bundles to where the adapter can mount them,
// if its sink is HTTPS. It returns their content.
func (r *reconciler) reconcileTrustBundle(ctx context.Context, adapter workload.Workload, sink *duckv1.Addressable) (string, error) {
	if sink.URL.Scheme != "https" {
		return "", nil
	}
	meta := adapter.Meta(adapter.Name())
	all, err := r.trustBundles.List(labels.Everything())
	if err != nil {
		return "", err
	}
	certificates := sets.New[string]()
	for _, bundle := range all {
		if bundle.Namespace != meta.Namespace && !slices.Contains(r.trustNamespaces, bundle.Namespace) {
			continue
		}
		for _, pem := range bundle.Data {
			certificates.Insert(pem)
		}
		for _, pem := range bundle.BinaryData {
			certificates.Insert(strings.ToValidUTF8(string(pem), ""))
		}
	}
	if certificates.Len() == 0 {
		return "", nil
	}
	joined := strings.Join(sets.List(certificates), "\n")
	_, err = workload.Ensure(ctx, r.workloads.Informers.Core().V1().ConfigMaps().Lister().ConfigMaps(meta.Namespace), r.workloads.Client.CoreV1().ConfigMaps(meta.Namespace),
		resources.TrustBundle(adapter, joined),
		func(have, want *corev1.ConfigMap) { have.Data = want.Data })
	if err != nil {
		return "", fmt.Errorf("reconciling the trust bundle's ConfigMap: %w", err)
	}
	return joined, nil
}
