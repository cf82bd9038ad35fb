package translate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/eventingconsul/eventing-consul/internal/problem"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
)

var withoutSeparators = strings.NewReplacer("-", "", "_", "", ".", "")

// Unmatched gives a problem for each name of a rule or a claim that fits none of Consul's services.
func Unmatched(m *Mapping, services []string) (problems []common.Problem) {
	subjects := map[string]string{}
	podServices := m.PodServices()
	for _, rule := range m.spec.Services {
		if !isMatched(rule, services, podServices) {
			subjects[fold(rule.Name)] = "a rule of the IstioSink"
		}
	}
	for service := range m.claims {
		if !slices.Contains(services, service) {
			subjects[service] = "a ServiceClaim"
		}
	}
	bySpelling := sync.OnceValue(func() map[string][]string { return groupBySpelling(services) })
	for _, name := range slices.Sorted(maps.Keys(subjects)) {
		near := services
		if slices.Contains(podServices, name) {
			// A service with pods needs no instance in Consul, so only another spelling of its name shows a mistake.
			near = bySpelling()[withoutSeparators.Replace(name)]
			if len(near) == 0 {
				continue
			}
		}
		message := fmt.Sprintf("%s has the name %q, which matches no service that the sources send%s", subjects[name], name, problem.Nearest(name, near))
		problems = append(problems, problem.New(name, problem.ServiceNotFound, message))
	}
	return problems
}

// groupBySpelling puts together the names that differ only in their separators.
func groupBySpelling(services []string) map[string][]string {
	groups := map[string][]string{}
	for _, service := range services {
		key := withoutSeparators.Replace(service)
		groups[key] = append(groups[key], service)
	}
	return groups
}

// isMatched counts a service that has only pods for a glob. One that is named outright is judged by its spelling.
func isMatched(rule sinks.ServiceRule, services, podServices []string) bool {
	name := fold(rule.Name)
	if !strings.ContainsAny(name, "*?") {
		return name == "" || slices.Contains(services, name)
	}
	return slices.ContainsFunc(services, rule.Covers) || slices.ContainsFunc(podServices, rule.Covers)
}
