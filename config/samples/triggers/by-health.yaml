# Each change that leaves a service with no instance to serve. Without the second filter, repeats would page too.
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: by-health
spec:
  broker: default
  filters:
    - exact: {health: critical}
    - any:
        - exact: {type: dev.knative.consul.service.registered}
        - exact: {type: dev.knative.consul.service.updated}
  subscriber:
    ref: {apiVersion: v1, kind: Service, name: pager}
