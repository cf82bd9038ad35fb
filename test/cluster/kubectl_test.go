//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

func kubectl(t *testing.T, args ...string) string {
	t.Helper()
	out, err := cluster.Kubectl(step(t), args...)
	must(t, err)
	return strings.TrimSpace(out)
}

func applyYAML(ctx context.Context, namespace, manifest string) error {
	objects, err := kube.Parse(manifest)
	if err != nil {
		return err
	}
	return cluster.Apply(ctx, namespace, objects...)
}

func listPods(ctx context.Context, namespace, selector string) ([]corev1.Pod, error) {
	pods, err := cluster.Client.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, err
	}
	return pods.Items, nil
}

// describe gives a namespace's pods, its warnings and the ends of its logs, to go with a failure.
func describe(namespace string) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var report strings.Builder
	for _, command := range []string{
		"get pods", "get events --field-selector type=Warning", "logs --selector !none --prefix --tail 15 --ignore-errors",
	} {
		out, err := cluster.Kubectl(ctx, append(strings.Fields(command), "--namespace", namespace)...)
		if err != nil {
			out = err.Error()
		}
		fmt.Fprintf(&report, "kubectl -n %s %s\n%s\n", namespace, command, out)
	}
	return report.String()
}

// forwardedPort reaches a pod from loopback through the API server, which works on any cluster.
type forwardedPort struct {
	address string
	kubectl *process.Process
}

func forward(ctx context.Context, namespace, target string, port int) (*forwardedPort, error) {
	program, err := tools.Kubectl.Path(ctx)
	if err != nil {
		return nil, err
	}
	local := loopback.Port()
	f := &forwardedPort{address: loopback.Address(local)}
	f.kubectl, err = process.Start(process.Spec{
		Path: program,
		Args: []string{"port-forward", "--namespace", namespace, "--address", "127.0.0.1", target, fmt.Sprintf("%d:%d", local, port)},
		Env:  []string{"KUBECONFIG=" + cluster.Kubeconfig, "HOME=" + workDir},
		Log:  filepath.Join(workDir, fmt.Sprintf("forward-%d.log", local)),
	})
	if err != nil {
		return nil, err
	}
	return f, f.kubectl.WaitReady(ctx, func(context.Context) error {
		conn, err := net.Dial("tcp", f.address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

func (f *forwardedPort) close() {
	if f != nil {
		f.kubectl.Kill()
	}
}
