package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"sync/atomic"
	"time"

	"github.com/go-logr/zapr"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	kubeclient "knative.dev/pkg/client/injection/kube/client"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/injection"
	"knative.dev/pkg/injection/sharedmain"
	"knative.dev/pkg/leaderelection"
	"knative.dev/pkg/logging"
	k8sruntime "knative.dev/pkg/observability/runtime/k8s"

	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/pkg/registrar"
	"github.com/eventingconsul/eventing-consul/pkg/sink"
	"github.com/eventingconsul/eventing-consul/pkg/source"
)

const component = "controller"

// run runs the controller until the context ends. It is made of sharedmain's parts, because sharedmain
// as a whole exits while the network isn't up, and listens on addresses that can't be chosen.
func run(ctx context.Context, config *rest.Config) error {
	var started atomic.Bool
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return program.ServeProbes(ctx, func() error { return nil }, func() error {
			if !started.Load() {
				return errors.New("the caches are not filled yet")
			}
			return nil
		})
	})
	group.Go(func() error {
		if err := awaitAPIServer(ctx, config); ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		return reconcile(ctx, config, func() { started.Store(true) })
	})
	return group.Wait()
}

// awaitAPIServer rides out an injected proxy that starts after this container.
func awaitAPIServer(ctx context.Context, config *rest.Config) error {
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return fmt.Errorf("making the API client: %w", err)
	}
	retry := wait.Backoff{Duration: 200 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: 10, Cap: 4 * time.Second}
	return retry.DelayFunc().Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		err := client.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
		if err != nil && ctx.Err() == nil {
			log.Printf("Waiting for the API server: %v", err)
		}
		return err == nil, nil
	})
}

func reconcile(ctx context.Context, config *rest.Config, started func()) error {
	config.QPS = 100
	config.Burst = 200
	ctx, startInformers := injection.EnableInjectionOrDie(ctx, config)

	logger, level := sharedmain.SetupLoggerOrDie(ctx, component)
	ctx = logging.WithLogger(ctx, logger)
	klog.SetLogger(zapr.NewLogger(logger.Desugar()))
	logger.Infow("Starting", "version", program.Version())
	meters, tracers := sharedmain.SetupObservabilityOrDie(ctx, component, logger, k8sruntime.NewProfilingServer(logger))

	election, err := sharedmain.GetLeaderElectionConfig(ctx)
	if err != nil {
		return fmt.Errorf("reading the election's configuration: %w", err)
	}
	ctx = leaderelection.WithStandardLeaderElectorBuilder(ctx, kubeclient.Get(ctx), election.GetComponentConfig(component))

	configMaps := sharedmain.SetupConfigMapWatchOrDie(ctx, logger)
	sharedmain.WatchLoggingConfigOrDie(ctx, configMaps, logger, level, component)
	sources := source.NewController(ctx, configMaps)
	sinks := sink.NewController(ctx, configMaps)
	claims := sink.NewClaimController(ctx, configMaps)
	registrars := registrar.NewController(ctx, configMaps)
	if err := configMaps.Start(ctx.Done()); err != nil {
		return fmt.Errorf("watching the configuration: %w", err)
	}
	startInformers()
	started()
	err = controller.StartAll(ctx, sources, sinks, claims, registrars)

	flush, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	return errors.Join(err, meters.Shutdown(flush), tracers.Shutdown(flush))
}
