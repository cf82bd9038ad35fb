package e2e

import (
	"reflect"
	"runtime"
	"strings"
	"testing"
)

// alikeOverMCP are the tests that must hold for both outputs. The other fault tests are about writing to the API server,
// or have no sink.
var alikeOverMCP = []func(*testing.T){
	TestCatalogScenarios, TestRouting, TestMeshAnswersAsConsulDNS, TestDynamicPortsCauseNoFullPush, TestCallsFollowConsul,
	TestFaultBrokerOrTriggerAway, TestFaultOtherSubscriberIsBroken, TestFaultOneServiceIsRefusedOnTheWay, TestFaultFilteredServiceIsOverdue,
	TestFaultConsulOutOfSight, TestFaultSnapshotIsRestored, TestFaultTokenLosesItsRights, TestFaultSecretsRotate,
	TestFaultMassRemovalIsHeld, TestFaultHoldKeepsOnlyItsMassRemoval, TestFaultBadEventsAreRefused,
	TestFaultKilledPodsConverge, TestFaultStandbyTakesOver, TestFaultControlPlaneDown,
	TestTeamMovesFromVMsToPods, TestClaimsComeAndGo, TestPause,
}

func TestOverMCP(t *testing.T) {
	t.Parallel()
	for _, test := range alikeOverMCP {
		_, name, _ := strings.Cut(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name(), ".Test")
		t.Run(name, test)
	}
}
