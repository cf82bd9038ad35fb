apiVersion: sources.knative.dev/v1alpha1
kind: ConsulSource
metadata:
  name: consul
  namespace: compat-v2-paused
spec:
  consul:
    address: http://127.0.0.1:21250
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
  name: istio
  namespace: compat-v2-paused
spec:
  deletionPolicy: Retain
  endpoints: Auto
  paused: true
  removal:
    gracePeriod: 5m
    holdMinServices: 10
    holdPercent: 50
    holdTimeout: 15m
  services:
  - endpoints: Inline
    name: '*-inline'
  sources:
  - name: consul
    signingSecret: signing
  virtualIPRange: 241.0.0.0/8
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: consul-to-istio
  namespace: compat-v2-paused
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
    consul.knative.dev/owner-uid: c763322a-df00-42f6-b4ec-9065e5604320
    consul.knative.dev/report: '{"revision":"b796cb370177edaf","totals":{"services":5,"instances":5},"datacenter":"dc1"}'
    consul.knative.dev/sequence-floor: "01798698450784435536"
  labels:
    app.kubernetes.io/component: adapter
    app.kubernetes.io/name: eventing-consul
    consul.knative.dev/workload: consulsource-consul
  name: consulsource-consul
  namespace: compat-v2-paused
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  annotations:
    consul.knative.dev/checkpoint: '{"sources":{"compat-v2-paused/consul":{"sequence":"1798698440990327683","filter":"585f4e4e64d4e843","origin":{"datacenter":"dc1"}}}}'
    consul.knative.dev/owner-uid: 4a607c3b-c9d6-438e-9c6a-9483298ae0d2
    consul.knative.dev/report: '{"revision":"7b9659c11fd3caba","generation":2,"totals":{"services":6,"instances":4},"sources":[{"name":"compat-v2-paused/consul","state":"Heard"}],"pause":{"waitingServices":6,"waitingChanges":8}}'
    consul.knative.dev/waiting: H4sIAAAAAAAA/9SXSW/jNhSA7/0Z7ywxkWTZsW6DQYAO0A6KJrciKCiKtqmFlClqsQP994K2xlu9RpIzcwoC+y0kP35+fAeOEwoeEJGkWJmFbaY4z2hgBj4YkFFZMEKfuZKMZuD98w4JVTjACoN3LtZsIk0ieJbH5jRO6cie8ThTEzBWgVmKybFoMCDGPo0zXWEdjiKOFSsoCmjx0GQ+2fOxEMYj8IBligmoDcCcC4UVE7zLIiKXRyMe1l+GujYgSynRJWciU3o/j6VHTXHUxL0ZgINA0ixbHQHYAws5YzRy0FB/lgqp1kfD88SnErynx6dHA1IplCAiBg9ev/7VbDp4kGDGoX4zIBZktQfgwZ/PL7//++376/Pf37/8AQZImok4bz58ef3y+u0rGFAKGcUCBy80pkQJqRdy9qh8TCLKg1OI2ImdTJw0lJkL9Wp3FFa5TlbXb/VvZ/liPGactkJ0neKQ1EUeDdwlK9NBpfokdbuCS8Bu1ohW/yMmHgjmgjOCY/PyFrXn/XyrXWHfVLmGfnvwhEaPyLLuegFuADQU7Qnd5jhEtCzzoVsUVKbTqD9E99bQC6M7FdpCerHZbijdlrkG09ETGtvIva+kKQ9SwXhTrekJPLDGNnpENhrAppv3dZlVK/UFUM6ofAfU5dLnNA2Jm4jw+EFo6gnlSm8BBMQ6/i3KlVxcqBXYS4fOHRbPJvMbD/3HRUqL4dJxnSqTRdUFwvqwYqYWm6WVlE1nCjyrfrvBHiVtb49tjkN7OEVZEkGHeTId9GePvTX0Yo+dCm3tcbHZbuyxLXONPYZDZFsush3r5xKI07lAdlgtXb9Kw3jmsiTpRSC796IoCt+f2hHhJ2R1B4HsU9yRQELR4vGmlXagDBf7EzyfLRaTRPY6cNzh+Xa6SmcjwlUPOBsNLDR2ft0XnOZkioe2CEjFnHj0/yfctt6HZl82J0U4UTOcuZ8N3ZGr/WNp50aD62BlPFOYn55rN5ObqbE43i0XgY7Xf8zdSe8z7sa9Zs49+K79rfjYjNcGgDNOv2kkbDcLHhg9rCobKyJHYZr3OgTeweinq3Q2tl312rPR2ELO+Nc1uuZkKCdV5MjZlIZll0bXuaP5gIccTyNVfTp0H7nQOnNro+uN2IzSNxrdudno3dyNez0C9uDr0eh7Nr0dgOuN/l8AAAD//0HbNn1fGQAA
  labels:
    app.kubernetes.io/component: sink
    app.kubernetes.io/name: eventing-consul
    consul.knative.dev/workload: istiosink-istio
  name: istiosink-istio
  namespace: compat-v2-paused
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-paused-db-inline
    consul.knative.dev/source: compat-v2-paused/consul
  labels:
    consul.knative.dev/service: compat-v2-paused-db-inline
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-paused-db-inline
  name: compat-v2-paused-db-inline-service-consul-yuk45ziwp4xt
  namespace: compat-v2-paused
spec:
  addresses:
  - 241.248.70.116
  endpoints:
  - address: 192.0.2.2
    labels:
      consul.knative.dev/backend: compat-v2-paused-db-inline-pmuhpyb7kf5b
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-paused-db-inline-4dy27ld2fa5e
      consul.knative.dev/source: compat-v2-paused-consul-pv6z353xsrvx
      service.istio.io/canonical-name: compat-v2-paused-db-inline
    locality: dc1
    ports:
      main: 8080
    weight: 1
  hosts:
  - compat-v2-paused-db-inline.service.consul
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
    consul.knative.dev/service: compat-v2-paused-db
    consul.knative.dev/source: compat-v2-paused/consul
  labels:
    consul.knative.dev/service: compat-v2-paused-db
    consul.knative.dev/sink: istio
  name: compat-v2-paused-db-service-consul-glpe72hnlstf
  namespace: compat-v2-paused
spec:
  addresses:
  - 241.39.73.6
  hosts:
  - compat-v2-paused-db.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: TCP
  resolution: STATIC
  workloadSelector:
    labels:
      consul.knative.dev/backend: compat-v2-paused-db-s2m2mf3pjrs5
---
apiVersion: networking.istio.io/v1
kind: ServiceEntry
metadata:
  annotations:
    consul.knative.dev/service: compat-v2-paused-web-inline
    consul.knative.dev/source: compat-v2-paused/consul
  labels:
    consul.knative.dev/service: compat-v2-paused-web-inline
    consul.knative.dev/sink: istio
    service.istio.io/canonical-name: compat-v2-paused-web-inline
  name: compat-v2-paused-web-inline-service-consul-3vwwcoe6umg4
  namespace: compat-v2-paused
spec:
  addresses:
  - 241.66.215.231
  endpoints:
  - address: 192.0.2.1
    labels:
      consul.knative.dev/backend: compat-v2-paused-web-inline-w5bxpjlh5imm
      consul.knative.dev/datacenter: dc1
      consul.knative.dev/entry: compat-v2-paused-web-inline-jajevhhyqe3o
      consul.knative.dev/source: compat-v2-paused-consul-pv6z353xsrvx
      service.istio.io/canonical-name: compat-v2-paused-web-inline
    locality: dc1
    ports:
      main: 8080
    weight: 1
  hosts:
  - compat-v2-paused-web-inline.service.consul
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
    consul.knative.dev/service: compat-v2-paused-web
    consul.knative.dev/source: compat-v2-paused/consul
  labels:
    consul.knative.dev/service: compat-v2-paused-web
    consul.knative.dev/sink: istio
  name: compat-v2-paused-web-service-consul-jxx2atcr7jpu
  namespace: compat-v2-paused
spec:
  addresses:
  - 241.72.91.39
  hosts:
  - compat-v2-paused-web.service.consul
  location: MESH_INTERNAL
  ports:
  - name: main
    number: 8080
    protocol: TCP
  resolution: STATIC
  workloadSelector:
    labels:
      consul.knative.dev/backend: compat-v2-paused-web-6rfxk3rhgejw
---
apiVersion: networking.istio.io/v1
kind: WorkloadEntry
metadata:
  annotations:
    consul.knative.dev/instance: compat-v2-paused-db-192.0.2.2-8080
    consul.knative.dev/node: node-192.0.2.2
    consul.knative.dev/service: compat-v2-paused-db
    consul.knative.dev/source: compat-v2-paused/consul
  labels:
    consul.knative.dev/service: compat-v2-paused-db
    consul.knative.dev/sink: istio
    service.istio.io/workload-name: compat-v2-paused-db
  name: compat-v2-paused-db-zzgmydlmhfc4
  namespace: compat-v2-paused
spec:
  address: 192.0.2.2
  labels:
    consul.knative.dev/backend: compat-v2-paused-db-s2m2mf3pjrs5
    consul.knative.dev/datacenter: dc1
    service.istio.io/canonical-name: compat-v2-paused-db
    service.istio.io/workload-name: compat-v2-paused-db
  locality: dc1
  ports:
    main: 8080
  weight: 1
---
apiVersion: networking.istio.io/v1
kind: WorkloadEntry
metadata:
  annotations:
    consul.knative.dev/instance: compat-v2-paused-web-192.0.2.1-8080
    consul.knative.dev/node: node-192.0.2.1
    consul.knative.dev/service: compat-v2-paused-web
    consul.knative.dev/source: compat-v2-paused/consul
  labels:
    consul.knative.dev/service: compat-v2-paused-web
    consul.knative.dev/sink: istio
    service.istio.io/workload-name: compat-v2-paused-web
  name: compat-v2-paused-web-gpd3bifzzqbn
  namespace: compat-v2-paused
spec:
  address: 192.0.2.1
  labels:
    consul.knative.dev/backend: compat-v2-paused-web-6rfxk3rhgejw
    consul.knative.dev/datacenter: dc1
    service.istio.io/canonical-name: compat-v2-paused-web
    service.istio.io/workload-name: compat-v2-paused-web
  locality: dc1
  ports:
    main: 8080
  weight: 1
