package catalog

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	client "github.com/eventingconsul/eventing-consul/internal/consul"
	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
)

func TestSelection(t *testing.T) {
	r := newRig(t, consul.Options{})
	chosen, other := instance("Web", 1, "Mesh", "v1"), instance("web", 2, "v1")
	chosen.Meta = map[string]string{"env": "prod"}
	r.register(chosen, other, instance("web-admin", 3), instance("db", 4, "mesh"))

	stop := r.follow(sources.ServiceWatch{Include: []common.Glob{"WEB*", "d?"}, Exclude: []common.Glob{"*-admin"}})
	r.waitNames("db", "web")
	r.waitService("web", passing(chosen), passing(other))
	r.must(differs("the listing", []string{"db", "web"}, r.nextListing()))
	stop()

	for _, selection := range []sources.ServiceWatch{{Tags: []string{" mesh", "V1"}}, {Filter: " Service.Meta.env == \"prod\"\n"}} {
		stop = r.follow(selection)
		r.waitService("web", passing(chosen))
		r.eventually(func() error { return differs("the listing", []string{"web"}, r.nextListing()) })

		plain := chosen
		plain.Tags, plain.Meta = nil, nil
		r.register(plain)
		r.waitNames()
		r.register(chosen)
		r.waitService("web", passing(chosen))
		r.waitDoubt("")
		stop()
	}

	for _, filter := range []string{"Service.Meta.env ==", `Service.Nothing == "x"`} {
		stop = r.follow(sources.ServiceWatch{Filter: filter})
		r.waitDoubt(client.ReasonInvalidFilter)
		r.must(differs("the listing under a bad filter", []string{"consul", "db", "web", "web-admin"}, r.nextListing()))
		stop()
	}
}

func TestOddNamesCostOnlyThemselves(t *testing.T) {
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
		r.eventually(func() error {
			if status := r.pipeline.Watcher.Status(); len(status.Problems) != want || status.Doubt != nil {
				return fmt.Errorf("the doubt is %v and the problems are %q, want no doubt and %d problems", status.Doubt, status.Problems, want) //nolint:errorlint // It may be nil.
			}
			return nil
		})
	}
	waitProblems(len(unreadable))
	r.waitNames(names...)

	r.must(r.Deregister(t.Context(), all...))
	r.waitNames()
	waitProblems(0)
	r.must(differs("the listing", []string{"consul"}, r.nextListing()))
}
