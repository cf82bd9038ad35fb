package translate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

// Until a restarted sink hears of a service, its entries stand in for its instances. Its hosts are built anew from those,
// so that settings apply in an outage of Consul too. Where the entries say too little for that, the source is frozen:
// its hosts are carried over as they are.

// thaw gives a restored view its origin, and reports whether its hosts can be built anew.
func (t *translation) thaw(view *catalog.View) bool {
	entries := slices.DeleteFunc(slices.Clone(t.previous.Entries), func(entry *istio.WorkloadEntry) bool { return entry.Annotations[AnnotationSource] != view.Source })
	if len(entries) == 0 {
		return view.Origin != events.Origin{}
	}
	datacenter := entries[0].Spec.Labels[labelDatacenter]
	if view.Origin == (events.Origin{}) && !slices.ContainsFunc(t.previous.Hosts, namesMoreThanADatacenter) {
		view.Origin.Datacenter = datacenter // There is no checkpoint to tell.
	}
	return datacenter != "" && datacenter == labelValue(clusterOf(view.Origin)) && !t.wouldMixRoles(entries)
}

func namesMoreThanADatacenter(host Host) bool {
	return strings.Contains(host.Name(), ".ap.") || strings.Contains(host.Name(), ".peer.")
}

// wouldMixRoles reports whether the end of a splitByTag would put several of a machine's ports behind the main host.
// Only the instances can tell whether those are roles.
func (t *translation) wouldMixRoles(entries []*istio.WorkloadEntry) bool {
	sharing := make(map[string]int, len(entries))
	for _, entry := range entries {
		sharing[entry.Spec.Address]++
	}
	return slices.ContainsFunc(entries, func(entry *istio.WorkloadEntry) bool {
		return sharing[entry.Spec.Address] > 1 && !t.isSplitOff(entry) && !slices.ContainsFunc(t.previous.Hosts, func(host Host) bool {
			return strings.HasPrefix(host.Name(), t.service+".") && host.Routes(entry)
		})
	})
}

func (t *translation) isRestored(sources []string) bool {
	return slices.ContainsFunc(sources, func(source string) bool { return slices.Contains(t.restored, source) })
}

func (t *translation) isFrozen(sources []string) bool {
	return slices.ContainsFunc(sources, func(source string) bool { return slices.Contains(t.frozen, source) })
}

// keepRestored makes members of the restored entries that belong to a backend.
func (t *translation) keepRestored(b *backend) {
	if len(t.restored) == 0 {
		return
	}
	for _, entry := range t.previous.Entries {
		sources := Sources(entry)
		isThawed := slices.ContainsFunc(b.views, func(view *catalog.View) bool { return view.Restored && slices.Contains(sources, view.Source) })
		if isThawed || t.isFrozen(sources) && entry.Spec.Labels[labelBackend] == b.id {
			t.keep(b, entry)
		}
	}
}

// keepFrozen carries over what no backend has, so that a restart removes nothing.
func (t *translation) keepFrozen(backends []*backend) {
	for _, entry := range t.previous.Entries {
		if t.isFrozen(Sources(entry)) && !slices.ContainsFunc(backends, func(b *backend) bool { return entry.Spec.Labels[labelBackend] == b.id }) {
			t.result.Entries = append(t.result.Entries, entry)
		}
	}
	for _, host := range t.previous.Hosts {
		if t.isFrozen(Sources(host.Entry)) && t.result.Host(host.Name()) == nil {
			t.result.Hosts = append(t.result.Hosts, host)
		}
	}
}

// keep carries an entry over, with the settings that need nothing from Consul.
func (t *translation) keep(b *backend, previous *istio.WorkloadEntry) {
	if isSet(t.settings.Exclude) {
		return
	}
	was := &previous.Spec
	entry := &istio.WorkloadEntry{ObjectMeta: previous.ObjectMeta, Spec: networking.WorkloadEntry{
		Address: was.Address, Ports: was.Ports, Locality: was.Locality, Weight: was.Weight,
		Labels: t.keptLabels(b, previous), Network: t.networkOf(previous.Annotations[AnnotationSource]), ServiceAccount: string(t.settings.ServiceAccount),
	}}
	m := member{address: was.Address, endpoint: t.endpointOf(b, entry), labels: entry.Spec.Labels, ports: map[string]port{}}
	for name, number := range was.Ports {
		m.ports[name] = port{number: int(number)}
	}
	b.members, b.entries, b.kept = append(b.members, m), append(b.entries, entry), b.kept+1
	t.result.Entries = append(t.result.Entries, entry)
}

func (t *translation) keptLabels(b *backend, entry *istio.WorkloadEntry) map[string]string {
	labels, own := make(map[string]string, len(entry.Spec.Labels)), map[string]string{labelBackend: b.id}
	maps.Copy(labels, entry.Spec.Labels)
	if !t.isFrozen(Sources(entry)) {
		delete(labels, labelUnsplit)
	}
	if !t.isSplitOff(entry) {
		maps.Copy(own, t.mainSelector(b))
	}
	maps.Copy(labels, own)
	t.dropPodLabels(labels, own)
	return labels
}

// isSplitOff is false for a machine with roles, whose one entry can't be divided.
func (t *translation) isSplitOff(entry *istio.WorkloadEntry) bool {
	for _, role := range t.settings.SplitByTag {
		if entry.Spec.Labels[tagLabel(fold(role.Tag))] != "" {
			return entry.Spec.Ports[mainPort] != 0
		}
	}
	return false
}

// predecessor finds a host's previous entry. For restored entries, that may be the host under another suffix, or the one
// that an alias is for: it alone tells which ports are roles, and which were moved to.
func (t *translation) predecessor(b *backend, name string) *Host {
	if same := t.previous.Host(name); same != nil {
		return same
	}
	stem := b.name + "."
	if under, ok := strings.CutSuffix(name, "."+b.mainHost()); ok {
		stem = under + "." + stem
	}
	for i, host := range t.previous.Hosts {
		if strings.HasPrefix(host.Name(), stem) && b.keepsEntriesOf(host) {
			return &t.previous.Hosts[i]
		}
	}
	return nil
}

func (b *backend) keepsEntriesOf(host Host) bool {
	return b.kept > 0 && slices.Contains(Sources(host.Entry), b.entries[0].Annotations[AnnotationSource])
}

// instanceBehind gives the tags and Meta that an entry's labels show.
func (t *translation) instanceBehind(entry *istio.WorkloadEntry) events.Instance {
	instance := events.Instance{Tags: tagsIn(entry.Spec.Labels), Meta: map[string]string{}}
	for key, value := range entry.Spec.Labels {
		if _, isForPods := t.podSelector[key]; !isForPods && !isOwnLabel(key) {
			instance.Meta[key] = value
		}
	}
	return instance
}

func tagsIn(labels map[string]string) (tags []string) {
	for key := range labels {
		if tag, ok := strings.CutPrefix(key, labelTagPrefix); ok {
			tags = append(tags, tag)
		}
	}
	return tags
}

// protocolSettings lets a restarted sink tell that these have changed. Otherwise it leaves the protocol alone, in which
// unhealthy instances had a say that have no entry.
func (t *translation) protocolSettings(c claim) string {
	switch fallback := upper(t.settings.DefaultProtocol); {
	case c.port.Name != mainPort:
	case c.port.Protocol != "":
		return "protocol"
	case fallback != "TCP":
		return "defaultProtocol=" + fallback
	}
	return ""
}

// keptProtocol gives the main port's protocol where all members are kept, and their labels prove that they agree in it.
func (t *translation) keptProtocol(members []member) (agreed string) {
	for _, key := range []string{"protocol", "secure"} {
		if !allows(t.settings.Labels.Meta, key) || !allows(t.settings.Labels.Tags, key) {
			return ""
		}
	}
	for _, m := range members {
		if !m.isKept() || len(m.labels) >= maxConsulLabels {
			return ""
		}
		said := saidProtocol(events.Instance{Meta: m.labels})
		if said == "" && m.hasNameForMainPort() {
			return "" // It may have taken its protocol from a scheme that isn't stored.
		}
		if said = cmp.Or(said, upper(t.settings.DefaultProtocol)); agreed != "" && said != agreed {
			return ""
		}
		agreed = said
	}
	return agreed
}

func (m member) hasNameForMainPort() bool {
	for name, port := range m.ports {
		if isNamedPort(name) && port.number == m.ports[mainPort].number {
			return true
		}
	}
	return false
}
