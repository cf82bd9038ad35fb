// Package controller runs the reconcilers of both kinds.
package controller

import (
	"context"
	"errors"
	"fmt"
	"log"
	"sync/atomic"
	"time"

	"github.com/go-logr/zapr"
	"golang.org/x/sync/errgroup"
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

	"github.com/eventingconsul/eventing-consul/internal/backoff"
	"github.com/eventingconsul/eventing-consul/internal/controller/consulsource"
	"github.com/eventingconsul/eventing-consul/internal/controller/istiosink"
	"github.com/eventingconsul/eventing-consul/internal/serve"
	"github.com/eventingconsul/eventing-consul/internal/version"
)

const component = "controller"

// Run runs the controller until the context ends. It is made of sharedmain's parts, because sharedmain
// as a whole exits while the network isn't up, and listens on addresses that can't be chosen.
func Run(ctx context.Context, config *rest.Config) error {
	var started atomic.Bool
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return serve.Probes(ctx, func() error { return nil }, func() error {
			if !started.Load() {
				return errors.New("the caches are not filled yet")
			}
			return nil
		})
	})
	group.Go(func() error {
		if err := awaitAPIServer(ctx, config); err != nil || ctx.Err() != nil {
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
	retry := backoff.Policy{First: 200 * time.Millisecond, Longest: 5 * time.Second}
	for failures := 1; ; failures++ {
		err := client.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
		if err == nil || !retry.Wait(ctx, failures) {
			return nil
		}
		log.Printf("Waiting for the API server: %v", err)
	}
}

func reconcile(ctx context.Context, config *rest.Config, started func()) error {
	config.QPS, config.Burst = 100, 200
	ctx, startInformers := injection.EnableInjectionOrDie(ctx, config)

	logger, level := sharedmain.SetupLoggerOrDie(ctx, component)
	ctx = logging.WithLogger(ctx, logger)
	klog.SetLogger(zapr.NewLogger(logger.Desugar()))
	logger.Infow("Starting", "version", version.String())
	meters, tracers := sharedmain.SetupObservabilityOrDie(ctx, component, logger, k8sruntime.NewProfilingServer(logger))

	election, err := sharedmain.GetLeaderElectionConfig(ctx)
	if err != nil {
		return fmt.Errorf("reading the election's configuration: %w", err)
	}
	ctx = leaderelection.WithStandardLeaderElectorBuilder(ctx, kubeclient.Get(ctx), election.GetComponentConfig(component))

	configMaps := sharedmain.SetupConfigMapWatchOrDie(ctx, logger)
	sharedmain.WatchLoggingConfigOrDie(ctx, configMaps, logger, level, component)
	sources, sinks := consulsource.NewController(ctx, configMaps), istiosink.NewController(ctx, configMaps)
	if err := configMaps.Start(ctx.Done()); err != nil {
		return fmt.Errorf("watching the configuration: %w", err)
	}
	startInformers()
	started()
	err = controller.StartAll(ctx, sources, sinks)

	flush, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	return errors.Join(err, meters.Shutdown(flush), tracers.Shutdown(flush))
}
