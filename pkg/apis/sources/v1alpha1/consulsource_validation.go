package v1alpha1

import (
	"errors"
	"slices"
	"time"
)

// Check stands in for the CRD's rules where there is no API server. It takes watches that have their defaults.
func (w Watches) Check() error {
	onlyServices := len(w.Keys) == 0 && w.Nodes == nil && w.Checks == nil && w.Events == nil
	switch {
	case w.ResyncPeriod.Duration < time.Second:
		return errors.New("resyncPeriod must be 1s or more")
	case w.Consul.MaxConnections < 40:
		return errors.New("consul.maxConnections must be 40 or more")
	case w.Consul.MaxWatches < 0:
		return errors.New("consul.maxWatches must be 1 or more")
	case w.Consul.MaxWait != nil && w.Consul.MaxWait.Duration < 5*time.Second:
		return errors.New("consul.maxWait must be 5s or more")
	case w.Consul.Token != nil && w.Consul.Login != nil:
		return errors.New("set either consul.token or consul.login")
	case w.Consul.Peer != "" && !onlyServices:
		return errors.New("a peer exports only services: watch keys, nodes, checks and events in another source")
	case w.Queries != nil && w.Consul.Peer != "":
		return errors.New("a peer exports no prepared queries: set queries in another source")
	case w.Queries != nil && !*w.Services.Enabled:
		return errors.New("queries are sent as services: enable services, and set services.exclude to ['*'] to send only queries")
	case len(w.Keys) > 16 || slices.ContainsFunc(w.Keys, func(k KeyWatch) bool { return (k.Key == "") == (k.Prefix == "") }):
		return errors.New("keys takes up to 16 items, each with either key or prefix")
	case !*w.Services.Enabled && onlyServices:
		return errors.New("nothing to watch: enable services, or set keys, nodes, checks or events")
	}
	return nil
}
