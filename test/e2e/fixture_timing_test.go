package e2e

import (
	"fmt"
	"time"
)

// changeFlows registers the only instance of a new service, and logs how long after since it is routed.
func (f *fixture) changeFlows(what string, since time.Time) {
	f.t.Helper()
	probe := instance(fmt.Sprint("probe-", time.Now().UnixNano()), 200)
	f.register(probe)
	f.waitEndpoints(probe.Service, probe)
	f.logTime(what, since)
}

func (f *fixture) logTime(what string, since time.Time) {
	f.t.Helper()
	f.t.Logf("time: %s: %s", what, time.Since(since).Round(10*time.Millisecond))
}
