package e2e

import (
	"context"
	"fmt"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/recorder"
)

// flakyKind is an addressable kind that no controller runs, so a test can take its address away.
const flakyKind = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: valves.faults.example.com}
spec:
  group: faults.example.com
  scope: Namespaced
  names: {kind: Valve, plural: valves}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: valve-resolver, labels: {duck.knative.dev/addressable: "true"}}
rules: [{apiGroups: [faults.example.com], resources: [valves], verbs: [get, list, watch]}]`

func TestFaultSinkLosesItsAddress(t *testing.T) {
	t.Parallel()
	f := prepare(t, setup{})
	received, url := f.exposeRecorder("display")
	valve, address := f.ref("valve", "valve"), fmt.Sprintf("status: {address: {url: %q}}", url)
	replicas := func() int32 {
		return *readAs[appsv1.Deployment](f, f.ref("deployment", "consulsource-consul")).Spec.Replicas
	}
	f.apply(flakyKind)
	f.apply(`{apiVersion: faults.example.com/v1, kind: Valve, metadata: {name: valve}}`, address)
	f.applySourceAlone("consul", "spec: {sink: {ref: {apiVersion: faults.example.com/v1, kind: Valve, name: valve}}}")
	f.waitReady(f.Source())

	t.Log("With no address for a while, the adapter goes on, and so does its report.")
	lost := time.Now()
	f.patch(valve, "status: {address: null}")
	f.waitConditionIs(f.Source(), "SinkProvided", "False")
	if replicas() != 1 {
		t.Fatal("the adapter was stopped")
	}
	f.waitNotReady(f.Source(), "SinkUnresolved", url)
	f.register(instance("web", 1))
	f.waitEventAt(received, recorder.Is("service.registered", "web"))
	f.waitRow(f.Source(), url, "2", "2") // with Consul's own service
	f.patch(valve, address)
	f.waitReady(f.Source())
	if writes := f.controllerWrites(lost); len(writes) > 0 {
		t.Errorf("the controller wrote %v", writes)
	}

	t.Log("A sink that is gone stops it.")
	f.delete(valve)
	f.waitNotReady(f.Source(), "SinkNotFound", "valve")
	f.eventually(func(context.Context) error {
		if count := replicas(); count != 0 {
			return fmt.Errorf("the adapter has %d replicas", count)
		}
		return nil
	})
}
