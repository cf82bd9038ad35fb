package adapter

import (
	"strings"
	"testing"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

func TestQueriesNeedLocalServices(t *testing.T) {
	for want, watches := range map[string]sources.Watches{
		"a peer exports no prepared queries": {Consul: sources.Consul{Peer: "east"}},
		"queries are sent as services":       {Services: sources.ServiceWatch{Enabled: new(false)}},
	} {
		watches.Queries = &sources.QueryWatch{}
		if _, err := New(Config{Watches: watches}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
