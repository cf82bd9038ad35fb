package logonce

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestARecurringFaultBeginsAgainOnlyAfterACalm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var faults Recurring[string]
		for i, step := range []struct {
			after time.Duration
			fault string
			isNew bool
		}{
			{0, "a", true},
			{0, "b", true},
			{calm, "a", false},
			{calm, "a", false},
			{calm + time.Second, "a", true},
		} {
			time.Sleep(step.after)
			if faults.Begin(step.fault) != step.isNew {
				t.Errorf("step %d: want Begin to give %t", i, step.isNew)
			}
		}
	})
}
