apiVersion: sources.knative.dev/v1alpha1
kind: ConsulSource
metadata: {name: least}
spec:
  consul: {address: consul.example}
  sink: {uri: "http://sink.example"}
---
apiVersion: sources.knative.dev/v1alpha1
kind: ConsulSource
metadata: {name: most.fields}
spec:
  consul:
    address: " HTTPS://consul.example:8501/path "
    datacenter: DC1
    namespace: team
    partition: east
    token: {name: consul-token, key: token}
    tls: {caCert: {name: consul-ca, key: ca.crt}, clientCertSecret: client, serverName: server.dc1.consul}
    maxConnections: 40
  services: {enabled: true, include: ["Web-*", "db?"], exclude: ["*-canary"], tags: [mesh], filter: 'Service.Meta.env == "prod"'}
  keys: [{prefix: config/, includeValues: true}, {prefix: /}, {key: a/b}]
  nodes: {names: ["vm-*"]}
  checks: {services: [web]}
  events: {names: [deploy]}
  resyncPeriod: 24h
  sink: {ref: {apiVersion: eventing.knative.dev/v1, kind: Broker, name: default}, uri: /path, audience: broker}
  ceOverrides: {extensions: {team: mesh}}
  signingSecret: keys
  pods: {replicas: 2, labels: {team: mesh}, annotations: {a: b}, nodeSelector: {pool: system}, priorityClassName: high}
---
apiVersion: sources.knative.dev/v1alpha1
kind: ConsulSource
metadata: {name: no-services}
spec:
  consul: {address: "[2001:db8::1]:8500"}
  services: {enabled: false}
  nodes: {}
  checks: {}
  events: {}
  resyncPeriod: 1s
  sink: {ref: {apiVersion: v1, kind: Service, name: sink}}
---
apiVersion: sinks.knative.dev/v1alpha1
kind: IstioSink
metadata: {name: least}
spec:
  sources: [{name: consul}]
---
apiVersion: sinks.knative.dev/v1alpha1
kind: IstioSink
metadata: {name: most-fields}
spec:
  sources: [{name: consul}, {name: consul, namespace: other, signingSecret: keys, network: vms}]
  virtualIPRange: 242.0.0.0/16
  removal: {gracePeriod: 1h30m, holdPercent: 100, holdMinServices: 1, holdTimeout: 24h}
  deletionPolicy: Delete
  defaultProtocol: " http "
  includeConnect: true
  includeKubernetes: true
  hosts: {suffix: Mesh.Example, aliases: ["{name}.service.{dc}.consul"], tags: [active], mergeDatacenters: true}
  exportTo: [., other]
  subjectAltNames: ["spiffe://cluster.local/ns/vms/sa/web"]
  serviceAccount: web
  network: vms
  health: {routeWarning: false, keepAllWhenAllFail: true}
  labels: {tags: [], meta: ["app*"]}
  services:
    - {name: "*-management", exclude: true}
    - {name: a, protocol: HTTP, resolution: AUTO, address: service, exportTo: ["*"]}
    - {name: b, protocol: HTTPS, resolution: STATIC, address: node, exportTo: ["~"]}
    - {name: c, protocol: HTTP2, resolution: DNS, address: wan}
    - {name: d, protocol: GRPC, resolution: DNS_ROUND_ROBIN}
    - {name: e, protocol: GRPC-WEB, resolution: NONE}
    - {name: f, protocol: TLS, endpoints: Inline, location: MESH_EXTERNAL}
    - {name: g, protocol: TCP, endpoints: WorkloadEntries, location: MESH_INTERNAL}
    - {name: h, protocol: MONGO, resolution: static, endpoints: inline, location: mesh_external}
    - {name: i, protocol: MYSQL, ports: [{name: admin}, {name: grpc, port: 65535, protocol: GRPC}]}
    - {name: j, protocol: REDIS, splitByTag: [{tag: http}, {tag: rpc, port: 4647, protocol: TCP}]}
    - {name: shop, port: 80, virtualIP: 242.0.0.1, podSelector: {app: shop}, podPort: 8080}
---
apiVersion: sinks.knative.dev/v1alpha1
kind: IstioSink
metadata: {name: retain}
spec:
  sources: [{name: consul}]
  deletionPolicy: Retain
