// Package resources builds what a ConsulSource needs in the cluster. It is pure.
package resources

import (
	"crypto/sha256"
	"fmt"
	"path"

	corev1 "k8s.io/api/core/v1"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

const (
	keysFolder  = workload.MountRoot + "/keys"
	tokenFolder = workload.MountRoot + "/oidc"
	trustFolder = workload.MountRoot + "/trust"

	trustBundleKey = "bundle.pem"
)

// Adapter gives the adapter's workload its variables and mounts.
func Adapter(adapter workload.Workload, source *sources.ConsulSource, sink *duckv1.Addressable, trustBundle string) (workload.Workload, error) {
	set := func(name, value string) { adapter.Env = append(adapter.Env, workload.Env(name, value)) }
	mount := func(m workload.Mount) { adapter.Mounts = append(adapter.Mounts, m) }

	watches, err := workload.JSONEnv(program.EnvWatches, source.Spec.Watches)
	if err != nil {
		return workload.Workload{}, err
	}
	adapter.Env = append(adapter.Env, watches)
	if release := source.Annotations[sources.ReleaseAnnotation]; release != "" {
		set(program.EnvRelease, release)
	}
	set(program.EnvSigningKeys, keysFolder)
	mount(workload.SecretMount(keysFolder, workload.SigningSecret(source.Name, source.Spec.SigningSecret)))
	adapter.AddCredentials(source.Spec.Consul)

	set(program.EnvSink, sink.URL.String())
	if source.Spec.CloudEventOverrides != nil {
		overrides, err := workload.JSONEnv(program.EnvOverrides, source.Spec.CloudEventOverrides)
		if err != nil {
			return workload.Workload{}, err
		}
		adapter.Env = append(adapter.Env, overrides)
	}
	if sink.CACerts != nil {
		set(program.EnvCACerts, *sink.CACerts)
	}
	if trustBundle != "" {
		set(program.EnvTrustBundle, path.Join(trustFolder, trustBundleKey))
		mount(workload.Mount{Path: trustFolder, Source: corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: adapter.Name()}},
		}})
		// The adapter reads the bundle once, so a new one must roll out.
		adapter.Annotations = map[string]string{"consul.knative.dev/trust-bundle": fmt.Sprintf("%.8x", sha256.Sum256([]byte(trustBundle)))}
	}
	if sink.Audience != nil && *sink.Audience != "" {
		set(program.EnvAudience, *sink.Audience)
		set(program.EnvTokenFile, path.Join(tokenFolder, workload.TokenFile))
		mount(workload.TokenMount(tokenFolder, *sink.Audience))
	}
	return adapter, nil
}
