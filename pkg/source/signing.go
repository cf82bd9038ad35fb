package source

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/internal/workload"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/source/internal/resources"
)

// reconcileSigningKey makes a key once. Its Secret's entries are then the user's to rotate.
func (r *reconciler) reconcileSigningKey(ctx context.Context, source *sources.ConsulSource, adapter workload.Workload) error {
	if source.Spec.SigningSecret != "" {
		return nil
	}
	secret := resources.SigningSecret(adapter, source.Status.SigningSecret)
	_, err := workload.Ensure(ctx, r.workloads.Informers.Core().V1().Secrets().Lister().Secrets(source.Namespace), r.workloads.Client.CoreV1().Secrets(source.Namespace),
		secret, func(have, want *corev1.Secret) {
			if len(have.Data) == 0 {
				have.Data = want.Data
			}
		})
	if err != nil {
		return fmt.Errorf("reconciling the signing Secret: %w", err)
	}
	return nil
}
