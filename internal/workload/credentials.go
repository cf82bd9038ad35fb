package workload

import (
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/program"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

const (
	secretsFolder = MountRoot + "/secrets"
	loginFolder   = MountRoot + "/login"
	// TokenFile is the name of the file in a TokenMount.
	TokenFile = "token"
)

// AddCredentials gives the pods what they need to reach a Consul.
func (w *Workload) AddCredentials(consul sources.Consul) {
	if secrets := consulSecrets(consul); len(secrets) > 0 {
		w.Env = append(w.Env, Env(program.EnvSecrets, secretsFolder))
		w.Mounts = append(w.Mounts, secretsMount(secrets))
	}
	if login := consul.Login; login != nil {
		w.Env = append(w.Env, Env(program.EnvLoginToken, path.Join(loginFolder, TokenFile)))
		w.Mounts = append(w.Mounts, TokenMount(loginFolder, strings.TrimSpace(login.Audience)))
	}
}

// TokenMount holds a token of the pod's ServiceAccount. With no audience, it is for the API server.
func TokenMount(folder, audience string) Mount {
	return Mount{Path: folder, Source: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{
		Sources: []corev1.VolumeProjection{{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Audience: audience, Path: TokenFile}}},
	}}}
}

// consulSecrets gives the keys that the pods need of each Secret. They get no others.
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
func secretsMount(secrets map[string]sets.Set[string]) Mount {
	projected := &corev1.ProjectedVolumeSource{}
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		secret := &corev1.SecretProjection{LocalObjectReference: corev1.LocalObjectReference{Name: name}, Optional: new(true)}
		for _, key := range sets.List(secrets[name]) {
			secret.Items = append(secret.Items, corev1.KeyToPath{Key: key, Path: path.Join(name, key)})
		}
		projected.Sources = append(projected.Sources, corev1.VolumeProjection{Secret: secret})
	}
	return Mount{Path: secretsFolder, Source: corev1.VolumeSource{Projected: projected}}
}
