# The smallest useful install. Keep nothing else in its namespace: whoever may edit that can route the mesh.
apiVersion: v1
kind: Namespace
metadata:
  name: consul-mesh
---
apiVersion: eventing.knative.dev/v1
kind: Broker
metadata:
  name: default
  namespace: consul-mesh
---
apiVersion: sources.knative.dev/v1alpha1
kind: ConsulSource
metadata:
  name: consul
  namespace: consul-mesh
spec:
  consul:
    address: https://consul.example:8501
  sink:
    ref: {apiVersion: eventing.knative.dev/v1, kind: Broker, name: default}
---
apiVersion: sinks.knative.dev/v1alpha1
kind: IstioSink
metadata:
  name: istio
  namespace: consul-mesh
spec:
  sources:
    - name: consul
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: consul-to-istio
  namespace: consul-mesh
spec:
  broker: default
  filters:
    - prefix: {type: dev.knative.consul.}
  subscriber:
    ref: {apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, name: istio}
  # The source repeats itself anyway. The Broker's usual ten retries would keep new events from a sink that has recovered.
  delivery: {retry: 3, backoffPolicy: exponential, backoffDelay: PT0.2S}
