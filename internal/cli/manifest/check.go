package manifest

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

// checker stands in for those rules of the CRDs that bear on what a preview shows.
// An end-to-end test holds it to the API server's verdicts.
type checker struct{ errs field.ErrorList }

func checkSource(source *sources.ConsulSource) error {
	var c checker
	c.metadata(source.ObjectMeta)
	consul, path := source.Spec.Consul, field.NewPath("spec", "consul")
	address := fold(consul.Address)
	c.require(address != "", path.Child("address"), "", "must be set")
	c.require(consul.TLS == nil || !strings.HasPrefix(address, "http://"), path.Child("address"), "http://", "tls is set, so it must be https")
	c.require(!strings.Contains(consul.Namespace, "*"), path.Child("namespace"), consul.Namespace, "a source watches one namespace")
	return errors.Join(c.errs.ToAggregate(), source.Spec.WithDefaults().Check())
}

func checkSink(sink *sinks.IstioSink) error {
	var c checker
	c.metadata(sink.ObjectMeta)
	c.text(field.NewPath("metadata", "name"), sink.Name, validation.IsValidLabelValue)
	spec, path := sink.Spec.WithDefaults(), field.NewPath("spec")
	c.require(len(spec.Sources) > 0, path.Child("sources"), "", "must list a source")
	for i, source := range spec.Sources {
		c.text(path.Child("sources").Index(i).Child("name"), string(source.Name), validation.IsDNS1123Subdomain)
	}
	c.settings(path, spec.Settings, false)
	for i, rule := range spec.Services {
		at := path.Child("services").Index(i)
		c.require(rule.Name != "", at.Child("name"), "", "must be set")
		c.settings(at, rule.Settings, !strings.ContainsAny(string(rule.Name), "*?"))
	}
	c.oneOf(path.Child("deletionPolicy"), spec.DeletionPolicy, "Retain", "Delete")
	percent := spec.Removal.HoldPercent
	c.require(percent >= 1 && percent <= 100, path.Child("removal", "holdPercent"), fmt.Sprint(percent), "must be from 1 to 100")
	return c.errs.ToAggregate()
}

func (c *checker) metadata(meta metav1.ObjectMeta) {
	c.text(field.NewPath("metadata", "name"), meta.Name, validation.IsDNS1123Subdomain)
	if meta.Namespace != "" {
		c.text(field.NewPath("metadata", "namespace"), meta.Namespace, validation.IsDNS1123Label)
	}
}

func (c *checker) settings(path *field.Path, s sinks.Settings, oneService bool) {
	c.endpoint(path, s.Port, s.Protocol)
	c.protocol(path.Child("defaultProtocol"), s.DefaultProtocol)
	c.port(path.Child("podPort"), s.PodPort)
	c.oneOf(path.Child("location"), s.Location, "MESH_INTERNAL", "MESH_EXTERNAL")
	c.oneOf(path.Child("resolution"), s.Resolution, "AUTO", "STATIC", "DNS", "DNS_ROUND_ROBIN", "NONE")
	c.hosts(path.Child("hosts"), s.Hosts)
	for i, port := range s.Ports {
		at := path.Child("ports").Index(i)
		c.text(at.Child("name"), strings.ReplaceAll(fold(port.Name), "_", "-"), validation.IsDNS1123Label)
		c.endpoint(at, port.Port, port.Protocol)
	}
	for i, role := range s.SplitByTag {
		at := path.Child("splitByTag").Index(i)
		c.text(at.Child("tag"), fold(role.Tag), validation.IsDNS1123Label)
		c.endpoint(at, role.Port, role.Protocol)
	}
	for i, namespace := range s.ExportTo {
		switch at := path.Child("exportTo").Index(i); fold(namespace) {
		case ".":
		case "*", "~":
			c.require(len(s.ExportTo) == 1, at, namespace, "must stand alone")
		default:
			c.text(at, fold(namespace), validation.IsDNS1123Label)
		}
	}
	if s.ServiceAccount != "" {
		c.text(path.Child("serviceAccount"), string(s.ServiceAccount), validation.IsDNS1123Subdomain)
	}
	const belongs = "belongs to one service: set it under services, with a name that is no glob"
	if s.VirtualIP != "" {
		address, err := netip.ParseAddr(strings.TrimSpace(s.VirtualIP))
		c.require(err == nil && !address.IsUnspecified(), path.Child("virtualIP"), s.VirtualIP, "must be an IP address")
		c.require(oneService, path.Child("virtualIP"), s.VirtualIP, belongs)
	}
	for _, key := range slices.Sorted(maps.Keys(s.PodSelector)) {
		c.text(path.Child("podSelector").Key(key), string(s.PodSelector[key]), validation.IsValidLabelValue)
		c.require(oneService, path.Child("podSelector"), key, belongs)
	}
}

var placeholders = strings.NewReplacer("{name}", "name", "{dc}", "dc")

func (c *checker) hosts(path *field.Path, hosts sinks.Hosts) {
	isDomain := func(text string) bool { return len(validation.IsDNS1123Subdomain(strings.Trim(fold(text), "."))) == 0 }
	c.require(hosts.Suffix == "" || isDomain(hosts.Suffix), path.Child("suffix"), hosts.Suffix, "must be a domain name, such as service.consul")
	for i, alias := range hosts.Aliases {
		c.require(isDomain(placeholders.Replace(alias)), path.Child("aliases").Index(i), alias, "must be a host, which may have {name} and {dc} in it")
	}
	for i, tag := range hosts.Tags {
		c.text(path.Child("tags").Index(i), fold(tag), validation.IsDNS1123Label)
	}
}

func (c *checker) endpoint(path *field.Path, port sinks.Port, protocol sinks.Protocol) {
	c.port(path.Child("port"), port)
	c.protocol(path.Child("protocol"), protocol)
}

func (c *checker) port(path *field.Path, port sinks.Port) {
	c.require(port >= 0 && port <= 65535, path, fmt.Sprint(port), "must be from 1 to 65535")
}

func (c *checker) protocol(path *field.Path, protocol sinks.Protocol) {
	c.oneOf(path, string(protocol), "HTTP", "HTTPS", "HTTP2", "GRPC", "GRPC-WEB", "TLS", "TCP", "MONGO", "MYSQL", "REDIS")
}

func (c *checker) oneOf(path *field.Path, value string, allowed ...string) {
	if value != "" && !slices.ContainsFunc(allowed, func(a string) bool { return fold(a) == fold(value) }) {
		c.errs = append(c.errs, field.NotSupported(path, value, allowed))
	}
}

func (c *checker) text(path *field.Path, value string, faults func(string) []string) {
	for _, fault := range faults(value) {
		c.errs = append(c.errs, field.Invalid(path, value, fault))
	}
}

func (c *checker) require(holds bool, path *field.Path, value, rule string) {
	if !holds {
		c.errs = append(c.errs, field.Invalid(path, value, rule))
	}
}

func fold[T ~string](text T) string { return strings.ToLower(strings.TrimSpace(string(text))) }
