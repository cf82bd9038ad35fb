# docs/reference/chart.md is generated from the comments that start with two dashes.

image:
  # -- The images are `controller`, `adapter`, `sink` and `registrar` under this. A released chart knows its own, and the chart in a
  # checkout needs one. For a mirror, set only this, and the release's digests still apply.
  repository: ""
  # -- The tag of all images. The default is the chart's `appVersion`. If you set it, the release's digests no longer apply.
  tag: ""
  # -- A digest, as `sha256:...`, pins each image. A released chart has its own.
  digests:
    controller: ""
    adapter: ""
    sink: ""
    registrar: ""

# -- Such as `[{name: registry}]`. The bridge's pods get them too, so create the Secrets in both namespaces.
imagePullSecrets: []

controller:
  # -- The container's requests and limits.
  resources:
    requests: {cpu: 20m, memory: 64Mi}
  # -- Added to the pod. They can't change the two labels that the Deployment selects by.
  podLabels: {}
  # -- Added to the pod.
  podAnnotations: {}
  # -- As in a pod's spec.
  nodeSelector: {}
  # -- As in a pod's spec.
  tolerations: []
  # -- As in a pod's spec.
  affinity: {}
  # -- As in a pod's spec.
  topologySpreadConstraints: []
  # -- As in a pod's spec.
  priorityClassName: ""

# -- Where the controller reads Knative's feature flags and trust bundles.
knativeNamespace: knative-eventing

# -- Where the controller reads Istio's mesh config and the settings of its sidecar injector.
istioNamespace: istio-system

settings:
  # -- The data of the ConfigMap `config-logging`. Yours is merged with the defaults. A change rolls out every adapter and sink.
  logging:
    loglevel.controller: info
    loglevel.adapter: info
    loglevel.sink: info
    loglevel.registrar: info
  # -- The data of the ConfigMap `config-observability`, with Knative's keys. A change rolls out every adapter and sink.
  observability:
    metrics-protocol: prometheus
  # -- The data of the ConfigMap `config-leader-election`.
  leaderElection:
    lease-duration: 10s
    renew-deadline: 7s
    retry-period: 2s

bridge:
  # -- Adds a Broker, a ConsulSource, an IstioSink and a Trigger. Helm never deletes them, so that no host leaves the mesh by accident.
  enabled: false
  # -- The bridge's namespace.
  namespace: consul-mesh
  # -- Creates that namespace, unless it exists.
  createNamespace: true
  broker:
    # -- Turn this off to use a Broker of that name that exists already.
    create: true
    # -- The Broker's name.
    name: default
    # -- Such as `eventing.knative.dev/broker.class`. Knative's defaults apply without them.
    annotations: {}
    # -- Any fields of a Broker, such as the `config` for its class.
    spec: {}
  source:
    # -- The ConsulSource's name.
    name: consul
    # -- Any fields of a ConsulSource. It needs `consul`. Its `sink` is the Broker by default. If that refers to an IstioSink, the chart
    # adds no Broker and no Trigger.
    spec: {}
  sink:
    # -- The IstioSink's name.
    name: istio
    # -- Any fields of an IstioSink. Its `sources` is the source by default.
    spec: {}
  trigger:
    # -- The Trigger's name.
    name: consul-to-istio
  registrar:
    # -- Adds a ConsulRegistrar, which registers the pods of ServiceClaims in Consul.
    enabled: false
    # -- The ConsulRegistrar's name.
    name: consul
    # -- Any fields of a ConsulRegistrar. It needs `cluster`, and `consul` with a token of its own.
    spec: {}

monitoring:
  # -- Adds a PodMonitor, the alerts and a Grafana dashboard. The Prometheus Operator's CRDs must be installed.
  enabled: false
  # -- Labels for all three, such as the `release: prometheus` that your Prometheus selects by.
  labels: {}

networkPolicies:
  # -- Limits ingress to the controller, and to the adapters, sinks and registrars in `bridge.namespace`.
  enabled: false
  # -- Where the Broker delivers from. The default is `knativeNamespace`.
  brokerNamespace: ""
  # -- Where istiod runs.
  istiodNamespace: istio-system
  # -- Where Prometheus runs.
  prometheusNamespace: monitoring

administratorsOnly:
  # -- Adds a stricter admission policy: only those who may create CRDs can create a source, a sink or a registrar, or change more of
  # its spec than the pause.
  enabled: false
