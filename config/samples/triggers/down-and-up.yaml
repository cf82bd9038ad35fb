# One event when a service is left with no instance to serve, and one when it has one again. The attribute health tells which.
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: down-and-up
spec:
  broker: default
  filters:
    - any:
        - all: [{exact: {previoushealth: passing}}, {exact: {health: critical}}]
        - all: [{exact: {previoushealth: warning}}, {exact: {health: critical}}]
        - exact: {previoushealth: critical}
  subscriber:
    ref: {apiVersion: v1, kind: Service, name: on-call}
