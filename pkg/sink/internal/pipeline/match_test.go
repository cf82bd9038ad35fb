package pipeline

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func (f *fixture) expectHosts(want ...string) {
	f.t.Helper()
	f.settleFully()
	if got := slices.Sorted(maps.Keys(f.hostsInCluster())); !slices.Equal(got, want) {
		f.t.Errorf("the hosts are %q, want %q", got, want)
	}
}

func TestRulesMatchByTagAndMeta(t *testing.T) {
	for _, test := range []struct {
		rule, instances string
		applies         bool
	}{
		{"match: {tags: [mesh]}", "tags: [Mesh]", true},
		{"match: {tags: [' MESH ']}", "tags: [other] | tags: [mesh], health: critical", true},
		{"match: {tags: ['team-*']}", "tags: [team-blue]", true},
		{"match: {tags: [a, b]}", "tags: [a] | tags: [b]", false},
		{"match: {meta: {Owner: blue}}", "meta: {owner: BLUE}", true},
		{"match: {meta: {owner: blue}}", "tags: [owner=blue]", true},
		{"match: {meta: {owner: '*'}}", "meta: {other: blue}", false},
		{"match: {tags: [a], meta: {owner: blue}}", "tags: [a], meta: {owner: green}", false},
		{"name: 'w*', match: {tags: [a]}", "tags: [a]", true},
		{"name: db, match: {tags: [a]}", "tags: [a]", false},
	} {
		f := startWith(t, "services: [{"+test.rule+", hosts: {suffix: matched}}]")
		f.register("east", "web", strings.Split(test.instances, "|")...)
		f.settle()
		if applies := f.hostsInCluster()["mesh web.matched"] != nil; applies != test.applies || len(f.hostsInCluster()) != 1 {
			t.Errorf("{%s} applies to {%s}: %t, want %t", test.rule, test.instances, applies, test.applies)
		}
	}
}

func TestAMatchOutlastsItsInstancesAndARestart(t *testing.T) {
	// No label shows the tag, so only the host's record of the match can tell.
	const optIn = "exclude: true, labels: {tags: []}, services: [{match: {tags: [mesh]}, exclude: false}]"
	f := startWith(t, optIn)
	f.register("east", "web", "tags: [mesh]")
	f.register("east", "db", "")
	f.expectHosts("mesh web.service.consul")
	if f.config.mapping.Excludes("web") {
		t.Error("a service that a tag can let in counts as excluded, so MCP wouldn't wait for it")
	}
	f.start(f.sinkWith(optIn))
	f.expectHosts("mesh web.service.consul")
	f.register("east", "web")
	f.expectHosts("mesh web.service.consul")
	f.register("east", "web", "")
	f.expectHosts()
}
