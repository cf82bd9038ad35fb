package resources

import (
	"crypto/rand"

	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/internal/workload"
)

// SigningSecret builds a Secret with a new signing key.
func SigningSecret(adapter workload.Workload, name string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: adapter.Meta(name), Data: map[string][]byte{"key": []byte(rand.Text() + rand.Text())}}
}

// TrustBundle builds the ConfigMap from which the adapter mounts the certificates to trust.
func TrustBundle(adapter workload.Workload, certificates string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: adapter.Meta(adapter.Name()), Data: map[string]string{trustBundleKey: certificates}}
}
