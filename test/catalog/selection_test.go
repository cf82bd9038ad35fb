package catalog

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func TestSelection(t *testing.T) {
	t.Parallel()
	r := newRig(t, consul.Options{})
	chosen, other := instance("Web", 1, "Mesh", "v1"), instance("web", 2, "v1")
	chosen.Meta = map[string]string{"env": "prod"}
	r.register(chosen, other, instance("web-admin", 3), instance("db", 4, "mesh"))

	r.follow(sources.ServiceWatch{Include: []common.Glob{"WEB*", "d?"}, Exclude: []common.Glob{"*-admin"}})
	r.waitNames("db", "web")
	r.waitService("web", passing(chosen), passing(other))
	r.Must(differs("the listing", []string{"db", "web"}, r.nextListing()))
	r.StopAdapter()

	for _, selection := range []sources.ServiceWatch{{Tags: []string{" mesh", "V1"}}, {Filter: " Service.Meta.env == \"prod\"\n"}} {
		r.follow(selection)
		r.waitService("web", passing(chosen))
		r.Eventually(func() error { return differs("the listing", []string{"web"}, r.nextListing()) })

		plain := chosen
		plain.Tags, plain.Meta = nil, nil
		r.register(plain)
		r.waitNames()
		r.register(chosen)
		r.waitService("web", passing(chosen))
		r.WaitNoDoubt()
		r.StopAdapter()
	}

	for _, filter := range []string{"Service.Meta.env ==", `Service.Nothing == "x"`} {
		r.follow(sources.ServiceWatch{Filter: filter})
		r.waitDoubtReason("InvalidFilter")
		r.Must(differs("the listing under a bad filter", []string{"consul", "db", "web", "web-admin"}, r.nextListing()))
		r.StopAdapter()
	}
}

func TestOddNamesCostOnlyThemselves(t *testing.T) {
	t.Parallel()
	r := newRig(t, consul.Options{})
	readable := []string{"a/b", "MixedCase", "two words", " padded ", "größe-服务", "İstanbul", "what?dc=x", "100%", "a%2Fb", "a#b", "a+b", "slash/"}
	unreadable := []string{"a//b", "x/../a/b", ".", "/lead", "line\nbreak", "tab\tbed", strings.Repeat("x", events.MaxNameBytes+1)}
	var all []consul.Instance
	for n, name := range slices.Concat(readable, unreadable) {
		all = append(all, instance(name, n+1))
		all[n].ID = fmt.Sprint(n)
	}
	r.register(all...)
	r.follow(sources.ServiceWatch{})

	var names []string
	for _, i := range all[:len(readable)] {
		names = append(names, strings.ToLower(i.Service))
		r.waitService(strings.ToLower(i.Service), passing(i))
	}
	waitProblems := func(want int) {
		t.Helper()
		r.WaitStatus(fmt.Sprintf("no doubt and %d problems", want), func(s adapter.Status) bool { return s.Err == nil && len(s.Problems) == want })
	}
	waitProblems(len(unreadable))
	r.waitNames(names...)

	r.Must(r.Deregister(t.Context(), all...))
	r.waitNames()
	waitProblems(0)
	r.Must(differs("the listing", []string{"consul"}, r.nextListing()))
}
