package translate

import (
	"slices"
	"strings"

	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// memory is what a service's objects tell of earlier decisions.
//
// Until a restarted sink hears of a service, its stored endpoints stand in for its instances. Its hosts are built anew
// from those, so that settings apply in an outage of Consul too. Where they say too little for that, the source is
// frozen: its hosts are carried over as they are.
type memory struct {
	hosts     []storedHost
	endpoints []*storedEndpoint
}

// storedHost is the zero value for a host that is new.
type storedHost struct {
	object  Host
	name    string
	sources []string
	ports   hostPorts
	// interfaces are the numbers of the ports that it got as one of several interfaces.
	interfaces       []int
	droppedPort      int
	protocolSettings string
	matched          []string
	hasSelector      bool
	hasOwnEndpoints  bool
	sharedAddress    bool
	wentInline       bool
	// isBesideUDP means that the service's Consul names were left to DNS.
	isBesideUDP bool
}

type storedEndpoint struct {
	object *istio.WorkloadEntry
	// instance is the name that its instance's own entry has, or would have.
	name, instance              string
	source, backend, datacenter string
	// scope is set where it belongs to a host with endpoints of its own.
	scope    string
	address  string
	ports    map[string]uint32
	labels   map[string]string
	locality string
	weight   int
}

func (m memory) host(name string) storedHost {
	for _, host := range m.hosts {
		if host.name == name {
			return host
		}
	}
	return storedHost{}
}

func (m memory) hasHost(name string) bool { return m.host(name).name != "" }

// under gives the hosts that end in a suffix, each by what stands before that.
func (m memory) under(suffix string) (prefixes []string) {
	for _, host := range m.hosts {
		if prefix, isUnder := strings.CutSuffix(host.name, suffix); isUnder {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}

// renamed finds the host that a source's stored endpoints had under another suffix, by the start of its name.
func (m memory) renamed(start, source string) storedHost {
	for _, host := range m.hosts {
		if strings.HasPrefix(host.name, start) && slices.Contains(host.sources, source) {
			return host
		}
	}
	return storedHost{}
}

// hasLabelInHost reports whether some host of a source has this among the labels of its name.
func (m memory) hasLabelInHost(label, source string) bool {
	return slices.ContainsFunc(m.hosts, func(host storedHost) bool {
		return strings.Contains("."+host.name, "."+label+".") && slices.Contains(host.sources, source)
	})
}

// isOfAQuery goes by the hosts, whose suffix may have changed since. A service that is only named like a query has
// .query.service. in its hosts, or hosts that no query has.
func (m memory) isOfAQuery() bool {
	return len(m.hosts) > 0 && !slices.ContainsFunc(m.hosts, func(host storedHost) bool {
		return !strings.Contains(host.name, ".query.") || strings.Contains(host.name, ".query.service.")
	})
}

// namesOnlyDatacenters is false where a host names a partition or a peer, which no endpoint records.
func (m memory) namesOnlyDatacenters() bool {
	return !slices.ContainsFunc(m.hosts, func(host storedHost) bool {
		return strings.Contains(host.name, ".ap.") || strings.Contains(host.name, ".peer.")
	})
}

func (m memory) wentInline() bool {
	return slices.ContainsFunc(m.hosts, func(host storedHost) bool { return host.wentInline })
}

func (m memory) hadUDP(source string) bool {
	return slices.ContainsFunc(m.hosts, func(host storedHost) bool { return host.isBesideUDP && slices.Contains(host.sources, source) })
}

func (m memory) hasMatched(id string) bool {
	return slices.ContainsFunc(m.hosts, func(host storedHost) bool { return slices.Contains(host.matched, id) })
}

// wasBehindAMainHost is false for an endpoint that splitByTag had taken off.
func (m memory) wasBehindAMainHost(service string, e *storedEndpoint) bool {
	return slices.ContainsFunc(m.hosts, func(host storedHost) bool {
		return strings.HasPrefix(host.name, service+".") && host.object.Routes(e.object)
	})
}

func (e *storedEndpoint) hasTag(tag string) bool { return e.labels[tagLabel(tag)] != "" }

// registration gives the tags and Meta that the labels show.
func (e *storedEndpoint) registration(podSelector map[string]string) registration {
	instance := &events.Instance{Meta: map[string]string{}}
	for key, value := range e.labels {
		_, isForPods := podSelector[key]
		if tag, isTag := strings.CutPrefix(key, labelTagPrefix); isTag {
			instance.Tags = append(instance.Tags, tag)
		} else if !isForPods && !IsOwnLabel(key) {
			instance.Meta[key] = value
		}
	}
	slices.Sort(instance.Tags)
	return registration{instance}
}
