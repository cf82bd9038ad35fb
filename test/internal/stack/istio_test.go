package stack_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const entries = `
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: {name: web}
spec:
  hosts: [web.test]
  ports: [{name: http, number: 80, protocol: HTTP}]
  resolution: STATIC
  workloadSelector: {labels: {app: web}}
---
apiVersion: networking.istio.io/v1
kind: WorkloadEntry
metadata: {name: web}
spec: {address: 192.0.2.1, ports: {http: 8080}, labels: {app: web}, weight: 3, locality: dc1/a}
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata: {name: db}
spec:
  hosts: [db.test]
  addresses: [241.0.0.1]
  ports: [{name: tcp, number: 5432, protocol: TCP}]
  resolution: DNS
  endpoints: [{address: db.invalid}]
`

func TestSidecarSeesEntries(t *testing.T) {
	t.Parallel()
	ctx, namespace := begin(t)
	sidecar, err := platform.Sidecar(ctx, xds.Options{Listeners: true})
	must(t, err)
	defer sidecar.Close()

	must(t, platform.ApplyYAML(ctx, namespace, entries))
	for _, condition := range []xds.Condition{
		xds.HasEndpoints("web.test", "192.0.2.1:8080"),
		xds.HasEndpoints("db.test", "db.invalid:5432"),
		func(v *xds.View) bool { return v.Routes["80"] != nil },
		func(v *xds.View) bool { return slices.Equal(v.ListenersOn(5432), []string{"241.0.0.1"}) },
	} {
		_, err := sidecar.WaitUntil(ctx, condition)
		must(t, err)
	}
	want := xds.Endpoint{Address: "192.0.2.1:8080", Weight: 3, Locality: "dc1/a", Telemetry: "web;" + namespace + ";web;;Kubernetes"}
	if got := sidecar.View().Endpoints("web.test", 80, "")[0]; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}

	emptied := sidecar.Expect(xds.HasEndpoints("web.test"))
	must(t, platform.Delete(ctx, kube.Ref{Kind: "workloadentry", Namespace: namespace, Name: "web"}))
	_, err = emptied.Wait(ctx)
	must(t, err)
}

func TestIstiodValidates(t *testing.T) {
	t.Parallel()
	objects, err := kube.Parse(entries)
	must(t, err)
	must(t, platform.Istiod.Validate(t.Context(), objects[0]))
	must(t, kube.Merge(objects[0], `spec: {hosts: ["not a host"]}`))
	if err := platform.Istiod.Validate(t.Context(), objects[0]); !errors.Is(err, istiod.ErrInvalid) {
		t.Errorf("a bad host gives %v", err)
	}
}
