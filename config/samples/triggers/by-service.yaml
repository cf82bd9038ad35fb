# The state of the service named web, at each change and each repeat. Subjects of services are lower case.
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: by-service
spec:
  broker: default
  filters:
    - prefix: {type: dev.knative.consul.service.}
    - exact: {subject: web}
  subscriber:
    ref: {apiVersion: v1, kind: Service, name: load-balancer}
