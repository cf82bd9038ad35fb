# The smallest useful install. It needs a Broker named default in the same namespace.
apiVersion: sources.knative.dev/v1alpha1
kind: ConsulSource
metadata:
  name: consul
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
spec:
  sources:
    - name: consul
  endpoints: Auto
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: consul-to-istio
spec:
  broker: default
  filters:
    - prefix: {type: dev.knative.consul.}
  subscriber:
    ref: {apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, name: istio}
