package translate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/catalog"
)

// Why an instance gets no traffic though nothing is wrong with its registration.
const (
	reasonExcluded   = "Excluded"
	reasonConnect    = "Connect"
	reasonKubernetes = "FromKubernetes"
	reasonUnhealthy  = "Unhealthy"
	reasonZeroWeight = "ZeroWeight"
	reasonAwaited    = "Awaited"
)

// member is one address of an instance that could get traffic. Unhealthy ones count too when a host's ports
// and protocol are chosen, so that a failing check never changes a ServiceEntry.
type member struct {
	address string
	ports   map[string]port
	labels  map[string]string
	health  events.Health
	// endpoint is the same for the members that share an entry.
	endpoint endpoint
	// split means that splitByTag has taken it off the main host.
	split bool
	// followed means that the instance registered a Consul name, and this is one of the addresses behind that.
	followed bool

	// These are unset for an entry that is kept until its source, or the service that it follows, is heard.
	view     *catalog.View
	instance *events.Instance
}

func (m member) isKept() bool { return m.instance == nil }

func (t *translation) addMembers(b *backend) {
	t.keepRestored(b)
	for _, view := range b.views {
		if view.Oversized > 0 {
			t.log.Add(problem.TooLarge, problem.Oversized(view.Oversized))
		}
		for i := range view.Instances {
			instance := &view.Instances[i]
			if reason, message := t.admit(b, view, instance); reason != "" {
				t.addVerdict(view, instance, Verdict{Reason: reason, Message: message})
				if slices.Contains(problem.Reasons, reason) {
					t.log.Add(reason, describe(*instance)+" is skipped: "+message)
				}
			}
		}
	}
}

// admit makes members of an instance, or tells why it can't have any.
func (t *translation) admit(b *backend, view *catalog.View, instance *events.Instance) (reason, message string) {
	switch {
	case isSet(t.settings.Exclude):
		return reasonExcluded, "the sink's settings exclude the service"
	case instance.Kind != "" && instance.Kind != "typical" && !isSet(t.settings.IncludeConnect):
		return reasonConnect, fmt.Sprintf("its kind is %.32q, and includeConnect is off", instance.Kind)
	case fold(instance.Meta["external-source"]) == "kubernetes" && !isSet(t.settings.IncludeKubernetes):
		return reasonKubernetes, "it was synced from Kubernetes, and includeKubernetes is off"
	case fold(instance.Meta["managed-by"]) == "consul-k8s-endpoints-controller" && !isSet(t.settings.IncludeKubernetes):
		return reasonKubernetes, "it is a pod that consul-k8s registered, and includeKubernetes is off"
	}
	registered, number := chooseAddress(*instance, fold(t.settings.Address))
	role, split := t.splitRole(*instance)
	number = cmp.Or(number, int(role.Port), int(t.settings.Port))
	switch {
	case !t.isAddress(registered):
		return problem.InvalidAddress, fmt.Sprintf("its address %.64q isn't a usable IP address or hostname", problem.SafeToShow(registered))
	case number == 0:
		return problem.InvalidPort, "it is registered with no port: set port for this service in the IstioSink or its ServiceClaim"
	case !isPort(number):
		return problem.InvalidPort, fmt.Sprintf("its port %d is not from 1 to 65535", number)
	case hasTag(*instance, "udp") && !hasTag(*instance, "tcp") || fold(property(*instance, "protocol")) == "udp":
		return problem.UDP, "it uses UDP, which Istio doesn't route"
	}
	ports := t.namedPorts(*instance)
	for _, declared := range t.settings.Ports {
		if _, has := ports[portName(declared.Name)]; !has {
			return problem.MissingPort, fmt.Sprintf("it lacks the named port %q, which the ports setting requires", declared.Name)
		}
	}
	ports[mainPort] = port{number: number, protocol: t.mainProtocol(*instance, number, ports)}
	if grpc, ok := t.announcedPort(*instance); ok {
		ports[announcedPort] = grpc
	}
	return t.addAddresses(b, member{ports: ports, split: split, view: view, instance: instance}, registered)
}

// addAddresses adds a member for each address that the registered one stands for.
func (t *translation) addAddresses(b *backend, m member, registered string) (reason, message string) {
	found := t.follow(m.view, m.instance, registered)
	if found.awaited && t.keepFollowed(b, m) {
		return reasonAwaited, "its address refers to a service for which no event has arrived yet, so its endpoints are unchanged"
	}
	if len(found.targets) == 0 {
		return problem.NameNotFollowed, found.failure
	}
	resolution := upper(t.settings.Resolution)
	if resolution == "STATIC" || resolution == "NONE" {
		if found.targets = slices.DeleteFunc(found.targets, func(to target) bool { return !isIP(to.address) }); len(found.targets) == 0 {
			return problem.HostnameNotRouted, "its address is a hostname, but resolution is " + resolution + ": set resolution to AUTO"
		}
	}
	if found.failure != "" {
		t.log.Add(problem.NameNotFollowed, describe(*m.instance)+" is only partly routed: "+found.failure)
	}
	for _, to := range found.targets {
		m.address, m.health, m.followed = to.address, to.health, to.followed
		b.members = append(b.members, m)
	}
	return "", ""
}

// keepFollowed carries over an instance's entries for another service's addresses, so that a restart removes nothing.
func (t *translation) keepFollowed(b *backend, m member) (kept bool) {
	if weight, _, _ := t.weight(m.instance.Health, m.instance.Weights, false); weight == 0 {
		return false
	}
	alias := t.instanceName(m)
	for _, entry := range t.previous.Entries {
		if entry.Spec.Labels[labelAlias] == alias {
			t.keep(b, entry)
			kept = true
		}
	}
	return kept
}

func (t *translation) instanceName(m member) string {
	return t.EntryName(m.view.Source, t.service, m.instance.Node.Name, m.instance.ID)
}

// splitRole gives the first of splitByTag that an instance has.
func (t *translation) splitRole(instance events.Instance) (sinks.Role, bool) {
	for _, role := range t.settings.SplitByTag {
		if hasTag(instance, fold(role.Tag)) {
			return role, true
		}
	}
	return sinks.Role{}, false
}

func describe(instance events.Instance) string {
	return fmt.Sprintf("instance %.64q on node %.64q", instance.ID, instance.Node.Name)
}
