package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

// reviewer is the ServiceAccount with which Consul checks a login.
const reviewer = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: reviewer}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: %[1]s}
rules:
- {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
- {apiGroups: [""], resources: [serviceaccounts], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}
subjects: [{kind: ServiceAccount, name: reviewer, namespace: %[1]s}]
`

func (f *fixture) allowLoginFrom(namespace string) {
	f.t.Helper()
	f.apply(fmt.Sprintf(reviewer, f.Namespace))
	issued, err := f.stack.Client.CoreV1().ServiceAccounts(f.Namespace).
		CreateToken(f.ctx(), "reviewer", &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	f.must(err)
	server := consul.APIServer{URL: f.stack.Config.Host, CACert: f.stack.Config.CAData, JWT: issued.Status.Token}
	f.must(f.Consul.AllowLogin(f.ctx(), server, namespace, consul.ReadCatalog))
}

// waitLogins waits until Consul holds so many tokens from logins.
func (f *fixture) waitLogins(want int) (tokens []*consul.Token) {
	f.t.Helper()
	f.eventually(func(ctx context.Context) (err error) {
		if tokens, err = f.Consul.Logins(ctx); err == nil && len(tokens) != want {
			err = fmt.Errorf("there are %d tokens from logins, want %d", len(tokens), want)
		}
		return err
	})
	return tokens
}

func TestLoginWithThePodsServiceAccount(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{consul: consul.Options{ACL: true}, source: "spec: {consul: {login: {authMethod: " + consul.AuthMethod + "}}}"})
	f.Token = ""
	var shown strings.Builder
	look := func() {
		objects, err := f.stack.Kubectl(f.ctx(), "get", "-n", f.Namespace, "-o", "yaml", "consulsources,leases,events,deployments")
		f.must(err)
		shown.WriteString(objects)
	}

	t.Log("Consul has no such auth method yet")
	f.applyBridge()
	f.waitCondition(f.Source(), kube.Condition{Type: "Ready", Status: "False", Message: consul.AuthMethod})
	look()
	f.allowLoginFrom(f.Namespace)
	f.must(f.stack.WaitBridge(f.ctx(), f.Bridge))
	f.keepRouted(instance("steady", 1))
	pod, first := f.readyPod(f.Source()), f.waitLogins(1)[0]

	t.Log("The token is deleted")
	f.must(first.Delete(f.ctx()))
	f.changeFlows("token deleted, to a change routed", time.Now())
	second := f.waitLogins(1)[0]
	f.waitReady(f.Source())
	look()
	if f.readyPod(f.Source()).Process != pod.Process {
		t.Error("the pod restarted")
	}

	// Consul reviews a ServiceAccount only at login, so the logout works even once that has been deleted.
	t.Log("The pod stops")
	f.delete(f.Source())
	f.waitExit(pod)
	f.waitLogins(0)

	logs, err := pod.Logs()
	f.must(err)
	// Every JWT begins with eyJhbGci, which is {"alg" in base64.
	for _, secret := range []string{first.Secret, second.Secret, "eyJhbGci"} {
		if strings.Contains(logs+shown.String(), secret) {
			t.Errorf("the log or an object shows the secret %q", secret)
		}
	}
}
