package knative

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/test/internal/certs"
	"github.com/eventingconsul/eventing-consul/test/internal/clusterproxy"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
)

// tlsSecrets are those that cert-manager would make, by Service.
var tlsSecrets = map[string]string{
	"broker-ingress": "mt-broker-ingress-server-tls",
	"broker-filter":  "mt-broker-filter-server-tls",
	"imc-dispatcher": "imc-dispatcher-server-tls",
}

// certificateCRD is enough of cert-manager's for Knative's controller to start, which lists Certificates.
const certificateCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: certificates.cert-manager.io}
spec:
  group: cert-manager.io
  scope: Namespaced
  names: {kind: Certificate, plural: certificates}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

// Encryption turns Knative's transport-encryption on.
//
// Through an HTTP proxy, Knative's programs would skip their own TLS dialer, whose short timeouts are what makes
// handshakes costly. So each of their Services gets an address, and each pod a hosts file with those.
type Encryption struct {
	hostsFile        string
	hosts, addresses []string
}

// NewEncryption keeps its files in dir.
func NewEncryption(dir string, proxy *clusterproxy.Proxy) (*Encryption, error) {
	e, lines := &Encryption{hostsFile: filepath.Join(dir, "knative-hosts")}, "127.0.0.1 localhost\n"
	for _, service := range dataPlane {
		host, ip := hostOf(service), loopback.IP()
		address := net.JoinHostPort(ip, "443")
		if err := proxy.Forward(address, net.JoinHostPort(host, "443")); err != nil {
			return nil, err
		}
		e.hosts, e.addresses = append(e.hosts, host), append(e.addresses, address)
		lines += fmt.Sprintln(ip, host)
	}
	return e, os.WriteFile(e.hostsFile, []byte(lines), 0o600)
}

func hostOf(service string) string { return service + "." + Namespace + ".svc.cluster.local" }

// configure sets the flag and makes the certificates, with keys of the kind that Knative's manifests ask for.
func (e *Encryption) configure(ctx context.Context, cluster *kube.Cluster) error {
	crd, err := kube.Parse(certificateCRD)
	if err != nil {
		return err
	}
	if err := cluster.Apply(ctx, "", crd...); err != nil {
		return err
	}
	ca := certs.NewCA()
	for service, secret := range tlsSecrets {
		pair := ca.IssueRSA(hostOf(service))
		data := map[string][]byte{"ca.crt": ca.Cert, "tls.crt": pair.Cert, "tls.key": pair.Key}
		if err := cluster.ApplySecret(ctx, Namespace, secret, data); err != nil {
			return err
		}
	}
	return cluster.Patch(ctx, kube.Ref{Kind: "configmap", Namespace: Namespace, Name: "config-features"}, "data: {transport-encryption: strict}")
}

// wrap runs a program in a mount namespace of its own, where it alone sees the hosts file.
func (e *Encryption) wrap(image pods.Image) pods.Image {
	image.Args = slices.Concat([]string{"--mount", "sh", "-c", `mount --bind "$0" /etc/hosts && exec "$@"`, e.hostsFile, image.Path}, image.Args)
	image.Path, image.Admitted = "unshare", e.addresses
	image.Env = append(image.Env, "NO_PROXY="+strings.Join(e.hosts, ","))
	return image
}
