# All events of the ConsulSource named consul in the namespace consul-mesh.
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: by-source
spec:
  broker: default
  filters:
    - exact: {source: /apis/v1/namespaces/consul-mesh/consulsources/consul}
  subscriber:
    ref: {apiVersion: v1, kind: Service, name: audit-log}
