apiVersion: sources.knative.dev/v1alpha1
kind: ConsulSource
metadata:
  name: consul
  namespace: compat-v1
spec:
  consul:
    address: http://127.0.0.1:27885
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
  namespace: compat-v1
spec:
  deletionPolicy: Retain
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
    name: compat-v1-web*
  sources:
  - name: consul
    signingSecret: signing
  virtualIPRange: 241.0.0.0/8
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: consul-to-istio
  namespace: compat-v1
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
    consul.knative.dev/report: '{"revision":"ab33e7bad1ef9d16","totals":{"services":7,"instances":9},"datacenter":"dc1"}'
    consul.knative.dev/sequence-floor: "01798329380325920288"
  labels:
    app.kubernetes.io/component: adapter
    app.kubernetes.io/name: eventing-consul
    consul.knative.dev/workload: consulsource-consul
  name: consulsource-consul
  namespace: compat-v1
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    consul.knative.dev/checkpoint: '{"sources":{"compat-v1/consul":{"sequence":"1798329371246495210","filter":"585f4e4e64d4e843","heldSince":"2026-12-26T23:56:10.778515571Z"}},"release":"earlier"}'
    consul.knative.dev/report: '{"revision":"7282b6e8d570d3e4","generation":2,"totals":{"services":6,"instances":6},"sources":[{"name":"compat-v1/consul","state":"Heard","heldRemovals":2,"heldUntil":"2026-12-27T23:56:10Z"}]}'
  labels:
    app.kubernetes.io/component: sink
    app.kubernetes.io/name: eventing-consul
    consul.knative.dev/workload: istiosink-istio
  name: istiosink-istio
  namespace: compat-v1
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v1-web-inline
    consul.knative.dev/source: compat-v1/consul
  labels:
    consul.knative.dev/service: compat-v1-web-inline
    consul.knative.dev/sink: istio
  name: admin-port-compat-v1-web-inline-service-consul-rggcbd2z5hvw
  namespace: compat-v1
spec:
  addresses:
  - 241.206.239.34
  endpoints:
  - address: 192.0.2.2
    labels:
      consul.knative.dev/backend: compat-v1-web-inline-ipmeqrlkxpys
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v1-web-inline-cehd5x7hgpuv
      consul.knative.dev/source: compat-v1-consul-opypb4ufxwh5
      port-admin: "9901"
      port.consul.knative.dev/admin: "true"
      protocol: http
      tag.consul.knative.dev/blue: "true"
      version: v1
    locality: dc1
    ports:
      admin: 9901
    weight: 1
  hosts:
  - admin.port.compat-v1-web-inline.service.consul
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
    consul.knative.dev/service: compat-v1-web
    consul.knative.dev/source: compat-v1/consul
  labels:
    consul.knative.dev/service: compat-v1-web
    consul.knative.dev/sink: istio
  name: admin-port-compat-v1-web-service-consul-puntb5t5jpch
  namespace: compat-v1
spec:
  addresses:
  - 241.242.229.14
  hosts:
  - admin.port.compat-v1-web.service.consul
  location: MESH_INTERNAL
  ports:
  - name: admin
    number: 9901
    protocol: TCP
  resolution: STATIC
  workloadSelector:
    labels:
      consul.knative.dev/backend: compat-v1-web-p37pqttep335
      port.consul.knative.dev/admin: "true"
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v1-web-inline
    consul.knative.dev/source: compat-v1/consul
  labels:
    consul.knative.dev/service: compat-v1-web-inline
    consul.knative.dev/sink: istio
  name: blue-compat-v1-web-inline-service-consul-4666ma3megh5
  namespace: compat-v1
spec:
  addresses:
  - 241.104.137.190
  endpoints:
  - address: 192.0.2.2
    labels:
      consul.knative.dev/backend: compat-v1-web-inline-ipmeqrlkxpys
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v1-web-inline-cehd5x7hgpuv
      consul.knative.dev/source: compat-v1-consul-opypb4ufxwh5
      port-admin: "9901"
      port.consul.knative.dev/admin: "true"
      protocol: http
      tag.consul.knative.dev/blue: "true"
      version: v1
    locality: dc1
    ports:
      admin: 9901
      main: 8080
    weight: 1
  hosts:
  - blue.compat-v1-web-inline.service.consul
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
    consul.knative.dev/service: compat-v1-web
    consul.knative.dev/source: compat-v1/consul
  labels:
    consul.knative.dev/service: compat-v1-web
    consul.knative.dev/sink: istio
  name: blue-compat-v1-web-service-consul-tc3ojpgxpjot
  namespace: compat-v1
spec:
  addresses:
  - 241.155.128.160
  hosts:
  - blue.compat-v1-web.service.consul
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
      consul.knative.dev/backend: compat-v1-web-p37pqttep335
      port.consul.knative.dev/admin: "true"
      tag.consul.knative.dev/blue: "true"
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v1-db-inline
    consul.knative.dev/source: compat-v1/consul
  labels:
    consul.knative.dev/service: compat-v1-db-inline
    consul.knative.dev/sink: istio
  name: compat-v1-db-inline-service-consul-pdl63aat5y5y
  namespace: compat-v1
spec:
  addresses:
  - 241.0.0.8
  endpoints:
  - address: 192.0.2.1
    labels:
      consul.knative.dev/backend: compat-v1-db-inline-rmtsvgodjesn
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v1-db-inline-ylfq625rn3fx
      consul.knative.dev/source: compat-v1-consul-opypb4ufxwh5
    locality: dc1
    ports:
      main: 6432
    weight: 1
  hosts:
  - compat-v1-db-inline.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 5432
    protocol: TCP
  resolution: STATIC
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v1-db
    consul.knative.dev/source: compat-v1/consul
  labels:
    consul.knative.dev/service: compat-v1-db
    consul.knative.dev/sink: istio
  name: compat-v1-db-service-consul-rhvv3u53yni2
  namespace: compat-v1
spec:
  addresses:
  - 241.0.0.7
  hosts:
  - compat-v1-db.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 5432
    protocol: TCP
  resolution: STATIC
  workloadSelector:
    labels:
      consul.knative.dev/backend: compat-v1-db-iz4kt2nnzkw3
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v1-held-inline
    consul.knative.dev/source: compat-v1/consul
  labels:
    consul.knative.dev/service: compat-v1-held-inline
    consul.knative.dev/sink: istio
  name: compat-v1-held-inline-service-consul-dxmbpy5x7zf2
  namespace: compat-v1
spec:
  addresses:
  - 241.218.52.117
  endpoints:
  - address: 192.0.2.4
    labels:
      consul.knative.dev/backend: compat-v1-held-inline-kxuokt4kcf65
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v1-held-inline-3lhrtjtce7wh
      consul.knative.dev/source: compat-v1-consul-opypb4ufxwh5
    locality: dc1
    ports:
      main: 8080
    weight: 1
  hosts:
  - compat-v1-held-inline.service.consul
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
    consul.knative.dev/service: compat-v1-held
    consul.knative.dev/source: compat-v1/consul
  labels:
    consul.knative.dev/service: compat-v1-held
    consul.knative.dev/sink: istio
  name: compat-v1-held-service-consul-hkph5xixv7k5
  namespace: compat-v1
spec:
  addresses:
  - 241.46.199.174
  hosts:
  - compat-v1-held.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: TCP
  resolution: STATIC
  workloadSelector:
    labels:
      consul.knative.dev/backend: compat-v1-held-u4loztc67dgy
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v1-web-inline
    consul.knative.dev/source: compat-v1/consul
  labels:
    consul.knative.dev/service: compat-v1-web-inline
    consul.knative.dev/sink: istio
  name: compat-v1-web-inline-service-consul-5gazzjf3vfl3
  namespace: compat-v1
spec:
  addresses:
  - 241.129.12.231
  endpoints:
  - address: 192.0.2.2
    labels:
      consul.knative.dev/backend: compat-v1-web-inline-ipmeqrlkxpys
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v1-web-inline-cehd5x7hgpuv
      consul.knative.dev/source: compat-v1-consul-opypb4ufxwh5
      port-admin: "9901"
      port.consul.knative.dev/admin: "true"
      protocol: http
      tag.consul.knative.dev/blue: "true"
      version: v1
    locality: dc1
    ports:
      admin: 9901
      main: 8080
    weight: 1
  hosts:
  - compat-v1-web-inline.service.consul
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
    consul.knative.dev/service: compat-v1-web
    consul.knative.dev/source: compat-v1/consul
  labels:
    consul.knative.dev/service: compat-v1-web
    consul.knative.dev/sink: istio
  name: compat-v1-web-service-consul-ku222npkoxkd
  namespace: compat-v1
spec:
  addresses:
  - 241.161.23.92
  hosts:
  - compat-v1-web.service.consul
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
      consul.knative.dev/backend: compat-v1-web-p37pqttep335
      port.consul.knative.dev/admin: "true"
---
apiVersion: networking.istio.io/v1
kind: WorkloadEntry
metadata:
  annotations:
    consul.knative.dev/instance: compat-v1-db-192.0.2.1-6432
    consul.knative.dev/node: node-192.0.2.1
    consul.knative.dev/service: compat-v1-db
    consul.knative.dev/source: compat-v1/consul
  labels:
    consul.knative.dev/service: compat-v1-db
    consul.knative.dev/sink: istio
  name: compat-v1-db-e7lhga7lwl6a
  namespace: compat-v1
spec:
  address: 192.0.2.1
  labels:
    consul.knative.dev/backend: compat-v1-db-iz4kt2nnzkw3
    consul.knative.dev/datacenter: dc1
  locality: dc1
  ports:
    main: 6432
  weight: 1
---
apiVersion: networking.istio.io/v1
kind: WorkloadEntry
metadata:
  annotations:
    consul.knative.dev/instance: compat-v1-held-192.0.2.4-8080
    consul.knative.dev/node: node-192.0.2.4
    consul.knative.dev/service: compat-v1-held
    consul.knative.dev/source: compat-v1/consul
  labels:
    consul.knative.dev/service: compat-v1-held
    consul.knative.dev/sink: istio
  name: compat-v1-held-asphvb3aknma
  namespace: compat-v1
spec:
  address: 192.0.2.4
  labels:
    consul.knative.dev/backend: compat-v1-held-u4loztc67dgy
    consul.knative.dev/datacenter: dc1
  locality: dc1
  ports:
    main: 8080
  weight: 1
---
apiVersion: networking.istio.io/v1
kind: WorkloadEntry
metadata:
  annotations:
    consul.knative.dev/instance: compat-v1-web-192.0.2.2-8080
    consul.knative.dev/node: node-192.0.2.2
    consul.knative.dev/service: compat-v1-web
    consul.knative.dev/source: compat-v1/consul
  labels:
    consul.knative.dev/service: compat-v1-web
    consul.knative.dev/sink: istio
  name: compat-v1-web-7f7pss67b2co
  namespace: compat-v1
spec:
  address: 192.0.2.2
  labels:
    consul.knative.dev/backend: compat-v1-web-p37pqttep335
    consul.knative.dev/datacenter: dc1
    port-admin: "9901"
    port.consul.knative.dev/admin: "true"
    protocol: http
    tag.consul.knative.dev/blue: "true"
    version: v1
  locality: dc1
  ports:
    admin: 9901
    main: 8080
  weight: 1
