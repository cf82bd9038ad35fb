package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	networking "istio.io/api/networking/v1"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/istiomesh"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

const (
	// maxAddresses is the limit that Istio's CRD puts on a ServiceEntry's addresses.
	maxAddresses = 256
	// maxInlineBytes keeps a ServiceEntry that each change rewrites far below the limits of etcd and of Istio's CRD.
	maxInlineBytes = 256 << 10
	// endpointOverhead stands for an endpoint's fields other than its address, ports and the labels of its instance.
	endpointOverhead = 240
)

var locations = map[string]networking.ServiceEntry_Location{
	"MESH_INTERNAL": networking.ServiceEntry_MESH_INTERNAL,
	"MESH_EXTERNAL": networking.ServiceEntry_MESH_EXTERNAL,
}

// encoder turns a plan into objects.
//
// A host either selects WorkloadEntries or lists its endpoints. For each change behind a selector, istiod scans the
// whole namespace, and a list spares it that. A list also keeps other people's selectors off the endpoints.
type encoder struct {
	*subject
	entries map[*endpoint]*istio.WorkloadEntry
	// strangers are the selectors that would take some of the service's entries in.
	strangers []clusterview.Selector
	result    Service
}

func encode(s *subject, p plan) Service {
	c := &encoder{subject: s, entries: make(map[*endpoint]*istio.WorkloadEntry, len(p.endpoints))}
	c.result = Service{Settings: s.settings, LeftToDNS: p.leftToDNS}
	if s.podSelector != nil {
		c.result.Pods = countPods(s.pods)
	}
	for _, e := range p.endpoints {
		c.entries[e] = c.workloadEntry(e)
		c.result.Entries = append(c.result.Entries, c.entries[e])
	}
	c.addHosts(p)
	for _, e := range p.frozenEndpoints {
		c.result.Entries = append(c.result.Entries, e.object)
	}
	for _, h := range p.frozenHosts {
		c.result.Hosts = append(c.result.Hosts, h.object)
	}
	for _, host := range c.result.Hosts {
		c.place(&host.Entry.ObjectMeta)
	}
	for _, entry := range c.result.Entries {
		c.place(&entry.ObjectMeta)
	}
	for _, o := range p.outcomes {
		verdict := Verdict{Source: o.source, Node: o.registration.Node.Name, ID: o.registration.ID, Entry: c.entries[o.endpoint]}
		if verdict.Entry == nil {
			verdict.Reason = o.reason
			verdict.Message = o.message
		}
		c.result.Verdicts = append(c.result.Verdicts, verdict)
	}
	c.result.Follows = s.follows
	c.result.Hostnames = slices.Clone(s.machineNames.asked)
	c.result.Waits = s.waits
	c.result.Facts = s.cluster.Asked()
	return c.result
}

func (c *encoder) objectMeta(name string, sources ...string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:        name,
		Labels:      map[string]string{LabelSink: c.mapping.Sink, LabelService: ServiceLabel(c.name)},
		Annotations: map[string]string{AnnotationService: c.name, AnnotationSource: strings.Join(sources, ",")},
	}
}

// place puts an object into the service's namespace. An owner reference can't reach out of one.
func (c *encoder) place(meta *metav1.ObjectMeta) {
	meta.Namespace = c.namespace
	if c.namespace == c.mapping.Namespace {
		meta.OwnerReferences = c.mapping.Owners
		delete(meta.Labels, LabelSinkNamespace)
	} else {
		meta.OwnerReferences = nil
		metav1.SetMetaDataLabel(meta, LabelSinkNamespace, c.mapping.Namespace)
	}
}

func (c *encoder) workloadEntry(e *endpoint) *istio.WorkloadEntry {
	at := e.key.machine
	entry := &istio.WorkloadEntry{
		ObjectMeta: c.entryMeta(e),
		Spec: networking.WorkloadEntry{
			Address:        at.address,
			Ports:          e.ports(),
			Labels:         e.labels,
			Weight:         uint32(e.weight),
			Locality:       e.members[0].locality,
			Network:        c.networkOf(at.source),
			ServiceAccount: string(c.settings.ServiceAccount),
		},
	}
	delete(entry.Annotations, istiomesh.AnnotationRedirection)
	delete(entry.Annotations, annotationManaged)
	if c.identityAt(at) != "" {
		metav1.SetMetaDataAnnotation(&entry.ObjectMeta, istiomesh.AnnotationRedirection, istiomesh.RedirectionEnabled)
		entry.Annotations[annotationManaged] = istiomesh.AnnotationRedirection
	}
	return entry
}

// entryMeta names an endpoint, and adds to its labels the name of its instance where that differs.
func (c *encoder) entryMeta(e *endpoint) metav1.ObjectMeta {
	m := e.first
	var meta metav1.ObjectMeta
	var instance string
	if m.kept != nil {
		meta = *m.kept.object.ObjectMeta.DeepCopy()
		instance = m.kept.instance
	} else {
		instance = entryName(c.mapping.Sink, m.source, c.name, m.registration.Node.Name, m.registration.ID)
		meta = c.objectMeta(instance, m.source)
		meta.Annotations[AnnotationNode] = annotationText(m.registration.Node.Name)
		meta.Annotations[AnnotationInstance] = annotationText(m.registration.ID)
		if name, isNamed := e.labels[LabelWorkloadName]; isNamed {
			meta.Labels[LabelWorkloadName] = name
		}
		if m.isFollowed {
			meta.Name = objectName(c.name, instance, m.address)
		}
	}
	if e.scope != "" && (m.kept == nil || m.kept.scope == "") {
		meta.Name = objectName(c.name, meta.Name, labelScope, e.scope)
	}
	if meta.Name != instance {
		e.labels[labelAlias] = instance
	}
	return meta
}

// annotationText keeps a huge node name or ID from making its object too big to store.
func annotationText(text string) string {
	if len(text) <= 512 {
		return text
	}
	return fmt.Sprintf("%.512s", text)
}

// identityAt gives that of the pod in ambient mode at an address, or "". ztunnel takes an entry there for another
// workload, and must be told to use mutual TLS with it, and whom to expect.
func (c *encoder) identityAt(at machine) string {
	if c.networkOf(at.source) != "" {
		return ""
	}
	return c.cluster.IdentityAt(at.address)
}

func (c *encoder) addHosts(p plan) {
	if len(p.hosts) == 0 && len(p.endpoints) == 0 {
		return
	}
	c.strangers = filter(strangersIn(c.subject), func(selector clusterview.Selector) bool {
		isSelected := func(m *member) bool { return Selects(selector.Labels, m.labels) }
		return slices.ContainsFunc(p.endpoints, func(e *endpoint) bool { return Selects(selector.Labels, e.labels) }) ||
			slices.ContainsFunc(p.hosts, func(h *plannedHost) bool { return slices.ContainsFunc(h.reading.candidates, isSelected) })
	})
	listing := map[*plannedHost]*istio.ServiceEntry{}
	listed := sets.New[*endpoint]()
	selected := sets.New[*endpoint]()
	for _, h := range p.hosts {
		entry := c.serviceEntry(h)
		c.result.Hosts = append(c.result.Hosts, Host{Entry: entry, FixedIP: h.fixedIP})
		if c.chooseInline(h, entry) {
			listing[h] = entry
			listed.Insert(h.endpoints...)
		} else if entry.Spec.WorkloadSelector != nil {
			selected.Insert(h.endpoints...)
		}
	}
	for _, e := range p.endpoints {
		if selected.Has(e) || !listed.Has(e) {
			hideFrom(c.subject, c.strangers, e.labels)
		}
	}
	for h, entry := range listing {
		c.list(h, entry)
	}
}

func (c *encoder) serviceEntry(h *plannedHost) *istio.ServiceEntry {
	entry := &istio.ServiceEntry{
		ObjectMeta: c.objectMeta(serviceEntryName(c.mapping.Sink, h.host), h.sources...),
		Spec: networking.ServiceEntry{
			Hosts:            []string{h.host},
			Location:         locations[upper(c.settings.Location)],
			ExportTo:         h.exportTo,
			SubjectAltNames:  c.subjectAltNames(h),
			WorkloadSelector: &networking.WorkloadSelector{Labels: h.selector},
		},
	}
	for _, p := range h.ports {
		entry.Spec.Ports = append(entry.Spec.Ports, &networking.ServicePort{Name: p.name, Number: uint32(p.number), Protocol: p.protocol, TargetPort: uint32(p.target)})
		// Istio sends a port's traffic even to an entry that lacks the port. With this in the selector, no order of
		// writes lets that happen before the host is ready for it.
		hasPort := func(e *endpoint) bool { return e.labels[labelPortPrefix+p.name] != "" }
		if isNamedPort(p.name) && !h.hasPods && (c.isRequired(p.name) || every(h.endpoints, hasPort)) {
			h.selector[labelPortPrefix+p.name] = present
		}
	}
	c.setResolution(h, &entry.Spec)
	c.addEntryMetadata(entry)
	annotate := func(key, value string, applies bool) {
		if applies && value != "" {
			entry.Annotations[key] = value
		}
	}
	annotate(annotationDroppedPort, strconv.Itoa(h.droppedPort), h.droppedPort != 0)
	annotate(annotationOwnEndpoints, present, h.hasOwnEndpoints)
	annotate(annotationUDP, present, h.isBesideUDP)
	annotate(annotationMatched, strings.Join(sets.List(c.matched), ","), true)
	annotate(annotationProtocols, protocolSettings(c.settings, h.request), true)
	return entry
}

func (c *encoder) isRequired(port string) bool {
	return slices.ContainsFunc(c.settings.Ports, func(declared sinks.NamedPort) bool { return portName(declared.Name) == port })
}

// subjectAltNames includes the pods that are down, so that a failing check doesn't change the host.
func (c *encoder) subjectAltNames(h *plannedHost) (names []string) {
	for _, name := range c.settings.SubjectAltNames {
		names = append(names, strings.TrimSpace(name))
	}
	identities := sets.New[string]()
	for _, m := range h.reading.candidates {
		identities.Insert(c.identityAt(m.machine()))
	}
	return append(names, sets.List(identities.Delete("").Delete(names...))...)
}

func (c *encoder) addEntryMetadata(host *istio.ServiceEntry) {
	metadata := c.settings.EntryMetadata
	for key, value := range metadata.Labels {
		host.Labels[key] = string(value)
	}
	for key, value := range metadata.Annotations {
		host.Annotations[key] = string(value)
	}
	if len(metadata.Annotations) > 0 {
		host.Annotations[annotationManaged] = strings.Join(slices.Sorted(maps.Keys(metadata.Annotations)), ",")
	}
}

func (c *encoder) setResolution(h *plannedHost, spec *networking.ServiceEntry) {
	addresses := make([]string, len(h.endpoints))
	for i, e := range h.endpoints {
		addresses[i] = e.key.machine.address
	}
	spec.Resolution = networking.ServiceEntry_STATIC
	switch upper(c.settings.Resolution) {
	case "STATIC":
	case "DNS":
		spec.Resolution = networking.ServiceEntry_DNS
	case "DNS_ROUND_ROBIN":
		spec.Resolution = networking.ServiceEntry_DNS_ROUND_ROBIN
		if len(addresses) > 1 || h.hasPods {
			spec.Resolution = networking.ServiceEntry_DNS
			c.report(problem.ResolutionChanged, "%s uses DNS resolution, because DNS_ROUND_ROBIN allows only one endpoint", h.host)
		}
	case "NONE":
		// NONE sends a connection on to where it was going, so the host claims its instances' own addresses.
		addresses = slices.Compact(slices.Sorted(slices.Values(filter(addresses, isIP))))
		if len(addresses) > maxAddresses || h.hasPods {
			c.report(problem.ResolutionChanged, "%s uses STATIC resolution, because NONE allows no pods and at most %d addresses", h.host, maxAddresses)
			return
		}
		spec.Resolution = networking.ServiceEntry_NONE
		spec.Addresses = addresses
		spec.WorkloadSelector = nil
	default:
		if !every(addresses, isIP) {
			spec.Resolution = networking.ServiceEntry_DNS
		}
	}
}

// prefersInline is the settings' choice for the service as a whole.
func (c *encoder) prefersInline() bool {
	choice := fold(c.settings.Endpoints)
	if choice == "auto" {
		return c.forms.NoRoomForEntries || c.memory.wentInline() // A service never goes back, so it can't flap.
	}
	return choice == "inline"
}

// chooseInline reports whether a host should list its endpoints, and records in it what later choices must know.
func (c *encoder) chooseInline(h *plannedHost, entry *istio.ServiceEntry) bool {
	isAuto := fold(c.settings.Endpoints) == "auto"
	isListable := !h.hasPods && entry.Spec.WorkloadSelector != nil
	if !c.prefersInline() && len(c.strangers) == 0 {
		c.result.MayGoInline = c.result.MayGoInline || isAuto && isListable
		return false
	}
	if isAuto {
		entry.Annotations[annotationInline] = present
	}
	// With neither endpoints nor a selector, proxies would resolve the host itself.
	hasNothingToResolve := len(h.endpoints) == 0 && entry.Spec.Resolution != networking.ServiceEntry_STATIC
	if !isListable || c.forms.AnyListFits {
		return isListable && !hasNothingToResolve
	}
	// A scheduler that has put two instances on one node will do so again, so the host doesn't go back.
	if (h.stored.sharedAddress || sharesAnAddress(h.reading)) && !c.cluster.Mesh().HasOnlySidecars {
		entry.Annotations[annotationSharedAddress] = present
		return false
	}
	limit := maxInlineBytes
	if h.stored.hasSelector {
		limit /= 2 // Or a host at the limit would change its form back and forth.
	}
	// An inline endpoint has no annotation of its own, by which a pod in ambient mode is told from a VM.
	hasAmbientPod := slices.ContainsFunc(h.reading.candidates, func(m *member) bool { return c.identityAt(m.machine()) != "" })
	return !hasNothingToResolve && !hasAmbientPod && inlineSize(h.reading.candidates, h.ports) <= limit
}

// sharesAnAddress reports whether two endpoints have one IP address or hostname, or would if all members were up.
// For ztunnel, istiod keys a host's inline endpoints by that alone, and so keeps only one of them.
func sharesAnAddress(r *reading) bool {
	seen := make(map[string]endpointKey, len(r.candidates))
	for _, m := range r.candidates {
		if other, isSeen := seen[m.address]; isSeen && other != r.keyOf(m) {
			return true
		}
		seen[m.address] = r.keyOf(m)
	}
	return false
}

func inlineSize(members []*member, ports hostPorts) (size int) {
	for _, m := range members {
		size += endpointOverhead + len(m.address)
		for _, p := range ports {
			size += len(p.name)
		}
		for key, value := range m.labels {
			size += len(key) + len(value)
		}
	}
	return size
}

// list replaces a host's selector with the endpoints that it selects.
func (c *encoder) list(h *plannedHost, host *istio.ServiceEntry) {
	spec := &host.Spec
	for _, e := range h.endpoints {
		// A stored endpoint may no longer fit: istiod would refuse the whole host for its hostname.
		fits := isIP(e.key.machine.address) || spec.Resolution != networking.ServiceEntry_STATIC
		if fits && Selects(h.selector, e.labels) {
			spec.Endpoints = append(spec.Endpoints, asEndpoint(c.entries[e], spec.Ports))
		}
	}
	// Those with no network go first: for ztunnel, istiod gives such an endpoint the network of the one before it.
	// And the order mustn't depend on which sources have been heard, or a restart would cost writes.
	slices.SortFunc(spec.Endpoints, func(a, b *networking.WorkloadEntry) int {
		return cmp.Or(cmp.Compare(a.Network, b.Network), cmp.Compare(a.Address, b.Address), cmp.Compare(a.Labels[labelEntry], b.Labels[labelEntry]))
	})
	if len(spec.Endpoints) == 0 {
		spec.Resolution = networking.ServiceEntry_STATIC
	}
	spec.WorkloadSelector = nil
	nameCanonicalService(host.Labels, c.name) // For ztunnel, istiod reads this from the host.
}

func asEndpoint(entry *istio.WorkloadEntry, hostPorts []*networking.ServicePort) *networking.WorkloadEntry {
	endpoint := &networking.WorkloadEntry{
		Address:        entry.Spec.Address,
		Ports:          map[string]uint32{},
		Labels:         map[string]string{labelEntry: entry.Name, labelSource: labelValue(entry.Annotations[AnnotationSource])},
		Weight:         entry.Spec.Weight,
		Locality:       entry.Spec.Locality,
		Network:        entry.Spec.Network,
		ServiceAccount: entry.Spec.ServiceAccount,
	}
	maps.Copy(endpoint.Labels, entry.Spec.Labels)
	delete(endpoint.Labels, LabelWorkloadName)
	for _, port := range hostPorts { // istiod refuses an endpoint with a port that its host lacks.
		if number := entry.Spec.Ports[port.Name]; number != 0 {
			endpoint.Ports[port.Name] = number
		}
	}
	return endpoint
}
