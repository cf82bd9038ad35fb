package program

import (
	"fmt"
	"os"

	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/eventingconsul/eventing-consul/internal/lease"
)

// Pod is who a pod is, and which resource it works for.
type Pod struct {
	Namespace, Name string
	PodName, PodIP  string
	Lease, Revision string
}

// PodFromEnv reads Pod from the variables.
func PodFromEnv() Pod {
	return Pod{
		Namespace: os.Getenv(EnvNamespace), Name: os.Getenv(EnvName),
		PodName: os.Getenv(EnvPodName), PodIP: os.Getenv(EnvPodIP),
		Lease: os.Getenv(EnvLease), Revision: os.Getenv(EnvRevision),
	}
}

// Elector campaigns for the pod's Lease under an identity.
func (p Pod) Elector(config *rest.Config, identity string, begin func(annotations map[string]string) lease.Session) (*lease.Elector, error) {
	leases, err := coordination.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("making the API client: %w", err)
	}
	return &lease.Elector{Client: leases, Namespace: p.Namespace, Name: p.Lease, Identity: identity, Begin: begin}, nil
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
	config.Wrap(lease.Fence)
	return config, nil
}
