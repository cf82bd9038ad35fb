package kube

import (
	"context"
	"fmt"
	"path/filepath"

	"k8s.io/client-go/tools/clientcmd"
)

// Connect gives the clients of a cluster that something else runs. The kubeconfig must have a single context, so that
// whichever happens to be current can't decide where a test goes. Kubectl keeps its cache in dir.
func Connect(ctx context.Context, kubeconfig, dir string) (*Cluster, error) {
	kubeconfig, err := filepath.Abs(kubeconfig)
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.LoadFromFile(kubeconfig)
	if err != nil {
		return nil, err
	}
	if config.Contexts[config.CurrentContext] == nil || len(config.Contexts) != 1 {
		return nil, fmt.Errorf("%s must have one context, and name it as current, but has %d: "+
			"`kubectl config view --minify --flatten --context NAME` writes such a file", kubeconfig, len(config.Contexts))
	}
	c := &Cluster{Kubeconfig: kubeconfig, dir: dir}
	return c, c.connect(ctx)
}
