package e2e

import (
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// These tests must hold for both outputs. The other fault tests are about writing to the API server, or have no sink.
// Each needs an istiod of its own, so a short run has only the first list.
var alikeOverMCP = []func(*testing.T){TestCatalogScenarios, TestFaultStandbyTakesOver}

var slowAlikeOverMCP = []func(*testing.T){
	TestHostsYieldToWhatTheClusterHas, TestRouting, TestMeshAnswersAsConsulDNS, TestDynamicPortsCauseNoFullPush, TestCallsFollowConsul,
	TestFaultBrokerOrTriggerAway, TestFaultOtherSubscriberIsBroken, TestFaultOneServiceIsRefusedOnTheWay, TestFaultFilteredServiceIsOverdue,
	TestFaultConsulOutOfSight, TestFaultSnapshotIsRestored, TestFaultTokenLosesItsRights, TestFaultSecretsRotate,
	TestFaultMassRemovalIsHeld, TestFaultHoldKeepsOnlyItsMassRemoval, TestFaultBadEventsAreRefused,
	TestFaultKilledPodsConverge, TestFaultControlPlaneDown,
	TestTeamMovesFromVMsToPods, TestClaimsComeAndGo, TestPause,
}

func TestOverMCP(t *testing.T) {
	t.Parallel()
	tests := alikeOverMCP
	if !testing.Short() {
		tests = slices.Concat(tests, slowAlikeOverMCP)
	}
	for _, test := range tests {
		_, name, _ := strings.Cut(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name(), ".Test")
		t.Run(name, test)
	}
}
