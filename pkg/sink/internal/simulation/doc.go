// Package simulation tests the bridge's promises under faults. It has tests only.
//
// The real outbox, wire format and sink pipeline run against models of Consul, the Broker and the API server,
// on a fake clock. The faults meet claims, pauses, handovers and changes of output. A seed decides everything that happens, so a failure can be replayed:
//
//	go test -tags simulation ./pkg/sink/internal/simulation -run TestPromises -seeds 20000
//	go test -tags simulation ./pkg/sink/internal/simulation -run TestPromises -seed 7 -v
package simulation
