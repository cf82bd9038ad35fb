package v1alpha1

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// WithDefaults fills in what the CRD would, for specs that never met an API server.
func (w Watches) WithDefaults() Watches {
	w.Consul.MaxConnections = cmp.Or(w.Consul.MaxConnections, 96)
	w.Services.Enabled = cmp.Or(w.Services.Enabled, new(true))
	w.ResyncPeriod = cmp.Or(w.ResyncPeriod, &metav1.Duration{Duration: time.Minute})
	return w
}
