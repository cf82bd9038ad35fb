package pods

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const accountMount = "/var/run/secrets/kubernetes.io/serviceaccount"

var (
	reference = regexp.MustCompile(`\$\$|\$\([^)]+\)`)
	subscript = regexp.MustCompile(`^metadata\.(labels|annotations)\['(.+)'\]$`)
)

// command returns the container's arguments and environment.
func (w *worker) command(image Image) (args, env []string, err error) {
	if len(w.container.EnvFrom) > 0 {
		return nil, nil, errors.New("the pod runner does not support envFrom")
	}
	mounts := w.volumes.mounts()
	kubeconfig, err := w.writeKubeconfig(mounts.Replace(accountMount + "/token"))
	if err != nil {
		return nil, nil, err
	}
	env = slices.Concat(image.Env, []string{"HOSTNAME=" + w.pod.Name, "HOME=" + w.dir})

	values := map[string]string{}
	for _, variable := range w.container.Env {
		value, found := expand(mounts.Replace(variable.Value), values), true
		if variable.ValueFrom != nil {
			if value, found, err = w.lookUp(variable.ValueFrom); err != nil {
				return nil, nil, fmt.Errorf("variable %s: %w", variable.Name, err)
			}
		}
		if found {
			values[variable.Name] = value
			env = append(env, variable.Name+"="+value)
		}
	}
	env = append(env,
		"KUBECONFIG="+kubeconfig,
		"LISTEN_HOST="+w.ip,
		"METRICS_PROMETHEUS_HOST="+w.ip,
		"HTTP_PROXY=http://"+w.runner.proxy,
		"HTTPS_PROXY=http://"+w.runner.proxy,
	)

	args = slices.Clone(image.Args)
	for _, arg := range w.container.Args {
		args = append(args, expand(mounts.Replace(arg), values))
	}
	return args, env, nil
}

// writeKubeconfig gives a pod that mounts no ServiceAccount token no credentials.
func (w *worker) writeKubeconfig(tokenFile string) (string, error) {
	path, user := filepath.Join(w.dir, "kubeconfig"), &clientcmdapi.AuthInfo{Token: "none"}
	if strings.HasPrefix(tokenFile, w.dir+string(os.PathSeparator)) {
		user = &clientcmdapi.AuthInfo{TokenFile: tokenFile}
	}
	return path, w.runner.cluster.WriteKubeconfig(path, w.pod.Namespace, user)
}

// expand follows Kubernetes' rules for $(NAME) and $$.
func expand(text string, values map[string]string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		if value, ok := values[match[2:len(match)-1]]; ok {
			return value
		}
		return match
	})
}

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
