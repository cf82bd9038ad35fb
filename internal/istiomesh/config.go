package istiomesh

import (
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"
)

// ConfigName is the ConfigMap of the default revision's mesh config. Another revision adds a dash and its name.
const ConfigName = "istio"

// IsConfig reports whether a ConfigMap in istiod's namespace is some revision's mesh config.
func IsConfig(configMap *corev1.ConfigMap) bool {
	_, has := configMap.Data["mesh"]
	return has && (configMap.Name == ConfigName || strings.HasPrefix(configMap.Name, ConfigName+"-"))
}

// Config is the part of a mesh config that decides who sees a namespace's entries, and how they are called.
type Config struct {
	TrustDomain            string   `json:"trustDomain"`
	DefaultServiceExportTo []string `json:"defaultServiceExportTo"`
	DefaultConfig          struct {
		ProxyMetadata map[string]string `json:"proxyMetadata"`
	} `json:"defaultConfig"`
	DiscoverySelectors     []metav1.LabelSelector `json:"discoverySelectors"`
	ServiceEntryVisibility struct {
		DefaultVisibility Visibility         `json:"defaultVisibility"`
		ApplyToSidecars   bool               `json:"applyToSidecars"`
		Policies          []visibilityPolicy `json:"policies"`
	} `json:"serviceEntryVisibility"`
}

type visibilityPolicy struct {
	Visibility    Visibility `json:"visibility"`
	MatchingRules []struct {
		NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector"`
	} `json:"matchingRules"`
}

// Visibility is how far a namespace's ServiceEntries are seen. Any but these two means everywhere.
type Visibility string

// The visibilities that hide something.
const (
	VisibleNowhere     Visibility = "NONE"
	VisibleInNamespace Visibility = "NAMESPACE"
)

// ReadConfig parses a ConfigMap for which IsConfig holds.
func ReadConfig(configMap *corev1.ConfigMap) (config Config, err error) {
	err = yaml.Unmarshal([]byte(configMap.Data["mesh"]), &config)
	return config, err
}

// CapturesDNS reports whether every sidecar does.
func (c Config) CapturesDNS() bool { return isTrue(c.DefaultConfig.ProxyMetadata[dnsCaptureVariable]) }

func isTrue(text string) bool {
	on, err := strconv.ParseBool(text)
	return err == nil && on
}

// UsesLabels reports whether the answers depend on a namespace's labels.
func (c Config) UsesLabels() bool {
	return len(c.DiscoverySelectors)+len(c.ServiceEntryVisibility.Policies) > 0
}

// Discovers reports whether istiod reads the objects of a namespace with these labels.
func (c Config) Discovers(namespace labels.Set) (bool, error) {
	for _, selector := range c.DiscoverySelectors {
		if matched, err := matches(&selector, namespace); matched || err != nil {
			return matched, err
		}
	}
	return len(c.DiscoverySelectors) == 0, nil
}

// VisibilityOf gives that of the first policy whose rules all match a namespace with these labels.
func (c Config) VisibilityOf(namespace labels.Set) (Visibility, error) {
	for _, policy := range c.ServiceEntryVisibility.Policies {
		if applies, err := policy.appliesTo(namespace); applies || err != nil {
			return policy.Visibility, err
		}
	}
	return c.ServiceEntryVisibility.DefaultVisibility, nil
}

func (p visibilityPolicy) appliesTo(namespace labels.Set) (bool, error) {
	for _, rule := range p.MatchingRules {
		if matched, err := matches(rule.NamespaceSelector, namespace); !matched {
			return false, err
		}
	}
	return true, nil
}

func matches(selector *metav1.LabelSelector, namespace labels.Set) (bool, error) {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return false, fmt.Errorf("a selector is invalid: %w", err)
	}
	return parsed.Matches(namespace), nil
}
