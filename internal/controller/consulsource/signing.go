package consulsource

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/internal/controller/workload"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

// SigningSecret names the Secret with a source's keys: the user's own, or else the one that the controller makes.
func SigningSecret(source string, own common.ObjectName) string {
	return cmp.Or(string(own), workload.Name("ConsulSource", source)+"-signing")
}

// keepSigningKey makes a key once. Its Secret's entries are then the user's to rotate.
func (r *reconciler) keepSigningKey(ctx context.Context, source *sources.ConsulSource, adapter workload.Workload) error {
	if source.Spec.SigningSecret != "" {
		return nil
	}
	secret := &corev1.Secret{ObjectMeta: adapter.Meta(source.Status.SigningSecret), Data: map[string][]byte{"key": []byte(rand.Text() + rand.Text())}}
	_, err := workload.Ensure(ctx, r.keeper.Informers.Core().V1().Secrets().Lister().Secrets(source.Namespace), r.keeper.Client.CoreV1().Secrets(source.Namespace),
		secret, func(have, want *corev1.Secret) {
			if len(have.Data) == 0 {
				have.Data = want.Data
			}
		})
	if err != nil {
		return fmt.Errorf("the signing Secret: %w", err)
	}
	return nil
}
