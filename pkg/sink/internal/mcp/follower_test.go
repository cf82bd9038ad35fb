package mcp

import (
	"crypto/tls"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	discovery "github.com/envoyproxy/go-control-plane/envoy/service/discovery/v3"

	"github.com/eventingconsul/eventing-consul/internal/broadcast"
)

// reportsKept is a stream to a leader that keeps the last report.
type reportsKept struct {
	leaderStream
	last atomic.Pointer[[]string]
}

func (r *reportsKept) Send(request *discovery.DiscoveryRequest) error {
	if kind(request.TypeUrl) == peerReport {
		r.last.Store(&request.ResourceNames)
	}
	return nil
}

func TestAFollowerReportsEachChangeOfItsIstiodsAtOnce(t *testing.T) {
	withServer(t, plain, func(t *testing.T, r *rig) {
		leader := &reportsKept{}
		go (&Follower{Server: r.Server}).send(t.Context(), leader, nil)
		wantReport := func(want ...string) {
			t.Helper()
			synctest.Wait()
			if got := leader.last.Load(); got == nil || !slices.Equal(*got, want) {
				t.Fatalf("the last report is %v, want %q", got, want)
			}
		}
		d := r.connect("istiod")
		wantReport("Waiting//istiod")
		r.output.MarkComplete()
		r.take(d, "[0 0 0]")
		wantReport("Synced//istiod")
		time.Sleep(time.Minute)
		r.add("a")
		time.Sleep(behindAfter - time.Millisecond)
		wantReport("Synced//istiod")
		time.Sleep(time.Millisecond)
		wantReport("Behind//istiod")
		r.take(d, "[1]")
		wantReport("Synced//istiod")
		if err := d.stream.CloseSend(); err != nil {
			t.Fatal(err)
		}
		wantReport()
	})
}

func TestAFollowerTurnsToANewLeaderAtOnce(t *testing.T) {
	withServer(t, plain, func(t *testing.T, r *rig) {
		var elected, called atomic.Bool
		var changed broadcast.Signal
		follower := &Follower{
			Server: r.Server,
			Leader: func() string {
				if elected.Load() {
					return "leader"
				}
				return ""
			},
			LeaderChanged: changed.Next,
			TLS: func() (*tls.Config, error) {
				called.Store(true)
				return nil, errors.New("no certificate")
			},
		}
		go follower.Run(t.Context())
		synctest.Wait()
		elected.Store(true)
		changed.Notify()
		synctest.Wait()
		if !called.Load() {
			t.Error("the follower waits for its next retry")
		}
	})
}
