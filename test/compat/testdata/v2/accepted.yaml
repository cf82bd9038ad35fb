apiVersion: sources.knative.dev/v1alpha1
kind: ConsulSource
metadata: {name: several-addresses}
spec:
  consul:
    addresses: [" HTTPS://consul-1.example:8501 ", "consul-2.example"]
    login: {authMethod: kubernetes, audience: consul, namespace: team}
    maxWait: 25s
    maxWatches: 100
  queries: {names: ["geo-*"]}
  sink: {uri: "http://sink.example"}
---
apiVersion: sources.knative.dev/v1alpha1
kind: ConsulSource
metadata: {name: peer}
spec:
  consul: {address: consul.example, addresses: [consul-2.example], peer: east}
  sink: {uri: "http://sink.example"}
---
apiVersion: sinks.knative.dev/v1alpha1
kind: IstioSink
metadata: {name: most-fields}
spec:
  sources: [{name: consul}]
  paused: true
  endpoints: Auto
  delegations: [{namespace: shop, services: ["shop-*"]}]
  entryMetadata: {labels: {istio.io/use-waypoint: waypoint}, annotations: {example.com/owner: mesh}}
  extraPorts: [{port: 9100}, {port: 9090, protocol: GRPC}]
  hosts: {datacenters: true}
  services:
    - {match: {tags: [mesh], meta: {env: "prod*"}}, extraPorts: [{port: 65535}], hosts: {datacenters: false}}
    - {name: web, match: {tags: [blue]}, entryMetadata: {labels: {team: blue}}}
---
apiVersion: sinks.knative.dev/v1alpha1
kind: IstioSink
metadata: {name: to-mcp}
spec:
  sources: [{name: consul}]
  output: MCP
  retiredOutput: Kubernetes
  mcp: {tls: Strict, fullBodies: true}
---
apiVersion: sinks.knative.dev/v1alpha1
kind: IstioSink
metadata: {name: from-mcp}
spec:
  sources: [{name: consul}]
  output: Kubernetes
  retiredOutput: MCP
  mcp: {tls: Permissive}
---
apiVersion: sinks.knative.dev/v1alpha1
kind: ServiceClaim
metadata: {name: least}
spec:
  sink: {name: istio}
  service: web
---
apiVersion: sinks.knative.dev/v1alpha1
kind: ServiceClaim
metadata: {name: most-fields}
spec:
  sink: {name: istio, namespace: consul-mesh}
  service: " Shop"
  port: 80
  protocol: http
  ports: [{name: admin}, {name: grpc, port: 9090, protocol: GRPC}]
  extraPorts: [{port: 9100, protocol: TCP}]
  podSelector: {app.kubernetes.io/name: shop}
  podPort: 8080
  exportTo: [., other]
  serviceAccount: shop
  subjectAltNames: ["spiffe://cluster.local/ns/shop/sa/shop"]
  health: {routeWarning: false, keepAllWhenAllFail: true}
  labels: {tags: [], meta: ["app*"]}
  entryMetadata: {labels: {team: shop}, annotations: {example.com/owner: shop}}
