// Package kube runs a Kubernetes control plane on loopback, and reads and writes its objects.
package kube

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/eventingconsul/eventing-consul/test/internal/certs"
	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// Cluster is etcd and kube-apiserver, with an administrator's clients.
type Cluster struct {
	// Address is the API server's host:port.
	Address string
	// Kubeconfig is the path of the administrator's kubeconfig.
	Kubeconfig string
	// Config has no client-side rate limit.
	Config  *rest.Config
	Client  kubernetes.Interface
	Dynamic dynamic.Interface

	dir     string
	port    int
	etcdURL string
	ca      *certs.CA
	mapper  *restmapper.DeferredDiscoveryRESTMapper

	etcd, apiServer, controllers *process.Process
}

// Start starts etcd and the API server with their state in dir, and waits until they serve.
func Start(ctx context.Context, dir string) (*Cluster, error) {
	port := loopback.Port()
	c := &Cluster{
		Address:    loopback.Address(port),
		Kubeconfig: filepath.Join(dir, "kubeconfig"),
		dir:        dir,
		port:       port,
		etcdURL:    "http://" + loopback.Address(loopback.Port()),
		ca:         certs.NewCA(),
	}
	for _, step := range []func(context.Context) error{c.writeConfig, c.connect, c.startEtcd, c.StartAPIServer} {
		if err := step(ctx); err != nil {
			c.Stop()
			return nil, err
		}
	}
	return c, nil
}

// Stop ends the control plane.
func (c *Cluster) Stop() {
	c.controllers.Kill()
	c.apiServer.Kill()
	c.etcd.Kill()
}

// StopAPIServer kills the API server. etcd keeps its data.
func (c *Cluster) StopAPIServer() { c.apiServer.Kill() }

// StartAPIServer starts the API server, always on the same address, and waits until it is ready.
func (c *Cluster) StartAPIServer(ctx context.Context) (err error) {
	c.apiServer, err = c.run(ctx, tools.APIServer,
		"--etcd-servers="+c.etcdURL,
		"--bind-address=127.0.0.1",
		"--advertise-address=127.0.0.1",
		"--secure-port="+strconv.Itoa(c.port),
		"--endpoint-reconciler-type=none", // Endpoints can't hold a loopback address.
		"--service-cluster-ip-range=10.96.0.0/16",
		"--tls-cert-file=server.crt",
		"--tls-private-key-file=server.key",
		"--token-auth-file=tokens.csv",
		"--authorization-mode=RBAC",
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement", // as on OpenShift
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=accounts.key",
		"--service-account-signing-key-file=accounts.key",
		"--audit-policy-file=audit.yaml",
		"--audit-log-path="+auditLog,
		"--audit-log-maxsize=100000", // Writes reads a single file.
	)
	if err != nil {
		return err
	}
	return c.apiServer.WaitReady(ctx, func(ctx context.Context) error {
		return c.Client.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	})
}

// StartControllers starts kube-controller-manager. Its garbage collector learns of a CRD that is
// installed later only within 30 seconds.
func (c *Cluster) StartControllers(ctx context.Context) (err error) {
	c.controllers, err = c.run(ctx, tools.ControllerManager,
		"--kubeconfig="+c.Kubeconfig,
		"--secure-port=0",
		"--leader-elect=false",
		"--root-ca-file=ca.crt",
		"--kube-api-qps=200",
		"--kube-api-burst=400",
		"--controllers=garbagecollector,namespace,serviceaccount,root-ca-cert-publisher,"+
			"clusterrole-aggregation,deployment,replicaset,disruption",
	)
	return err
}

// WriteKubeconfig writes a kubeconfig for this cluster with the given credentials.
func (c *Cluster) WriteKubeconfig(path, namespace string, user *clientcmdapi.AuthInfo) error {
	return c.WriteKubeconfigAt(c.Address, path, namespace, user)
}

// WriteKubeconfigAt is WriteKubeconfig for a client that reaches the API server through another host:port.
func (c *Cluster) WriteKubeconfigAt(address, path, namespace string, user *clientcmdapi.AuthInfo) error {
	const name = "local"
	cluster := &clientcmdapi.Cluster{Server: "https://" + address, TLSServerName: "127.0.0.1", CertificateAuthorityData: c.ca.Cert}
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: user},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		CurrentContext: name,
	}, path)
}

func (c *Cluster) writeConfig(context.Context) error {
	token, server := rand.Text(), c.ca.Issue("127.0.0.1")
	if err := c.WriteKubeconfig(c.Kubeconfig, "", &clientcmdapi.AuthInfo{Token: token}); err != nil {
		return err
	}
	for name, content := range map[string][]byte{
		"ca.crt":       c.ca.Cert,
		"server.crt":   server.Cert,
		"server.key":   server.Key,
		"accounts.key": c.ca.Issue("accounts").Key,
		"tokens.csv":   fmt.Appendf(nil, "%s,admin,admin,system:masters\n", token),
		"audit.yaml":   []byte(auditPolicy),
	} {
		if err := os.WriteFile(filepath.Join(c.dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) connect(context.Context) (err error) {
	if c.Config, err = clientcmd.BuildConfigFromFlags("", c.Kubeconfig); err != nil {
		return err
	}
	c.Config.QPS, c.Config.WarningHandler = -1, rest.NoWarnings{}
	if c.Client, err = kubernetes.NewForConfig(c.Config); err != nil {
		return err
	}
	c.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(c.Client.Discovery()))
	c.Dynamic, err = dynamic.NewForConfig(c.Config)
	return err
}

// startEtcd doesn't wait, as the API server does.
func (c *Cluster) startEtcd(ctx context.Context) (err error) {
	peerURL := "http://" + loopback.Address(loopback.Port())
	c.etcd, err = c.run(ctx, tools.Etcd,
		"--data-dir=etcd",
		"--listen-client-urls="+c.etcdURL,
		"--advertise-client-urls="+c.etcdURL,
		"--listen-peer-urls="+peerURL,
		"--initial-advertise-peer-urls="+peerURL,
		"--initial-cluster=default="+peerURL,
	)
	return err
}

func (c *Cluster) run(ctx context.Context, tool tools.Tool, args ...string) (*process.Process, error) {
	path, err := tool.Path(ctx)
	if err != nil {
		return nil, err
	}
	return process.Start(process.Spec{Path: path, Args: args, Log: filepath.Join(c.dir, tool.Name+".log")})
}
