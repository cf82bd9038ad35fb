package registry

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"
)

// By a convention of Kubernetes, a local cluster names its registry in this entry of this ConfigMap.
const hostingName, hostingKey = "local-registry-hosting", "localRegistryHosting.v1"

// Announce names the registry as the cluster's own.
func (r Registry) Announce(ctx context.Context, client kubernetes.Interface) error {
	hosting := applycorev1.ConfigMap(hostingName, metav1.NamespacePublic).WithData(map[string]string{hostingKey: fmt.Sprintf("host: %q", r)})
	_, err := client.CoreV1().ConfigMaps(metav1.NamespacePublic).Apply(ctx, hosting, metav1.ApplyOptions{FieldManager: "registry"})
	return err
}

// Of returns the registry that a cluster names as its own.
func Of(ctx context.Context, client kubernetes.Interface) (Registry, error) {
	found, err := client.CoreV1().ConfigMaps(metav1.NamespacePublic).Get(ctx, hostingName, metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	var hosting struct {
		Host Registry `json:"host"`
	}
	if err := yaml.Unmarshal([]byte(found.Data[hostingKey]), &hosting); err != nil {
		return "", fmt.Errorf("the ConfigMap %s: %w", hostingName, err)
	}
	if hosting.Host == "" {
		return "", fmt.Errorf("the ConfigMap %s names no host", hostingName)
	}
	return hosting.Host, nil
}
