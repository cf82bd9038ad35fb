package v1alpha1

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// DefaultVirtualIPRange is the one range that several sinks may have.
const DefaultVirtualIPRange = "241.0.0.0/8"

// WithDefaults fills in what the CRD would, for specs that never met an API server.
func (s IstioSinkSpec) WithDefaults() IstioSinkSpec {
	s.VirtualIPRange = cmp.Or(s.VirtualIPRange, DefaultVirtualIPRange)
	s.DeletionPolicy = cmp.Or(s.DeletionPolicy, "Retain")
	s.Removal.GracePeriod = cmp.Or(s.Removal.GracePeriod, &metav1.Duration{Duration: 5 * time.Minute})
	s.Removal.HoldPercent = cmp.Or(s.Removal.HoldPercent, 50)
	s.Removal.HoldMinServices = cmp.Or(s.Removal.HoldMinServices, 10)
	s.Removal.HoldTimeout = cmp.Or(s.Removal.HoldTimeout, &metav1.Duration{Duration: 15 * time.Minute})
	return s
}
