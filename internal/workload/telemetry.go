package workload

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"go.uber.org/zap"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"knative.dev/pkg/configmap"
	"knative.dev/pkg/logging"
	observability "knative.dev/pkg/observability/configmap"

	"github.com/eventingconsul/eventing-consul/internal/program"
)

// telemetryConfig hands the controller's own logging and observability settings on to the pods.
type telemetryConfig struct {
	mu     sync.Mutex
	values map[string]string
}

func (t *telemetryConfig) watch(logger *zap.SugaredLogger, configMaps configmap.Watcher, changed func()) {
	t.values = map[string]string{}
	follow := func(name, variable string, encode func(*corev1.ConfigMap) (string, error)) {
		configMaps.(configmap.DefaultingWatcher).WatchWithDefault(corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}}, func(configMap *corev1.ConfigMap) {
			value, err := encode(configMap)
			if err != nil {
				logger.Errorw("The pods keep their last settings", "configMap", name, zap.Error(err))
				return
			}
			t.mu.Lock()
			t.values[variable] = value
			t.mu.Unlock()
			changed()
		})
	}
	follow(logging.ConfigMapName(), program.EnvLogging, func(configMap *corev1.ConfigMap) (string, error) {
		if _, err := logging.NewConfigFromConfigMap(configMap); err != nil {
			return "", err
		}
		// logging.ConfigToJSON would drop the level of each component.
		encoded, err := json.Marshal(configMap.Data)
		return string(encoded), err
	})
	follow(observability.Name(), program.EnvObservability, func(configMap *corev1.ConfigMap) (string, error) {
		config, err := observability.Parse(configMap)
		if err != nil {
			return "", err
		}
		encoded, err := json.Marshal(config)
		return string(encoded), err
	})
}

func (t *telemetryConfig) env() (variables []corev1.EnvVar) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(t.values)) {
		variables = append(variables, Env(name, t.values[name]))
	}
	return variables
}
