package stack_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
)

const echo = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: echo}
spec:
  selector: {matchLabels: {app: echo}}
  template:
    metadata: {labels: {app: echo}, annotations: {version: one}}
    spec:
      containers:
      - name: echo
        image: self
        args: [/etc/secret/renamed]
        env: [{name: VERSION, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['version']"}}}]
        ports: [{name: http, containerPort: 8080}]
        readinessProbe: {httpGet: {path: /ready, port: http}}
        volumeMounts: [{name: secret, mountPath: /etc/secret}]
      volumes:
      - {name: secret, secret: {secretName: echo, items: [{key: key, path: renamed}]}}
---
apiVersion: v1
kind: Service
metadata: {name: echo}
spec: {selector: {app: echo}, ports: [{port: 80, targetPort: http}]}
`

func TestPodLifecycle(t *testing.T) {
	t.Parallel()
	ctx, namespace := begin(t)
	url := "http://echo." + namespace + ".svc"
	waitPod := func(what string, ok func(pods.Pod) bool) (pod pods.Pod) {
		t.Helper()
		must(t, poll.Until(ctx, func() error {
			all, err := platform.Pods.OfDeployment(ctx, namespace, "echo")
			if err != nil || len(all) != 1 || len(all[0].Status.ContainerStatuses) == 0 || !ok(all[0]) {
				return errors.Join(fmt.Errorf("no pod %s in %+v", what, all), err)
			}
			pod = all[0]
			return nil
		}))
		return pod
	}

	must(t, platform.ApplyYAML(ctx, namespace, echo))
	waitPod("waits for its Secret", func(p pods.Pod) bool {
		waiting := p.Status.ContainerStatuses[0].State.Waiting
		return waiting != nil && strings.Contains(waiting.Message, `secret "echo" not found`)
	})
	for _, value := range []string{"first", "rotated"} {
		must(t, platform.ApplySecret(ctx, namespace, "echo", map[string][]byte{"key": []byte(value)}))
		waitBody(ctx, t, viaProxy(), url+"/file", value)
	}

	waitPod("is ready", pods.Pod.Ready).Process.Kill()
	pod := waitPod("has restarted", func(p pods.Pod) bool { return p.Ready() && p.Status.ContainerStatuses[0].RestartCount == 1 })

	config, err := clientcmd.BuildConfigFromFlags("", filepath.Join(pod.Dir, "kubeconfig"))
	must(t, err)
	forbidden := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "forbidden"}}
	_, err = kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps(namespace).Create(ctx, forbidden, metav1.CreateOptions{})
	if !apierrors.IsForbidden(err) {
		t.Errorf("a pod with no Role creates a ConfigMap: %v", err)
	}
	must(t, poll.Until(ctx, func() error {
		writes, err := platform.Writes(kube.WriteFilter{User: namespace + ":default", Resources: []string{"configmaps"}})
		if len(writes) != 1 {
			return errors.Join(fmt.Errorf("audited writes: %v", writes), err)
		}
		return nil
	}))

	deployment := kube.Ref{Kind: "deployment", Namespace: namespace, Name: "echo"}
	must(t, platform.Patch(ctx, deployment, `spec: {template: {metadata: {annotations: {version: two}}}}`))
	must(t, platform.WaitRollout(ctx, namespace, "echo"))
	waitBody(ctx, t, viaProxy(), url+"/env/VERSION", "two")
	select {
	case <-pod.Process.Done():
	case <-ctx.Done():
		t.Error("the old pod's process outlives the rollout")
	}
}
