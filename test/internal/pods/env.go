package pods

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const accountMount = "/var/run/secrets/kubernetes.io/serviceaccount"

var reference = regexp.MustCompile(`\$\$|\$\([^)]+\)`)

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
		"NAMESERVER="+w.runner.DNS.Address(),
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
	address := w.runner.cluster.Address
	if w.attachment != nil {
		address = w.attachment.APIServer
	}
	return path, w.runner.cluster.WriteKubeconfigAt(address, path, w.pod.Namespace, user)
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
