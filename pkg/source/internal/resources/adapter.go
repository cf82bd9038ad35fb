// Package resources builds what a ConsulSource needs in the cluster. It is pure.
package resources

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

const (
	keysFolder    = workload.MountRoot + "/keys"
	secretsFolder = workload.MountRoot + "/secrets"
	tokenFolder   = workload.MountRoot + "/oidc"
	loginFolder   = workload.MountRoot + "/login"
	trustFolder   = workload.MountRoot + "/trust"

	trustBundleKey = "bundle.pem"
	tokenFile      = "token"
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
	if secrets := consulSecrets(source.Spec.Consul); len(secrets) > 0 {
		set(program.EnvSecrets, secretsFolder)
		mount(secretsMount(secrets))
	}

	if login := source.Spec.Consul.Login; login != nil {
		set(program.EnvLoginToken, path.Join(loginFolder, tokenFile))
		mount(tokenMount(loginFolder, strings.TrimSpace(login.Audience)))
	}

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
		set(program.EnvTokenFile, path.Join(tokenFolder, tokenFile))
		mount(tokenMount(tokenFolder, *sink.Audience))
	}
	return adapter, nil
}

// tokenMount holds a token of the pod's ServiceAccount. With no audience, it is for the API server.
func tokenMount(folder, audience string) workload.Mount {
	return workload.Mount{Path: folder, Source: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{
		Sources: []corev1.VolumeProjection{{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Audience: audience, Path: tokenFile}}},
	}}}
}

// consulSecrets gives the keys that the adapter needs of each Secret. It gets no others.
func consulSecrets(consul sources.Consul) map[string]sets.Set[string] {
	secrets := map[string]sets.Set[string]{}
	need := func(name common.ObjectName, keys ...string) {
		secrets[string(name)] = secrets[string(name)].Clone().Insert(keys...)
	}
	if consul.Token != nil {
		need(consul.Token.Name, consul.Token.Key)
	}
	if tls := consul.TLS; tls != nil {
		if tls.CACert != nil {
			need(tls.CACert.Name, tls.CACert.Key)
		}
		if tls.ClientCertSecret != "" {
			need(tls.ClientCertSecret, corev1.TLSCertKey, corev1.TLSPrivateKeyKey)
		}
	}
	return secrets
}

// secretsMount puts each entry at <name>/<key>. The pod starts without one, and can then say what is missing.
func secretsMount(secrets map[string]sets.Set[string]) workload.Mount {
	projected := &corev1.ProjectedVolumeSource{}
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		secret := &corev1.SecretProjection{LocalObjectReference: corev1.LocalObjectReference{Name: name}, Optional: new(true)}
		for _, key := range sets.List(secrets[name]) {
			secret.Items = append(secret.Items, corev1.KeyToPath{Key: key, Path: path.Join(name, key)})
		}
		projected.Sources = append(projected.Sources, corev1.VolumeProjection{Secret: secret})
	}
	return workload.Mount{Path: secretsFolder, Source: corev1.VolumeSource{Projected: projected}}
}
