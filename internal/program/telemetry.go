package program

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/go-logr/zapr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.uber.org/zap"
	"k8s.io/klog/v2"
	"knative.dev/pkg/logging"
	"knative.dev/pkg/observability"
	"knative.dev/pkg/observability/metrics"
	"knative.dev/pkg/observability/runtime"
	"knative.dev/pkg/observability/tracing"
)

// withTelemetry calls work with a logger in its context and with metrics and traces on, and flushes them afterwards.
func withTelemetry(ctx context.Context, component string, work func(context.Context) error) error {
	logger, err := newLogger(component)
	if err != nil {
		return fmt.Errorf("%s: %w", EnvLogging, err)
	}
	klog.SetLogger(zapr.NewLogger(logger.Desugar()))
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { logger.Warnw("Telemetry is failing", zap.Error(err)) }))
	logger.Infow("Starting", "version", Version())

	config := observability.DefaultConfig()
	if text := os.Getenv(EnvObservability); text != "" {
		if err := json.Unmarshal([]byte(text), config); err != nil {
			return fmt.Errorf("%s: %w", EnvObservability, err)
		}
	}
	// Knative's own resource.Default panics outside a system namespace.
	self, err := resource.New(ctx, resource.WithHost(), resource.WithAttributes(
		attribute.String("service.name", "eventing-consul-"+component), attribute.String("service.version", Version()),
	), resource.WithFromEnv())
	if err != nil {
		return fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	meters, err := metrics.NewMeterProvider(ctx, config.Metrics, sdkmetric.WithResource(self))
	if err != nil {
		return fmt.Errorf("setting up metrics: %w", err)
	}
	tracers, err := tracing.NewTracerProvider(ctx, config.Tracing, sdktrace.WithResource(self))
	if err != nil {
		return fmt.Errorf("setting up traces: %w", err)
	}
	otel.SetMeterProvider(meters)
	otel.SetTracerProvider(tracers)
	otel.SetTextMapPropagator(tracing.DefaultTextMapPropagator())
	if config.Runtime.ProfilingEnabled() {
		go serveProfiles(ctx, logger)
	}

	err = work(logging.WithLogger(ctx, logger))

	flush, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if err := errors.Join(tracers.Shutdown(flush), meters.Shutdown(flush)); err != nil {
		logger.Warnw("Telemetry was not flushed", zap.Error(err))
	}
	return err
}

func newLogger(component string) (*zap.SugaredLogger, error) {
	config, err := logging.NewConfigFromMap(nil)
	if text := os.Getenv(EnvLogging); text != "" {
		config, err = logging.JSONToConfig(text)
	}
	if err != nil {
		return nil, err
	}
	logger, _ := logging.NewLoggerFromConfig(config, component)
	return logger, nil
}

func serveProfiles(ctx context.Context, logger *zap.SugaredLogger) {
	profiles := runtime.NewProfilingHandler()
	profiles.SetEnabled(true)
	if err := Serve(ctx, runtime.ProfilingDefaultPort, profiles); err != nil {
		logger.Warnw("Profiles are not served", zap.Error(err))
	}
}
