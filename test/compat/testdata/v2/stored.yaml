apiVersion: sources.knative.dev/v1alpha1
kind: ConsulSource
metadata:
  name: consul
  namespace: compat-v2
spec:
  consul:
    address: http://127.0.0.1:21590
    maxConnections: 96
  resyncPeriod: 2s
  services:
    enabled: true
  signingSecret: signing
  sink:
    ref:
      apiVersion: eventing.knative.dev/v1
      kind: Broker
      name: default
---
apiVersion: sinks.knative.dev/v1alpha1
kind: IstioSink
metadata:
  annotations:
    consul.knative.dev/release-removals: earlier
  name: istio
  namespace: compat-v2
spec:
  delegations:
  - namespace: compat-v2-team
    services:
    - compat-v2-shop*
  deletionPolicy: Retain
  endpoints: Auto
  removal:
    gracePeriod: 5m
    holdMinServices: 1
    holdPercent: 1
    holdTimeout: 24h
  services:
  - endpoints: Inline
    name: '*-inline'
  - hosts:
      tags:
      - blue
    name: compat-v2-web*
  sources:
  - name: consul
    signingSecret: signing
  virtualIPRange: 241.0.0.0/8
---
apiVersion: sinks.knative.dev/v1alpha1
kind: ServiceClaim
metadata:
  name: compat-v2-shop
  namespace: compat-v2-team
spec:
  podSelector:
    app: shop
  service: compat-v2-shop
  sink:
    name: istio
    namespace: compat-v2
---
apiVersion: sinks.knative.dev/v1alpha1
kind: ServiceClaim
metadata:
  name: compat-v2-shop-inline
  namespace: compat-v2-team
spec:
  service: compat-v2-shop-inline
  sink:
    name: istio
    namespace: compat-v2
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: consul-to-istio
  namespace: compat-v2
spec:
  broker: default
  filters:
  - prefix:
      type: dev.knative.consul.
  subscriber:
    ref:
      apiVersion: sinks.knative.dev/v1alpha1
      kind: IstioSink
      name: istio
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    consul.knative.dev/owner-uid: 147f6a33-2c9a-4920-9dad-1cf93b5edb0e
    consul.knative.dev/report: '{"revision":"8f0713fbb158a5aa","totals":{"services":9,"instances":17},"datacenter":"dc1"}'
    consul.knative.dev/sequence-floor: "01798698460203298324"
  labels:
    app.kubernetes.io/component: adapter
    app.kubernetes.io/name: eventing-consul
    consul.knative.dev/workload: consulsource-consul
  name: consulsource-consul
  namespace: compat-v2
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    consul.knative.dev/checkpoint: '{"sources":{"compat-v2/consul":{"sequence":"1798698449620503179","filter":"585f4e4e64d4e843","origin":{"datacenter":"dc1"},"heldSince":"2026-12-31T06:27:28.387432638Z","hold":{"kept":2,"size":9,"before":11,"last":"1798698448394815374"}}},"release":"earlier"}'
    consul.knative.dev/owner-uid: 440fb36e-617c-491a-95e8-5bd0ec8642cf
    consul.knative.dev/report: '{"revision":"fc3f8ed182f29e09","generation":2,"totals":{"services":10,"instances":12},"sources":[{"name":"compat-v2/consul","state":"Heard","heldRemovals":2,"heldUntil":"2027-01-01T06:27:28Z"}]}'
  labels:
    app.kubernetes.io/component: sink
    app.kubernetes.io/name: eventing-consul
    consul.knative.dev/workload: istiosink-istio
  name: istiosink-istio
  namespace: compat-v2
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-web-inline
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-web-inline
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-web-inline
  name: admin-port-compat-v2-web-inline-service-consul-gv4pmvwnrmzs
  namespace: compat-v2
spec:
  addresses:
  - 241.28.11.239
  endpoints:
  - address: 192.0.2.2
    labels:
      consul.knative.dev/backend: compat-v2-web-inline-s6sofr4gjwpv
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-web-inline-mhr2i7zqwk4d
      consul.knative.dev/source: compat-v2-consul-s4c55gh3gort
      port-admin: "9901"
      port.consul.knative.dev/admin: "true"
      protocol: http
      service.istio.io/canonical-name: compat-v2-web-inline
      tag.consul.knative.dev/blue: "true"
      version: v1
    locality: dc1
    ports:
      admin: 9901
    weight: 1
  hosts:
  - admin.port.compat-v2-web-inline.service.consul
  location: MESH_INTERNAL
  ports:
  - name: admin
    number: 9901
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-web
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-web
    consul.knative.dev/sink: istio
  name: admin-port-compat-v2-web-service-consul-ygtpbhn6d2pb
  namespace: compat-v2
spec:
  addresses:
  - 241.209.24.28
  hosts:
  - admin.port.compat-v2-web.service.consul
  location: MESH_INTERNAL
  ports:
  - name: admin
    number: 9901
    protocol: TCP
  resolution: STATIC
  workloadSelector:
    labels:
      consul.knative.dev/backend: compat-v2-web-42itzaxx2r5d
      port.consul.knative.dev/admin: "true"
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-web-inline
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-web-inline
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-web-inline
  name: blue-compat-v2-web-inline-service-consul-dqflzikgrz42
  namespace: compat-v2
spec:
  addresses:
  - 241.106.44.183
  endpoints:
  - address: 192.0.2.2
    labels:
      consul.knative.dev/backend: compat-v2-web-inline-s6sofr4gjwpv
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-web-inline-mhr2i7zqwk4d
      consul.knative.dev/source: compat-v2-consul-s4c55gh3gort
      port-admin: "9901"
      port.consul.knative.dev/admin: "true"
      protocol: http
      service.istio.io/canonical-name: compat-v2-web-inline
      tag.consul.knative.dev/blue: "true"
      version: v1
    locality: dc1
    ports:
      admin: 9901
      main: 8080
    weight: 1
  hosts:
  - blue.compat-v2-web-inline.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: HTTP
  - name: admin
    number: 9901
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-web
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-web
    consul.knative.dev/sink: istio
  name: blue-compat-v2-web-service-consul-wjbaibsa4yrj
  namespace: compat-v2
spec:
  addresses:
  - 241.6.196.100
  hosts:
  - blue.compat-v2-web.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: HTTP
  - name: admin
    number: 9901
    protocol: TCP
  resolution: STATIC
  workloadSelector:
    labels:
      consul.knative.dev/backend: compat-v2-web-42itzaxx2r5d
      port.consul.knative.dev/admin: "true"
      tag.consul.knative.dev/blue: "true"
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-db-inline
    consul.knative.dev/shared-address: "true"
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-db-inline
    consul.knative.dev/sink: istio
  name: compat-v2-db-inline-service-consul-ifc6v3i4o7h4
  namespace: compat-v2
spec:
  addresses:
  - 241.8.73.8
  hosts:
  - compat-v2-db-inline.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 5432
    protocol: TCP
  - name: consul-moved-6432
    number: 6432
    protocol: TCP
  resolution: STATIC
  workloadSelector:
    labels:
      consul.knative.dev/backend: compat-v2-db-inline-hn2yfot7hwgp
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-db
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-db
    consul.knative.dev/sink: istio
  name: compat-v2-db-service-consul-nfk4oauxvqif
  namespace: compat-v2
spec:
  addresses:
  - 241.8.73.7
  hosts:
  - compat-v2-db.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 5432
    protocol: TCP
  - name: consul-moved-6432
    number: 6432
    protocol: TCP
  resolution: STATIC
  workloadSelector:
    labels:
      consul.knative.dev/backend: compat-v2-db-u6tzc575jfvb
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-held-inline
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-held-inline
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-held-inline
  name: compat-v2-held-inline-service-consul-dbza3haf7uhl
  namespace: compat-v2
spec:
  addresses:
  - 241.227.132.88
  endpoints:
  - address: 192.0.2.4
    labels:
      consul.knative.dev/backend: compat-v2-held-inline-dit42gd5kmnd
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-held-inline-ykzrymhylvyy
      consul.knative.dev/source: compat-v2-consul-s4c55gh3gort
      service.istio.io/canonical-name: compat-v2-held-inline
    locality: dc1
    ports:
      main: 8080
    weight: 1
  hosts:
  - compat-v2-held-inline.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-held
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-held
    consul.knative.dev/sink: istio
  name: compat-v2-held-service-consul-vgvi6iw4xvtl
  namespace: compat-v2
spec:
  addresses:
  - 241.166.196.181
  hosts:
  - compat-v2-held.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: TCP
  resolution: STATIC
  workloadSelector:
    labels:
      consul.knative.dev/backend: compat-v2-held-4lkj4jjzc3et
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-nomad-inline
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-nomad-inline
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-nomad-inline
  name: compat-v2-nomad-inline-service-consul-wpdyrp3weppb
  namespace: compat-v2
spec:
  addresses:
  - 241.26.209.209
  endpoints:
  - address: 192.0.2.6
    labels:
      consul.knative.dev/backend: compat-v2-nomad-inline-lrvj2at5pvyw
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-nomad-inline-mby4zy24i3xa
      consul.knative.dev/source: compat-v2-consul-s4c55gh3gort
      service.istio.io/canonical-name: compat-v2-nomad-inline
      tag.consul.knative.dev/http: "true"
      tag.consul.knative.dev/rpc: "true"
    locality: dc1
    weight: 1
  - address: 192.0.2.7
    labels:
      consul.knative.dev/backend: compat-v2-nomad-inline-lrvj2at5pvyw
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-nomad-inline-x5xzjwfqzywl
      consul.knative.dev/source: compat-v2-consul-s4c55gh3gort
      service.istio.io/canonical-name: compat-v2-nomad-inline
      tag.consul.knative.dev/http: "true"
      tag.consul.knative.dev/rpc: "true"
    locality: dc1
    weight: 1
  hosts:
  - compat-v2-nomad-inline.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 4646
    protocol: TCP
  - name: consul-role-4647
    number: 4647
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-nomad
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-nomad
    consul.knative.dev/sink: istio
  name: compat-v2-nomad-service-consul-qafzlmyh2waw
  namespace: compat-v2
spec:
  addresses:
  - 241.214.72.20
  hosts:
  - compat-v2-nomad.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 4646
    protocol: TCP
  - name: consul-role-4647
    number: 4647
    protocol: TCP
  resolution: STATIC
  workloadSelector:
    labels:
      consul.knative.dev/backend: compat-v2-nomad-3opzsobeogdd
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-web-inline
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-web-inline
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-web-inline
  name: compat-v2-web-inline-service-consul-uogjaeknulev
  namespace: compat-v2
spec:
  addresses:
  - 241.209.206.253
  endpoints:
  - address: 192.0.2.2
    labels:
      consul.knative.dev/backend: compat-v2-web-inline-s6sofr4gjwpv
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-web-inline-mhr2i7zqwk4d
      consul.knative.dev/source: compat-v2-consul-s4c55gh3gort
      port-admin: "9901"
      port.consul.knative.dev/admin: "true"
      protocol: http
      service.istio.io/canonical-name: compat-v2-web-inline
      tag.consul.knative.dev/blue: "true"
      version: v1
    locality: dc1
    ports:
      admin: 9901
      main: 8080
    weight: 1
  hosts:
  - compat-v2-web-inline.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: HTTP
  - name: admin
    number: 9901
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-web
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-web
    consul.knative.dev/sink: istio
  name: compat-v2-web-service-consul-by4ey2s5xpnw
  namespace: compat-v2
spec:
  addresses:
  - 241.0.127.65
  hosts:
  - compat-v2-web.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: HTTP
  - name: admin
    number: 9901
    protocol: TCP
  resolution: STATIC
  workloadSelector:
    labels:
      consul.knative.dev/backend: compat-v2-web-42itzaxx2r5d
      port.consul.knative.dev/admin: "true"
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-shop-inline
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-shop-inline
    consul.knative.dev/sink: istio
    consul.knative.dev/sink-namespace: compat-v2
    service.istio.io/canonical-name: compat-v2-shop-inline
  name: compat-v2-shop-inline-service-consul-gisdbzmdv2xt
  namespace: compat-v2-team
spec:
  addresses:
  - 241.4.174.218
  endpoints:
  - address: 192.0.2.5
    labels:
      consul.knative.dev/backend: compat-v2-shop-inline-bd5g5lblkuzn
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-shop-inline-ww6acoujrnps
      consul.knative.dev/source: compat-v2-consul-s4c55gh3gort
      service.istio.io/canonical-name: compat-v2-shop-inline
    locality: dc1
    ports:
      main: 8080
    weight: 1
  hosts:
  - compat-v2-shop-inline.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-shop
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-shop
    consul.knative.dev/sink: istio
    consul.knative.dev/sink-namespace: compat-v2
  name: compat-v2-shop-service-consul-4iazq474b5ol
  namespace: compat-v2-team
spec:
  addresses:
  - 241.27.212.93
  hosts:
  - compat-v2-shop.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: TCP
  resolution: STATIC
  workloadSelector:
    labels:
      app: shop
---
apiVersion: networking.istio.io/v1
kind: WorkloadEntry
metadata:
  annotations:
    consul.knative.dev/instance: compat-v2-db-inline-192.0.2.1-6432
    consul.knative.dev/node: node-192.0.2.1
    consul.knative.dev/service: compat-v2-db-inline
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-db-inline
    consul.knative.dev/sink: istio
    service.istio.io/workload-name: compat-v2-db-inline
  name: compat-v2-db-inline-t3zsiiimfn2e
  namespace: compat-v2
spec:
  address: 192.0.2.1
  labels:
    consul.knative.dev/backend: compat-v2-db-inline-hn2yfot7hwgp
    consul.knative.dev/datacenter: dc1
    service.istio.io/canonical-name: compat-v2-db-inline
    service.istio.io/workload-name: compat-v2-db-inline
  locality: dc1
  ports:
    consul-moved-6432: 6432
    main: 6432
  weight: 1
---
apiVersion: networking.istio.io/v1
kind: WorkloadEntry
metadata:
  annotations:
    consul.knative.dev/instance: compat-v2-db-192.0.2.1-6432
    consul.knative.dev/node: node-192.0.2.1
    consul.knative.dev/service: compat-v2-db
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-db
    consul.knative.dev/sink: istio
    service.istio.io/workload-name: compat-v2-db
  name: compat-v2-db-nihk2zlvtrkz
  namespace: compat-v2
spec:
  address: 192.0.2.1
  labels:
    consul.knative.dev/backend: compat-v2-db-u6tzc575jfvb
    consul.knative.dev/datacenter: dc1
    service.istio.io/canonical-name: compat-v2-db
    service.istio.io/workload-name: compat-v2-db
  locality: dc1
  ports:
    consul-moved-6432: 6432
    main: 6432
  weight: 1
---
apiVersion: networking.istio.io/v1
kind: WorkloadEntry
metadata:
  annotations:
    consul.knative.dev/instance: compat-v2-held-192.0.2.4-8080
    consul.knative.dev/node: node-192.0.2.4
    consul.knative.dev/service: compat-v2-held
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-held
    consul.knative.dev/sink: istio
    service.istio.io/workload-name: compat-v2-held
  name: compat-v2-held-vpsne6drkrnk
  namespace: compat-v2
spec:
  address: 192.0.2.4
  labels:
    consul.knative.dev/backend: compat-v2-held-4lkj4jjzc3et
    consul.knative.dev/datacenter: dc1
    service.istio.io/canonical-name: compat-v2-held
    service.istio.io/workload-name: compat-v2-held
  locality: dc1
  ports:
    main: 8080
  weight: 1
---
apiVersion: networking.istio.io/v1
kind: WorkloadEntry
metadata:
  annotations:
    consul.knative.dev/instance: compat-v2-nomad-192.0.2.7-4646
    consul.knative.dev/node: node-192.0.2.7
    consul.knative.dev/service: compat-v2-nomad
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-nomad
    consul.knative.dev/sink: istio
    service.istio.io/workload-name: compat-v2-nomad
  name: compat-v2-nomad-f4kysftashf4
  namespace: compat-v2
spec:
  address: 192.0.2.7
  labels:
    consul.knative.dev/backend: compat-v2-nomad-3opzsobeogdd
    consul.knative.dev/datacenter: dc1
    service.istio.io/canonical-name: compat-v2-nomad
    service.istio.io/workload-name: compat-v2-nomad
    tag.consul.knative.dev/http: "true"
    tag.consul.knative.dev/rpc: "true"
  locality: dc1
  weight: 1
---
apiVersion: networking.istio.io/v1
kind: WorkloadEntry
metadata:
  annotations:
    consul.knative.dev/instance: compat-v2-nomad-192.0.2.6-4646
    consul.knative.dev/node: node-192.0.2.6
    consul.knative.dev/service: compat-v2-nomad
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-nomad
    consul.knative.dev/sink: istio
    service.istio.io/workload-name: compat-v2-nomad
  name: compat-v2-nomad-uxxn6futyvbj
  namespace: compat-v2
spec:
  address: 192.0.2.6
  labels:
    consul.knative.dev/backend: compat-v2-nomad-3opzsobeogdd
    consul.knative.dev/datacenter: dc1
    service.istio.io/canonical-name: compat-v2-nomad
    service.istio.io/workload-name: compat-v2-nomad
    tag.consul.knative.dev/http: "true"
    tag.consul.knative.dev/rpc: "true"
  locality: dc1
  weight: 1
---
apiVersion: networking.istio.io/v1
kind: WorkloadEntry
metadata:
  annotations:
    consul.knative.dev/instance: compat-v2-web-192.0.2.2-8080
    consul.knative.dev/node: node-192.0.2.2
    consul.knative.dev/service: compat-v2-web
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-web
    consul.knative.dev/sink: istio
    service.istio.io/workload-name: compat-v2-web
  name: compat-v2-web-mce453p35slz
  namespace: compat-v2
spec:
  address: 192.0.2.2
  labels:
    consul.knative.dev/backend: compat-v2-web-42itzaxx2r5d
    consul.knative.dev/datacenter: dc1
    port-admin: "9901"
    port.consul.knative.dev/admin: "true"
    protocol: http
    service.istio.io/canonical-name: compat-v2-web
    service.istio.io/workload-name: compat-v2-web
    tag.consul.knative.dev/blue: "true"
    version: v1
  locality: dc1
  ports:
    admin: 9901
    main: 8080
  weight: 1
---
apiVersion: networking.istio.io/v1
kind: WorkloadEntry
metadata:
  annotations:
    consul.knative.dev/instance: compat-v2-shop-192.0.2.5-8080
    consul.knative.dev/node: node-192.0.2.5
    consul.knative.dev/service: compat-v2-shop
    consul.knative.dev/source: compat-v2/consul
  labels:
    consul.knative.dev/service: compat-v2-shop
    consul.knative.dev/sink: istio
    consul.knative.dev/sink-namespace: compat-v2
    service.istio.io/workload-name: compat-v2-shop
  name: compat-v2-shop-zaezu44vriwp
  namespace: compat-v2-team
spec:
  address: 192.0.2.5
  labels:
    app: shop
    consul.knative.dev/backend: compat-v2-shop-uh7mqaty65vi
    consul.knative.dev/datacenter: dc1
    service.istio.io/canonical-name: compat-v2-shop
    service.istio.io/workload-name: compat-v2-shop
  locality: dc1
  ports:
    main: 8080
  weight: 1
