package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

func TestStatusIsNotGreenAboutAFault(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: quickResync, sink: "spec: {services: [{name: pg_main, port: 5432}]}"})
	shop := f.addTeam("shop")
	db := instance("pg-main", 1)
	f.register(db)
	f.waitEndpoints("pg-main", db)

	t.Log("A rule and a claim with a typing mistake")
	f.waitCondition(f.Sink(), kube.Condition{Type: "Ready", Status: "True", Reason: "ServiceNotFound", Message: `the nearest is "pg-main"`})
	f.waitRow(f.Sink(), "1", "ServiceNotFound")
	f.patch(f.Sink(), fmt.Sprintf(`spec: {services: null, delegations: [{namespace: %s, services: [pg-main, "pg-m*"]}]}`, shop.Namespace))
	for name, want := range map[string]string{"pg-mian": "ServiceNotFound", "pg_main": "NotDelegated"} {
		claim := shop.ref("serviceclaim", strings.ToLower(want))
		shop.apply(fmt.Sprintf(`{apiVersion: sinks.knative.dev/v1alpha1, kind: ServiceClaim, metadata: {name: %s}, spec: {sink: {name: istio, namespace: %s}, service: %s}}`,
			claim.Name, f.Namespace, name))
		shop.waitNotReady(claim, want, `the nearest is "pg-main"`)
		f.waitPluginSays("status", 1, `^- ServiceClaim \S+: `+want+`: .*\n  Next: `)
		shop.delete(claim)
	}

	t.Log("A policy that refuses one service's entries")
	lift := f.denyWritesWhere(`object != null && object.metadata.name.matches('^(trial|frozen)')`, "not that one")
	f.register(instance("frozen", 2))
	f.waitRow(f.Sink(), "True", "WriteRefused")
	f.must(f.pluginSays("status", 1, `WriteRefused for frozen: .*not that one`))
	lift()
	f.waitPluginSays("status", 0, `^VMs +2 +frozen, pg-main$`)

	t.Log("A source that doesn't exist")
	f.patch(f.Sink(), "spec: {sources: [{name: consul}, {name: absent}]}")
	f.waitRow(f.Sink(), "True", "SourceNotFound")
	f.must(f.pluginSays("status", 1, `SourceNotFound: .*absent`))
	f.delete(f.Source())
	f.waitNotReady(f.Sink(), "SourceNotFound", "consul")
	f.waitEndpoints("pg-main", db)
	f.applyBridge()
	f.waitReady(f.Sink())
}
