// Package slow marks the tests that `make test` leaves to `make test-all`.
package slow

import "testing"

// Test skips a test in a short run. It is for tests that wait in real time, repeat others, or test the rig itself.
func Test(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("slow: make test-all runs it")
	}
}
