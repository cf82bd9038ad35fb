package names

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/eventingconsul/eventing-consul/internal/consulname"
	"github.com/eventingconsul/eventing-consul/internal/problem"
	"github.com/eventingconsul/eventing-consul/internal/wire"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	istiosink "github.com/eventingconsul/eventing-consul/pkg/sink"
)

// Comparison is Consul beside what a sink makes of it.
type Comparison struct {
	Consul
	Planned map[string]istiosink.Service
	// Settings gives those that apply to a service.
	Settings func(service string) sinks.Settings
}

// Fix tells why the mesh lacks something, and the setting that would add it. Where none can, Setting is empty.
type Fix struct{ Setting, Why string }

var (
	fixNoPort    = Fix{"port", "instances are registered with no port"}
	fixLeftToDNS = Fix{"", "the name is left to Consul's DNS, as its problem explains"}
	fixSplit     = Fix{"splitByTag: []", "splitByTag takes instances off the host"}
	fixDynamic   = Fix{"", "ports are dynamic: dial the host's own port"}
)

// fixesByReason are for the reasons that a sink gives for skipping an instance.
var fixesByReason = map[string]Fix{
	"Excluded":                {"exclude: false", "the sink excludes the service"},
	"Connect":                 {"includeConnect: true", "Connect proxies and gateways are left out"},
	"FromKubernetes":          {"includeKubernetes: true", "instances from Kubernetes are left out"},
	"Unhealthy":               {"health.routeWarning: true", "instances with a warning are left out"},
	problem.MissingPort:       {"ports: []", "instances lack a port that the ports setting requires"},
	problem.HostnameNotRouted: {"resolution: DNS", "the resolution allows no hostnames"},
	problem.UDP:               {"", "Istio doesn't route UDP"},
	problem.LeftToDNS:         fixLeftToDNS,
}

// Domain gives Consul's domain. A suffix such as service.corp says that it is not the default one.
func (c Comparison) Domain(service string) string {
	if domain, ok := consulname.DomainOf(c.suffix(service)); ok {
		return domain
	}
	return consulname.Domain
}

func (c Comparison) suffix(service string) string {
	return strings.Trim(fold(c.Settings(service).Hosts.Suffix), ".")
}

// MainHost gives the host that a service has by its settings.
func (c Comparison) MainHost(service string) string { return service + "." + c.suffix(service) }

type instanceKey struct{ source, node, id string }

type verdicts map[instanceKey]istiosink.Verdict

func (c Comparison) verdicts(service string) verdicts {
	all := verdicts{}
	for _, verdict := range c.Planned[service].Verdicts {
		all[instanceKey{verdict.Source, verdict.Node, verdict.ID}] = verdict
	}
	return all
}

func (v verdicts) of(record Record) istiosink.Verdict {
	return v[instanceKey{record.Source, record.Node.Name, record.ID}]
}

// LeftOut gives the fix for each of a name's records that its host doesn't route to. That of the others is zero.
func (c Comparison) LeftOut(name consulname.Name, records []Record) []Fix {
	service := name.ServiceName()
	verdicts := c.verdicts(service)
	roles := c.Settings(service).SplitByTag
	fixes := make([]Fix, len(records))
	for i, record := range records {
		verdict := verdicts.of(record)
		switch {
		case !wire.Fits(record.Instance):
			fixes[i] = Fix{"", "instances are too big for an event"}
		case !record.Selected && name.Kind == consulname.Query:
			fixes[i] = Fix{"queries: {}", "ConsulSource " + record.Source + " doesn't send the prepared query"}
		case !record.Selected:
			fixes[i] = Fix{"services: {}", "ConsulSource " + record.Source + " doesn't select the instances"}
		case verdict.Reason == problem.InvalidPort && record.Port == 0:
			fixes[i] = fixNoPort
		case verdict.Entry == nil:
			fixes[i] = cmp.Or(fixesByReason[verdict.Reason], Fix{"", "instances are skipped as " + verdict.Reason})
		case name.Kind == consulname.Service && name.Tag == "" &&
			slices.ContainsFunc(roles, func(role sinks.Role) bool { return consulname.HasTag(&record.Instance, fold(role.Tag)) }):
			fixes[i] = fixSplit
		}
	}
	return fixes
}

// HostFix is for a host that the sink doesn't plan, though Consul has records for the name that it stands for.
// A missing tag's setting is given as the glob, or else as the tag itself.
func (c Comparison) HostFix(host string, name consulname.Name, records []Record, tagGlob string) Fix {
	service := name.ServiceName()
	settings := c.Settings(service)
	if !isHost(host) {
		return Fix{"", "Istio allows no such host name"}
	}
	if fixes := c.LeftOut(name, records); !slices.Contains(fixes, Fix{}) {
		return fixes[max(0, slices.IndexFunc(fixes, func(fix Fix) bool { return fix.Setting != "" }))]
	}
	if slices.Contains(c.Planned[service].LeftToDNS, host) {
		return fixLeftToDNS
	}
	if domain := c.foreignDomain(host, name); domain != "" {
		if name.Tag != "" || name.Kind == consulname.Query || name.Peer+name.Namespace+name.Partition != "" {
			return Fix{"hosts.suffix: service." + domain, "the hosts have another suffix"}
		}
		pattern := consulname.Name{Kind: name.Kind, Name: "{name}"}
		if name.HasPlace() {
			pattern.Datacenter = "{dc}"
		}
		return Fix{fmt.Sprintf("hosts.aliases: [%q]", pattern.Spell(domain)), "the hosts have another suffix"}
	}
	plain := isSet(settings.Hosts.MergeDatacenters) || slices.ContainsFunc(records, func(r Record) bool { return r.Selected && r.Source == c.First })
	var needed, why []string
	if name.Tag != "" && !hostsTag(settings, name.Tag) {
		needed = append(needed, fmt.Sprintf("hosts.tags: [%q]", cmp.Or(tagGlob, name.Tag)))
		why = append(why, "tag")
	}
	if name.HasPlace() && plain && !isSet(settings.Hosts.Datacenters) {
		needed = append(needed, "hosts.datacenters: true")
		why = append(why, "datacenter")
	}
	switch {
	case !name.HasPlace() && !plain:
		return Fix{"hosts.mergeDatacenters: true", "only the first source gets hosts without a datacenter"}
	case len(needed) > 0:
		return Fix{strings.Join(needed, ", "), "names with a " + strings.Join(why, " and a ") + " are opt-in"}
	case name.Tag != "" && c.hasProblem(service, problem.HostLeftOut):
		return Fix{"hosts.tags", "the service has too many tags: list those in use"}
	case c.hasProblem(service, problem.HostClaimed):
		return Fix{"", "another service or ServiceEntry has the host"}
	}
	return Fix{"hosts.aliases", "the sink spells the host in another way"}
}

// foreignDomain gives the domain of a host that is spelt as in Consul's DNS, where the service's hosts are not under it.
func (c Comparison) foreignDomain(host string, name consulname.Name) string {
	domain, ok := strings.CutPrefix(host, name.Spell("")+".")
	if !ok || c.suffix(name.ServiceName()) == "service."+domain {
		return ""
	}
	return domain
}

func (c Comparison) hasProblem(service, reason string) bool {
	return slices.ContainsFunc(c.Planned[service].Problems, func(p common.Problem) bool { return p.Reason == reason })
}

func hostsTag(settings sinks.Settings, tag string) bool {
	return slices.ContainsFunc(settings.Hosts.Tags, func(glob sinks.Tag) bool { return common.Glob(glob).Matches(tag) }) ||
		slices.ContainsFunc(settings.SplitByTag, func(role sinks.Role) bool { return fold(role.Tag) == tag })
}

func isHost(host string) bool {
	return len(host) <= validation.DNS1123SubdomainMaxLength &&
		!slices.ContainsFunc(strings.Split(host, "."), func(label string) bool { return len(validation.IsDNS1123Label(label)) > 0 })
}

func isSet(flag *bool) bool { return flag != nil && *flag }

// Gaps lists what the planned hosts lack. A name is left out while the one that it builds on is missing,
// as the tags of a service that has no host are.
func (c Comparison) Gaps() []Gap {
	s := &search{Comparison: c, hosts: map[string]*istio.ServiceEntry{}, seen: sets.New[string]()}
	for _, service := range c.Planned {
		for _, host := range service.ServiceEntries {
			s.hosts[host.Spec.Hosts[0]] = host
		}
	}
	for _, catalog := range c.Catalogs {
		for _, service := range slices.Sorted(maps.Keys(catalog.Services)) {
			s.service(catalog, service, catalog.Services[service])
		}
	}
	return s.gaps
}
