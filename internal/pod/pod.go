// Package pod is what the adapter and the sink share as programs, and the variables that the controller gives them.
package pod

import (
	"fmt"
	"os"

	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/eventingconsul/eventing-consul/internal/lease"
)

// The variables of both the adapter and the sink. The first two are named as in Knative's adapters.
const (
	EnvNamespace = "NAMESPACE"
	EnvName      = "NAME"
	EnvPodName   = "POD_NAME"
	EnvPodIP     = "POD_IP"
	EnvLease     = "LEASE_NAME"
	EnvRevision  = "REVISION"
)

// The variables of the adapter alone.
const (
	// EnvWatches holds a ConsulSource's spec, without its sink, as JSON or YAML.
	EnvWatches = "CONSUL_SOURCE_SPEC"
	// EnvSigningKeys is a folder in which each file is a key.
	EnvSigningKeys = "SIGNING_KEYS_DIR"
	// EnvSecrets is a folder with one folder for each Secret that the spec names.
	EnvSecrets = "SECRETS_DIR"
)

// EnvSourceKeys is the sink's alone: a JSON object that gives each source's folder of keys, by namespace/name.
const EnvSourceKeys = "SOURCE_KEYS_DIRS"

// Self is who a pod is, and which resource it works for.
type Self struct {
	Namespace, Name string
	PodName, PodIP  string
	Lease, Revision string
}

// FromEnv reads Self from the variables.
func FromEnv() Self {
	return Self{
		Namespace: os.Getenv(EnvNamespace), Name: os.Getenv(EnvName),
		PodName: os.Getenv(EnvPodName), PodIP: os.Getenv(EnvPodIP),
		Lease: os.Getenv(EnvLease), Revision: os.Getenv(EnvRevision),
	}
}

// Elector campaigns for the pod's Lease under an identity.
func (s Self) Elector(config *rest.Config, identity string, begin func(annotations map[string]string) lease.Term) (*lease.Elector, error) {
	leases, err := coordination.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("making the API client: %w", err)
	}
	return &lease.Elector{Client: leases, Namespace: s.Namespace, Name: s.Lease, Identity: identity, Begin: begin}, nil
}

// RESTConfig finds the API server, from inside a cluster or by KUBECONFIG.
func RESTConfig() (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("finding the API server: %w", err)
	}
	// The pods bound their own concurrency. client-go's 5 requests a second would make a first sync take an hour.
	config.QPS = -1
	return config, nil
}
