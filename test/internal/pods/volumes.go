package pods

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// volumes keeps a pod's volumes equal to the objects that they come from.
type volumes struct {
	*worker
	written map[string]files
	tokens  map[*corev1.ServiceAccountTokenProjection]*token
}

type token struct {
	value   string
	renewAt time.Time
}

func newVolumes(w *worker) *volumes {
	return &volumes{worker: w, written: map[string]files{}, tokens: map[*corev1.ServiceAccountTokenProjection]*token{}}
}

func (v *volumes) folder(volume string) string { return filepath.Join(v.dir, "volumes", volume) }

// mounts rewrites each mount path to its folder.
func (v *volumes) mounts() *strings.Replacer {
	longestFirst := func(a, b corev1.VolumeMount) int { return cmp.Compare(len(b.MountPath), len(a.MountPath)) }
	var pairs []string
	for _, mount := range slices.SortedFunc(slices.Values(v.container.VolumeMounts), longestFirst) {
		pairs = append(pairs, filepath.Clean(mount.MountPath), filepath.Join(v.folder(mount.Name), mount.SubPath))
	}
	return strings.NewReplacer(pairs...)
}

func (v *volumes) sync(ctx context.Context) error {
	var failures error
	for _, volume := range v.pod.Spec.Volumes {
		content, err := v.content(ctx, volume)
		if old, exists := v.written[volume.Name]; err == nil && (!exists || !maps.Equal(old, content)) {
			if err = content.write(v.folder(volume.Name)); err == nil {
				v.written[volume.Name] = content
			}
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("volume %s: %w", volume.Name, err))
		}
	}
	return failures
}

func (v *volumes) content(ctx context.Context, volume corev1.Volume) (files, error) {
	switch {
	case volume.EmptyDir != nil:
		return nil, nil
	case volume.Secret != nil:
		return v.secret(volume.Secret.SecretName, volume.Secret.Items, volume.Secret.Optional)
	case volume.ConfigMap != nil:
		return v.configMap(volume.ConfigMap.Name, volume.ConfigMap.Items, volume.ConfigMap.Optional)
	case volume.DownwardAPI != nil:
		return v.downward(volume.DownwardAPI.Items)
	case volume.Projected != nil:
		all := files{}
		for _, source := range volume.Projected.Sources {
			content, err := v.projection(ctx, source)
			if err != nil {
				return nil, err
			}
			maps.Copy(all, content)
		}
		return all, nil
	}
	return nil, errors.New("the pod runner does not support this kind of volume")
}

func (v *volumes) projection(ctx context.Context, source corev1.VolumeProjection) (files, error) {
	switch {
	case source.Secret != nil:
		return v.secret(source.Secret.Name, source.Secret.Items, source.Secret.Optional)
	case source.ConfigMap != nil:
		return v.configMap(source.ConfigMap.Name, source.ConfigMap.Items, source.ConfigMap.Optional)
	case source.DownwardAPI != nil:
		return v.downward(source.DownwardAPI.Items)
	case source.ServiceAccountToken != nil:
		value, err := v.token(ctx, source.ServiceAccountToken)
		return files{source.ServiceAccountToken.Path: value}, err
	}
	return nil, errors.New("the pod runner does not support this kind of projection")
}

func (v *volumes) downward(items []corev1.DownwardAPIVolumeFile) (content files, err error) {
	content = files{}
	for _, item := range items {
		source := &corev1.EnvVarSource{FieldRef: item.FieldRef, ResourceFieldRef: item.ResourceFieldRef}
		if content[item.Path], _, err = v.lookUp(source); err != nil {
			return nil, err
		}
	}
	return content, nil
}

func (v *volumes) tokensDue() bool {
	for _, t := range v.tokens {
		if time.Now().After(t.renewAt) {
			return true
		}
	}
	return false
}

func (v *volumes) token(ctx context.Context, projection *corev1.ServiceAccountTokenProjection) (string, error) {
	if t, ok := v.tokens[projection]; ok {
		if time.Now().Before(t.renewAt) {
			return t.value, nil
		}
		t.renewAt = time.Now().Add(time.Second) // In case the renewal fails.
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: projection.ExpirationSeconds,
		BoundObjectRef:    &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: v.pod.Name, UID: v.pod.UID},
	}}
	if projection.Audience != "" {
		request.Spec.Audiences = []string{projection.Audience}
	}
	issued, err := v.runner.cluster.Client.CoreV1().ServiceAccounts(v.pod.Namespace).
		CreateToken(ctx, v.pod.Spec.ServiceAccountName, request, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	lifetime := time.Until(issued.Status.ExpirationTimestamp.Time)
	v.tokens[projection] = &token{value: issued.Status.Token, renewAt: time.Now().Add(lifetime / 2)}
	return issued.Status.Token, nil
}
