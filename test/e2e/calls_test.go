package e2e

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/proxyless"
	"github.com/eventingconsul/eventing-consul/test/internal/slow"
)

const greeter = "greeter"

func TestCallsFollowConsul(t *testing.T) {
	t.Parallel()
	for _, form := range endpointForms {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			f := start(t, setup{sink: fmt.Sprintf("spec: {endpoints: %s}", form)})
			one := f.addGreeter(1)
			caller := f.startCaller(one)

			t.Log("Calls spread over new instances.")
			two, three := f.addGreeter(2), f.addGreeter(3)
			f.waitCalls(caller, one, two, three)

			t.Log("They leave an instance that fails its check, and come back when it passes.")
			two.FailCheck()
			f.waitCalls(caller, one, three)
			two.PassCheck()
			f.waitCalls(caller, one, two, three)

			t.Log("None fails in a graceful scale-in.")
			f.scaleIn(caller, one, two, three)
			f.scaleIn(caller, two, three)
		})
	}
}

func TestCallsSurviveRestarts(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	for _, form := range endpointForms {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			f := start(t, setup{sink: fmt.Sprintf("spec: {endpoints: %s}", form)})
			one, two, three := f.addGreeter(1), f.addGreeter(2), f.addGreeter(3)
			caller := f.startCaller(one, two, three)

			// After each restart the calls first stay as they are, with no news from Consul, and then move.
			for _, owner := range []kube.Ref{f.Sink(), f.Source()} {
				t.Logf("The pod of %s is replaced.", owner)
				f.delete(f.ref("pod", f.readyPod(owner).Name))
				f.waitRenewal(owner, time.Now())
				f.waitCalls(caller, one, two, three)
				three.FailCheck()
				f.waitCalls(caller, one, two)

				t.Logf("The process of %s crashes.", owner)
				f.crashPod(owner)
				f.waitCalls(caller, one, two)
				three.PassCheck()
				f.waitCalls(caller, one, two, three)
			}
		})
	}
}

// The other tests rely on a caller that notices when its host has no endpoints.
func TestCallsFailWhileNoInstanceIsHealthy(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := start(t, setup{})
	only := f.addGreeter(1)
	caller := f.startCaller(only)

	only.FailCheck()
	f.eventually(func(context.Context) error {
		if err := caller.Calls().Err(); status.Code(err) != codes.Unavailable {
			return errors.Join(errors.New("no call has failed as Unavailable"), err)
		}
		return nil
	})
	only.PassCheck()
	_, err := caller.WaitSpread(f.ctx(), only)
	f.must(err)
}

func TestCallsSurviveAChangeOfEndpointForm(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	f := start(t, setup{source: quickResync})
	one, two := f.addGreeter(1), f.addGreeter(2)
	caller := f.startCaller(one, two)

	f.patch(f.Sink(), "spec: {endpoints: Inline}")
	f.waitObjectCount("workloadentry", 0)
	two.FailCheck()
	f.waitCalls(caller, one)

	f.patch(f.Sink(), "spec: {endpoints: WorkloadEntries}")
	f.waitObjectCount("workloadentry", 1)
	two.PassCheck()
	f.waitCalls(caller, one, two)
}

// addGreeter starts a gRPC server, and registers it in Consul with a check.
func (f *fixture) addGreeter(n int) *proxyless.Server {
	f.t.Helper()
	server, err := proxyless.Serve(greeter, fmt.Sprint(greeter, "-", n))
	f.must(err)
	f.t.Cleanup(server.Stop)
	f.must(server.Register(f.ctx(), f.Consul))
	return server
}

// startCaller starts to call these servers once they are in the mesh.
func (f *fixture) startCaller(servers ...*proxyless.Server) *proxyless.Caller {
	f.t.Helper()
	var endpoints []string
	for _, server := range servers {
		endpoints = append(endpoints, server.Endpoint())
	}
	f.waitHost(f.host(greeter), endpoints...)
	caller, err := proxyless.StartCaller(f.istiod.XDSAddress, f.Namespace, f.host(greeter))
	f.must(err)
	f.t.Cleanup(caller.Stop)
	f.waitCalls(caller, servers...)
	return caller
}

// waitCalls waits until exactly these servers share the calls. It fails the test if any call has ever failed.
func (f *fixture) waitCalls(caller *proxyless.Caller, servers ...*proxyless.Server) {
	f.t.Helper()
	_, err := caller.WaitSpread(f.ctx(), servers...)
	f.must(errors.Join(err, caller.Calls().Err()))
}

// scaleIn deregisters a server, and stops it once the calls have left it.
func (f *fixture) scaleIn(caller *proxyless.Caller, leaving *proxyless.Server, staying ...*proxyless.Server) {
	f.t.Helper()
	f.must(leaving.Deregister(f.ctx(), f.Consul))
	f.waitCalls(caller, staying...)
	leaving.Stop()
	f.waitCalls(caller, staying...)
}
