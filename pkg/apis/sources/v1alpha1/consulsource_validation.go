package v1alpha1

import (
	"errors"
	"slices"
	"time"
)

// Check stands in for the CRD's rules where there is no API server. It takes watches that have their defaults.
func (w Watches) Check() error {
	switch {
	case w.ResyncPeriod.Duration < time.Second:
		return errors.New("resyncPeriod must be 1s or more")
	case w.Consul.MaxConnections < 40:
		return errors.New("consul.maxConnections must be 40 or more")
	case len(w.Keys) > 16 || slices.ContainsFunc(w.Keys, func(k KeyWatch) bool { return (k.Key == "") == (k.Prefix == "") }):
		return errors.New("keys takes up to 16 items, each with either key or prefix")
	case !*w.Services.Enabled && len(w.Keys) == 0 && w.Nodes == nil && w.Checks == nil && w.Events == nil:
		return errors.New("nothing to watch: enable services, or set keys, nodes, checks or events")
	}
	return nil
}
