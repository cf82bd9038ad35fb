// Package stack puts the local stack together: Kubernetes, istiod, a Broker, pods and Consul.
package stack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/eventingconsul/eventing-consul/test/internal/clusterproxy"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/knative"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/standin"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const startTimeout = 5 * time.Minute

// Options configure a stack. The zero value is the whole platform in a temporary folder.
type Options struct {
	// Dir holds all state and logs. Stop removes it.
	Dir string
	// WithoutIstioCRDs leaves them for istiod.InstallCRDs.
	WithoutIstioCRDs bool
	// Ambient turns istiod's ambient mode on.
	Ambient bool
	// WithoutKnative leaves out every Broker, and all of Knative's kinds.
	WithoutKnative bool
	// StandIn uses the stand-in Broker even where KNATIVE_DIR is set.
	StandIn bool
	// TransportEncryption has Knative's own Broker use TLS on every hop.
	TransportEncryption bool
}

// Stack is a running platform. Install adds the product to it.
type Stack struct {
	*kube.Cluster
	Dir    string
	Istiod *istiod.Istiod
	Pods   *pods.Runner
	Proxy  *clusterproxy.Proxy
	// StandIn is nil where the Broker is Knative's own.
	StandIn *standin.Broker

	knativeDir string
	cancel     context.CancelFunc

	mu     sync.Mutex
	agents []*consul.Agent
}

// Start installs what is missing, and starts the platform. It runs until Stop, whatever becomes of ctx.
func Start(ctx context.Context, options Options) (_ *Stack, err error) {
	s := &Stack{}
	if dir := os.Getenv("KNATIVE_DIR"); dir != "" && !options.StandIn && !options.WithoutKnative {
		// Knative's programs bind every address.
		if err := loopback.CheckAlone(); err != nil {
			return nil, fmt.Errorf("with KNATIVE_DIR, run this inside `make private-shell`: %w", err)
		}
		// Tests run in their package's folder, so a relative path counts from the top of the checkout.
		if s.knativeDir = dir; !filepath.IsAbs(dir) {
			s.knativeDir = filepath.Join(tools.Root(), dir)
		}
	}
	for _, tool := range []tools.Tool{tools.APIServer, tools.Istiod} {
		if _, err := tool.Path(ctx); err != nil {
			return nil, err
		}
	}
	if s.Dir, err = stateDir(options.Dir); err != nil {
		return nil, err
	}

	// The parts outlive ctx, which can end them only while they start.
	var life context.Context
	life, s.cancel = context.WithCancel(context.WithoutCancel(ctx))
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, s.cancel)()
	if err := s.start(life, options); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func stateDir(dir string) (string, error) {
	if dir == "" {
		return os.MkdirTemp("", "eventing-consul-")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}

func (s *Stack) start(ctx context.Context, options Options) (err error) {
	if s.Cluster, err = kube.Start(ctx, filepath.Join(s.Dir, "kubernetes")); err != nil {
		return err
	}
	var group errgroup.Group
	group.Go(func() (err error) {
		if !options.WithoutIstioCRDs {
			if err := istiod.InstallCRDs(ctx, s.Cluster); err != nil {
				return err
			}
		}
		s.Istiod, err = istiod.Start(ctx, s.Dir, s.Cluster, istiod.Options{Ambient: options.Ambient})
		return err
	})
	group.Go(func() error { return s.startWorkloads(ctx, options) })
	return group.Wait()
}

func (s *Stack) startWorkloads(ctx context.Context, options Options) (err error) {
	if err := s.StartControllers(ctx); err != nil {
		return err
	}
	if s.Proxy, err = clusterproxy.Start(ctx, s.Client); err != nil {
		return err
	}
	if s.Pods, err = pods.Start(ctx, filepath.Join(s.Dir, "pods"), s.Cluster, s.Proxy.Address); err != nil {
		return err
	}
	if options.WithoutKnative {
		return nil
	}
	if s.knativeDir != "" {
		var encryption *knative.Encryption
		if options.TransportEncryption {
			if encryption, err = knative.NewEncryption(s.Dir, s.Proxy); err != nil {
				return err
			}
		}
		return knative.Start(ctx, s.knativeDir, s.Cluster, s.Pods, encryption)
	}
	s.StandIn, err = standin.Start(ctx, s.Cluster, s.Proxy)
	return err
}

// Stop ends every program and removes the state.
func (s *Stack) Stop() {
	s.cancel()
	if s.Pods != nil {
		s.Pods.Stop()
	}
	if s.Istiod != nil {
		s.Istiod.Stop()
	}
	if s.Cluster != nil {
		s.Cluster.Stop()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, agent := range s.agents {
		agent.Stop()
	}
	os.RemoveAll(s.Dir)
}

// StartConsul starts one more Consul, which stops with the stack at the latest.
func (s *Stack) StartConsul(ctx context.Context, options consul.Options) (*consul.Agent, error) {
	dir, err := os.MkdirTemp(s.Dir, "consul-")
	if err != nil {
		return nil, err
	}
	agent, err := consul.Start(ctx, dir, options)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.agents = append(s.agents, agent)
	return agent, nil
}

// Sidecar connects a new xDS client to istiod.
func (s *Stack) Sidecar(ctx context.Context, options xds.Options) (*xds.Client, error) {
	return xds.Dial(ctx, s.Istiod.XDSAddress, options)
}

// Ztunnel connects a client that sees what istiod tells ztunnel. It needs Options.Ambient.
func (s *Stack) Ztunnel(ctx context.Context) (*xds.Ztunnel, error) {
	return xds.DialZtunnel(ctx, s.Istiod.XDSAddress)
}
