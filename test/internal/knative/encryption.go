package knative

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/tools/cache"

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
// handshakes costly, and the CAs that an address states. So each Service with HTTPS gets an address, and each pod a
// hosts file with those.
type Encryption struct {
	hostsFile string
	proxy     *clusterproxy.Proxy
	// addresses are chosen before the Services exist, since a pod can reach only those that it starts with.
	addresses []string
	hosts     []string
}

// maxSinks is how many IstioSinks the Broker can reach over HTTPS.
const maxSinks = 8

// NewEncryption keeps its files in dir.
func NewEncryption(dir string, proxy *clusterproxy.Proxy) (*Encryption, error) {
	e := &Encryption{hostsFile: filepath.Join(dir, "knative-hosts"), proxy: proxy}
	for range len(dataPlane) + maxSinks {
		e.addresses = append(e.addresses, net.JoinHostPort(loopback.IP(), "443"))
	}
	err := os.WriteFile(e.hostsFile, []byte("127.0.0.1 localhost\n"), 0o600)
	for _, service := range dataPlane {
		err = errors.Join(err, e.addHost(hostOf(service)))
	}
	return e, err
}

// addHost gives a Service the next address. It appends to the file, which the pods have mounted.
func (e *Encryption) addHost(host string) error {
	if slices.Contains(e.hosts, host) {
		return nil
	} else if len(e.hosts) == len(e.addresses) {
		return fmt.Errorf("no address is left for %s", host)
	}
	address := e.addresses[len(e.hosts)]
	e.hosts = append(e.hosts, host)
	if err := e.proxy.Forward(address, net.JoinHostPort(host, "443")); err != nil {
		return err
	}
	file, err := os.OpenFile(e.hostsFile, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, strings.TrimSuffix(address, ":443"), host)
	return errors.Join(err, file.Close())
}

// addSinks adds the Service of each IstioSink as it appears, until the context ends.
func (e *Encryption) addSinks(ctx context.Context, cluster *kube.Cluster) error {
	services := coreinformers.NewFilteredServiceInformer(cluster.Client, metav1.NamespaceAll, 0, nil, func(options *metav1.ListOptions) {
		options.LabelSelector = "app.kubernetes.io/name=eventing-consul"
	})
	go services.RunWithContext(ctx)
	_, err := services.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(object any) {
		service := object.(*corev1.Service)
		if err := e.addHost(service.Name + "." + service.Namespace + clusterSuffix); err != nil {
			log.Printf("Knative's Broker can't reach a sink: %v", err)
		}
	}})
	return err
}

const clusterSuffix = ".svc.cluster.local"

func hostOf(service string) string { return service + "." + Namespace + clusterSuffix }

func (e *Encryption) configure(ctx context.Context, cluster *kube.Cluster) error {
	if err := e.addSinks(ctx, cluster); err != nil {
		return err
	}
	return Encrypt(ctx, cluster)
}

// Encrypt makes transport-encryption strict. It gives the Broker's pods new certificates as cert-manager would, with keys
// of the kind that Knative's manifests ask for.
func Encrypt(ctx context.Context, cluster *kube.Cluster) error {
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
	image.Env = append(image.Env, "NO_PROXY="+clusterSuffix+":443")
	return image
}
