# The first two apply to the controller, and to every adapter and sink, which a change rolls out to.
apiVersion: v1
kind: ConfigMap
metadata:
  name: config-logging
  namespace: eventing-consul
  labels:
    app.kubernetes.io/name: eventing-consul
data:
  loglevel.controller: info
  loglevel.adapter: info
  loglevel.sink: info
  loglevel.registrar: info
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: config-observability
  namespace: eventing-consul
  labels:
    app.kubernetes.io/name: eventing-consul
data:
  metrics-protocol: prometheus
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: config-leader-election
  namespace: eventing-consul
  labels:
    app.kubernetes.io/name: eventing-consul
data:
  lease-duration: 10s
  renew-deadline: 7s
  retry-period: 2s
