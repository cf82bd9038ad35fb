package translate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const propertySeeds = 1000

// randomCatalog gives a few machines' instances, with ports, tags, protocols and health in every mixture.
func randomCatalog(random *rand.Rand) (instances []events.Instance) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for n := range 1 + random.IntN(7) {
		machine := 1 + random.IntN(3)
		instance := events.Instance{
			ID: fmt.Sprint(n), Node: events.Node{Name: fmt.Sprint("n", machine)}, Address: fmt.Sprint("10.0.0.", machine),
			Port:    []int{8080, 8080, 8081, 9000, 21000 + n}[random.IntN(5)],
			Tags:    strings.Fields(pick("", "a", "b")),
			Meta:    map[string]string{"secure": pick("", "", "", "false", "true")},
			Health:  events.Health(pick("passing", "passing", "warning", "critical")),
			Weights: events.Weights{Passing: 1, Warning: random.IntN(2)},
		}
		if !slices.ContainsFunc(instances, func(other events.Instance) bool { return endpointOf(other) == endpointOf(instance) }) {
			instances = append(instances, instance)
		}
	}
	return instances
}

func endpointOf(instance events.Instance) string {
	return fmt.Sprint(instance.Address, ":", instance.Port)
}

func isAnswered(instance events.Instance) bool { return instance.Health != events.Critical }

// registerInTurn has the instances arrive one at a time, in a random order.
func registerInTurn(t *testing.T, random *rand.Rand, instances []events.Instance) (got outcome) {
	t.Helper()
	view := viewOf(t, 1)
	for _, at := range random.Perm(len(instances)) {
		view.Instances = append(view.Instances, instances[at])
		slices.SortFunc(view.Instances, events.CompareInstances)
		got = run(t, `hosts: {tags: [a]}`, "web", got, view)
	}
	return got
}

// dial gives the protocol and the endpoints of a host's port, or nothing where there is no such port.
func (o outcome) dial(host string, port int) list {
	for _, line := range o.sortedRoutes() {
		if rest, isIt := strings.CutPrefix(line, fmt.Sprint(host, ":", port, " ")); isIt {
			return strings.Fields(rest)
		}
	}
	return nil
}

func forRandomCatalogs(t *testing.T, check func(*rand.Rand, []events.Instance) error) {
	for seed := range uint64(propertySeeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		instances := randomCatalog(random)
		if err := check(random, instances); err != nil {
			var lines list
			for _, i := range instances {
				lines = append(lines, fmt.Sprint(endpointOf(i), i.Tags, i.Meta, i.Health, i.Weights))
			}
			t.Fatalf("seed %d: %v\n%s", seed, err, strings.Join(lines, "\n"))
		}
	}
}

// Only which ports were handed out may depend on the order: a host's first, and those of instances that have been
// healthy beside no others.
func TestTheOrderOfRegistrationDoesNotMatter(t *testing.T) {
	forRandomCatalogs(t, func(random *rand.Rand, instances []events.Instance) error {
		one := registerInTurn(t, random, instances)
		other := registerInTurn(t, random, instances)
		for _, i := range instances {
			hosts := list{"web"}
			if slices.Contains(i.Tags, "a") {
				hosts = append(hosts, "a.web")
			}
			for _, host := range hosts {
				if got := one.dial(host, i.Port); isAnswered(i) && i.Port < 20000 && (got == nil || !slices.Equal(got, other.dial(host, i.Port))) {
					return fmt.Errorf("%s:%d is %q or %q", host, i.Port, got, other.dial(host, i.Port))
				}
			}
		}
		return nil
	})
}

func TestNoPortReachesAnUnhealthyInstanceWhileAMachineIsWhollyHealthy(t *testing.T) {
	forRandomCatalogs(t, func(random *rand.Rand, instances []events.Instance) error {
		isWhole := func(i events.Instance) bool {
			return i.Port < 20000 && !slices.ContainsFunc(instances, func(other events.Instance) bool { return other.Address == i.Address && other.Health != events.Passing })
		}
		if !slices.ContainsFunc(instances, isWhole) {
			return nil
		}
		for _, line := range registerInTurn(t, random, instances).routes() {
			for _, i := range instances {
				if !isAnswered(i) && strings.HasPrefix(line, "web:") && slices.Contains(strings.Fields(line), endpointOf(i)) {
					return fmt.Errorf("%s reaches the unhealthy %s", line, endpointOf(i))
				}
			}
		}
		return nil
	})
}

// A call works through Consul's DNS if each address that it gives has a healthy instance on the port.
func TestAFixedPortThatWorksThroughDNSReachesOnlyItself(t *testing.T) {
	working := 0
	forRandomCatalogs(t, func(random *rand.Rand, instances []events.Instance) error {
		got := registerInTurn(t, random, instances)
		for host, tag := range map[string]string{"web": "", "a.web": "a"} {
			addresses := sets.New[string]()
			serving := sets.New[string]()
			for _, i := range instances {
				if isAnswered(i) && (tag == "" || slices.Contains(i.Tags, tag)) {
					addresses.Insert(i.Address)
					serving.Insert(endpointOf(i))
				}
			}
			for _, port := range []int{8080, 8081, 9000} {
				wanted := sets.New[string]()
				for address := range addresses {
					wanted.Insert(fmt.Sprint(address, ":", port))
				}
				if wanted.Len() == 0 || !serving.IsSuperset(wanted) {
					continue
				}
				working++
				if route := got.dial(host, port); len(route) < 2 || !wanted.HasAll(route[1:]...) {
					return fmt.Errorf("%s:%d is %q, want some of %v", host, port, route, sets.List(wanted))
				}
			}
		}
		return nil
	})
	if working < propertySeeds/2 {
		t.Errorf("only %d calls worked through DNS", working)
	}
}
