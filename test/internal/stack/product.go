package stack

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/eventingconsul/eventing-consul/test/internal/knative"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// Where the product's controller runs.
const (
	SystemNamespace      = "eventing-consul"
	ControllerDeployment = "eventing-consul-controller"
)

const imagePrefix = "ko://github.com/eventingconsul/eventing-consul/cmd/"

var programs = []string{"controller", "adapter", "sink", "registrar"}

var buildProduct = sync.OnceValues(func() (string, error) { return tools.Build(context.Background(), programs...) })

// StartWithProduct is Start and Install, with the product compiled meanwhile.
func StartWithProduct(ctx context.Context, options Options) (*Stack, error) {
	go func() { _, _ = buildProduct() }() // Install reports the outcome.
	s, err := Start(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := s.Install(ctx); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// Install compiles the product, applies the shipped manifests and waits for the controller.
func (s *Stack) Install(ctx context.Context) error {
	dir, err := buildProduct()
	if err != nil {
		return err
	}
	for _, name := range programs {
		s.Pods.AddImage(imagePrefix+name, pods.Image{Path: filepath.Join(dir, name)})
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if _, err := s.Kubectl(ctx, "apply", "-k", "config"); err != nil {
		return err
	}
	if err := s.WaitRollout(ctx, SystemNamespace, ControllerDeployment); err != nil {
		return fmt.Errorf("%w\n%s", err, s.Pods.Tails(SystemNamespace, 20))
	}
	if s.knativeDir != "" {
		return s.restartKnativeController(ctx)
	}
	return nil
}

// restartKnativeController makes Knative keep EventTypes for ConsulSources. It tries only once to watch
// a new kind of source, and does so before the API server serves that kind.
func (s *Stack) restartKnativeController(ctx context.Context) error {
	const deployment = "eventing-controller"
	if _, err := s.Kubectl(ctx, "-n", knative.Namespace, "rollout", "restart", "deployment/"+deployment); err != nil {
		return err
	}
	return s.WaitRollout(ctx, knative.Namespace, deployment)
}
