# Each write of a watched key. The source needs spec.keys.
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: by-type
spec:
  broker: default
  filters:
    - exact: {type: dev.knative.consul.key.put}
  subscriber:
    ref: {apiVersion: v1, kind: Service, name: reloader}
