package adapter

import (
	"github.com/eventingconsul/eventing-consul/internal/consul"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// The reasons that callers may want to tell apart. The manual lists all that ReasonOf gives.
const (
	ReasonUnreachable     = consul.ReasonUnreachable
	ReasonInstancesHidden = consul.ReasonInstancesHidden
)

// ReasonOf gives the reason that a ConsulSource's status would show for an error of this package's.
func ReasonOf(err error) string { return consul.ReasonOf(err) }

// Status is what an adapter sees of Consul.
type Status struct {
	// Address is the one that it reads from, and Datacenter is empty until that has answered.
	Address, Datacenter string
	// Starting means that some watch has yet to be read once.
	Starting bool
	// Err is why some or all of Consul can't be seen. Nothing is removed for that.
	Err error
	// Warnings are why Consul is followed in a slower or less safe way than usual.
	Warnings []error
	// Problems are about single services.
	Problems []common.Problem
}
