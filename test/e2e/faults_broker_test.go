package e2e

import (
	"net/http"
	"testing"
	"time"
)

func TestFaultBrokerOrTriggerAway(t *testing.T) {
	t.Parallel()
	f := start(t, setup{source: "spec: {resyncPeriod: 3s}"})
	f.keepRouted(instance("steady", 1))
	// churn changes Consul, and returns the wait for the mesh to follow.
	churn := func(name string, fail func()) (converge func()) {
		leaving, coming := instance(name+"-old", 2), instance(name+"-new", 3)
		f.register(leaving)
		f.waitEndpoints(leaving.Service, leaving)
		fail()
		f.deregister(leaving)
		for n := range 30 {
			f.register(instance("restless", n+1))
			f.deregister(instance("restless", n+1))
		}
		f.register(coming)
		f.waitReason(f.Sink(), "SourceSilent")
		f.waitEndpoints(leaving.Service, leaving)
		return func() {
			back := time.Now()
			f.waitEndpoints(coming.Service, coming)
			f.waitEndpoints(leaving.Service)
			f.logTime(name+" back, to converged with a period of 3s", back)
			f.waitConditionIs(f.Sink(), "SourcesHeard", "True")
		}
	}

	var up func()
	converge := churn("broker", func() {
		var err error
		up, err = f.stack.BrokerDown(f.ctx(), f.Namespace)
		f.must(err)
	})
	f.waitReason(f.Source(), "DeliveryFailing")
	metrics := f.scrape(f.readyPod(f.Source()))
	if waiting := metrics.Sum("eventing_consul_adapter_undelivered"); waiting < 2 || waiting > 4 {
		t.Errorf("%v changes wait, want one for each service that changed", waiting)
	}
	up()
	converge()
	f.waitConditionIs(f.Source(), "Delivering", "True")

	converge = churn("trigger", func() {
		f.delete(f.Trigger())
		f.waitEventAt(f.recordAfterTriggerChange())
	})
	f.applyBridge()
	converge()
}

func TestFaultOtherSubscriberIsBroken(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]func(*testing.T, http.ResponseWriter){
		"fails": func(_ *testing.T, w http.ResponseWriter) { w.WriteHeader(http.StatusInternalServerError) },
		"hangs": func(t *testing.T, _ http.ResponseWriter) { <-t.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t, setup{})
			f.keepRouted(instance("steady", 1))
			f.must(f.stack.Subscribe(f.ctx(), f.Namespace, name, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { answer(t, w) })))
			all := oneEach(name, 40)
			began := time.Now()
			f.register(all...)
			f.waitEachRouted(all)
			f.logTime("40 new services while a subscriber "+name, began)
			f.waitReason(f.Source(), "DeliveryFailing")

			began = time.Now()
			f.deregister(all[0])
			f.waitEndpoints(all[0].Service)
			f.logTime("one removal while a subscriber "+name, began)
			f.waitReady(f.Source(), f.Sink())
		})
	}
}
