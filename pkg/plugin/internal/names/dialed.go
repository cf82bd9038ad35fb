package names

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/eventingconsul/eventing-consul/internal/consulname"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

// Dialed is a host, and the port if the caller gave one.
type Dialed struct {
	Host string
	Port uint32
	UDP  bool
}

var schemePorts = map[string]string{"http": "80", "ws": "80", "https": "443", "wss": "443"}

// ParseDialed reads a host, a host:port, a host:port/udp or a URL. Its errors leave out the text, since a URL can hold a password.
func ParseDialed(text string) (Dialed, error) {
	host, isUDP := strings.CutSuffix(fold(text), "/udp")
	port := ""
	if strings.Contains(host, "://") {
		// A JDBC URL has a second scheme in front, and a gRPC target has its host in the path.
		parsed, err := url.Parse(strings.Replace(strings.TrimPrefix(host, "jdbc:"), ":///", "://", 1))
		if err != nil || parsed.Hostname() == "" {
			return Dialed{}, errors.New("the URL has no valid host and port")
		}
		host = parsed.Hostname()
		isUDP = strings.Contains(parsed.Scheme, "udp")
		port = cmp.Or(parsed.Port(), schemePorts[parsed.Scheme])
	} else if before, after, err := net.SplitHostPort(host); err == nil && before != "" && after != "" && strings.Trim(after, "0123456789") == "" {
		host = before
		port = after
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if port != "" && (err != nil || number == 0) {
		return Dialed{}, fmt.Errorf("the port %s is not from 1 to 65535", port)
	}
	return Dialed{Host: strings.TrimSuffix(host, "."), Port: uint32(number), UDP: isUDP}, nil
}

func (d Dialed) String() string {
	if d.Port == 0 {
		return d.Host
	}
	return fmt.Sprint(d.Host, ":", d.Port)
}

// Meaning gives the Consul name that a host stands for: by itself, or through a suffix or an alias in a sink's spec.
// The datacenters are needed to tell web.dc2.corp from primary.db.corp.
func Meaning(host string, spec sinks.IstioSinkSpec, datacenters []string) (consulname.Name, bool) {
	all := []sinks.Hosts{spec.Hosts}
	for _, rule := range spec.Services {
		all = append(all, rule.Hosts)
	}
	var domains, suffixes, aliases []string
	for _, hosts := range all {
		suffix := strings.Trim(fold(hosts.Suffix), ".")
		if domain, ok := consulname.DomainOf(suffix); ok {
			domains = append(domains, domain)
		} else if suffix != "" {
			suffixes = append(suffixes, suffix)
		}
		aliases = append(aliases, hosts.Aliases...)
	}
	if name, ok := consulname.Parse(host, domains...); ok && (name.Kind == consulname.Service || name.Kind == consulname.Query) {
		return name, true
	}
	for _, alias := range aliases {
		if name, ok := underAlias(host, strings.Trim(fold(alias), ".")); ok {
			return name, true
		}
	}
	for _, suffix := range suffixes {
		if rest, ok := strings.CutSuffix(host, "."+suffix); ok {
			return underSuffix(strings.Split(rest, "."), datacenters), true
		}
	}
	return consulname.Name{}, false
}

var placeholders = strings.NewReplacer(`\{name\}`, `(?P<name>[^.]+)`, `\{dc\}`, `(?P<dc>[^.]+)`)

func underAlias(host, alias string) (consulname.Name, bool) {
	pattern, err := regexp.Compile("^" + placeholders.Replace(regexp.QuoteMeta(alias)) + "$")
	if err != nil || !strings.Contains(alias, "{name}") || !pattern.MatchString(host) {
		return consulname.Name{}, false
	}
	return consulname.Name{Kind: consulname.Service, Name: pattern.ReplaceAllString(host, "$name"), Datacenter: pattern.ReplaceAllString(host, "$dc")}, true
}

// underSuffix reads [<tag>.]<service>[.<datacenter>] and <query>.query[.<datacenter>].
func underSuffix(labels, datacenters []string) consulname.Name {
	name := consulname.Name{Kind: consulname.Service}
	if last := len(labels) - 1; last > 0 && slices.Contains(datacenters, labels[last]) {
		name.Datacenter = labels[last]
		labels = labels[:last]
	}
	last := len(labels) - 1
	if rest := strings.Join(labels[:last], "."); rest != "" && labels[last] == string(consulname.Query) {
		name.Kind = consulname.Query
		name.Name = rest
	} else {
		name.Name = labels[last]
		name.Tag = rest
	}
	return name
}
