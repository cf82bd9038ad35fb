package pods

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"
)

var subscript = regexp.MustCompile(`^metadata\.(labels|annotations)\['(.+)'\]$`)

// lookUp reads what a variable or a file takes from the pod itself, a Secret or a ConfigMap.
func (w *worker) lookUp(source *corev1.EnvVarSource) (value string, found bool, err error) {
	var content files
	var key string
	switch {
	case source.FieldRef != nil:
		value, err = w.field(source.FieldRef.FieldPath)
		return value, true, err
	case source.ResourceFieldRef != nil:
		value, found = w.resource(source.ResourceFieldRef)
		return value, found, nil
	case source.SecretKeyRef != nil:
		ref := source.SecretKeyRef
		key = ref.Key
		content, err = w.secret(ref.Name, []corev1.KeyToPath{{Key: key, Path: key}}, ref.Optional)
	case source.ConfigMapKeyRef != nil:
		ref := source.ConfigMapKeyRef
		key = ref.Key
		content, err = w.configMap(ref.Name, []corev1.KeyToPath{{Key: key, Path: key}}, ref.Optional)
	default:
		err = errors.New("the pod runner does not support this source")
	}
	value, found = content[key]
	return value, found, err
}

func (w *worker) field(path string) (string, error) {
	if match := subscript.FindStringSubmatch(path); match != nil {
		if match[1] == "labels" {
			return w.pod.Labels[match[2]], nil
		}
		return w.pod.Annotations[match[2]], nil
	}
	value, ok := map[string]string{
		"metadata.name":           w.pod.Name,
		"metadata.namespace":      w.pod.Namespace,
		"metadata.uid":            string(w.pod.UID),
		"spec.nodeName":           nodeName,
		"spec.serviceAccountName": w.pod.Spec.ServiceAccountName,
		"status.podIP":            w.ip,
		"status.hostIP":           "127.0.0.1",
	}[path]
	if !ok {
		return "", fmt.Errorf("the pod runner does not support field %s", path)
	}
	return value, nil
}

// resource finds nothing for a limit that isn't set, as there is no node whose size could stand in.
func (w *worker) resource(ref *corev1.ResourceFieldSelector) (string, bool) {
	kind, name, _ := strings.Cut(ref.Resource, ".")
	list := w.container.Resources.Requests
	if kind == "limits" {
		list = w.container.Resources.Limits
	}
	quantity, found := list[corev1.ResourceName(name)]
	divisor := ref.Divisor.MilliValue()
	if divisor == 0 {
		divisor = 1000
	}
	return strconv.FormatInt((quantity.MilliValue()+divisor-1)/divisor, 10), found
}

func (w *worker) secret(name string, items []corev1.KeyToPath, optional *bool) (files, error) {
	secret, err := w.runner.secrets.Secrets(w.pod.Namespace).Get(name)
	if err != nil {
		return nil, unlessOptional(err, optional)
	}
	return filesOf(secret.Data).pick(items, ptr.Deref(optional, false))
}

func (w *worker) configMap(name string, items []corev1.KeyToPath, optional *bool) (files, error) {
	configMap, err := w.runner.configMaps.ConfigMaps(w.pod.Namespace).Get(name)
	if err != nil {
		return nil, unlessOptional(err, optional)
	}
	all := filesOf(configMap.BinaryData)
	maps.Copy(all, configMap.Data)
	return all.pick(items, ptr.Deref(optional, false))
}

func unlessOptional(err error, optional *bool) error {
	if apierrors.IsNotFound(err) && ptr.Deref(optional, false) {
		return nil
	}
	return err
}
