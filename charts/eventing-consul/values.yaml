# docs/reference/chart.md explains each value.

image:
  # The images are <repository>/controller, /adapter, /sink and /registrar. A released chart knows its own.
  repository: ""
  # The default is the chart's appVersion.
  tag: ""
  # Each is "sha256:...". A released chart uses its own while the tag is empty.
  digests:
    controller: ""
    adapter: ""
    sink: ""
    registrar: ""

# Such as [{name: registry}]. The bridge's pods use them too, so its namespace needs the same Secrets.
imagePullSecrets: []

controller:
  resources:
    requests: {cpu: 20m, memory: 64Mi}
  podLabels: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
  priorityClassName: ""

# Where Knative Eventing is installed.
knativeNamespace: knative-eventing

# Where istiod and its mesh config are.
istioNamespace: istio-system

# The data of the ConfigMaps config-logging, config-observability and config-leader-election.
settings:
  logging:
    loglevel.controller: info
    loglevel.adapter: info
    loglevel.sink: info
    loglevel.registrar: info
  observability:
    metrics-protocol: prometheus
  leaderElection:
    lease-duration: 10s
    renew-deadline: 7s
    retry-period: 2s

# A Broker, a ConsulSource, an IstioSink and a Trigger. Helm never deletes them, so that no host leaves the mesh by accident.
bridge:
  enabled: false
  namespace: consul-mesh
  # A namespace that exists already is left as it is.
  createNamespace: true
  broker:
    # Turn this off to use a Broker of that name that exists already.
    create: true
    name: default
    annotations: {}
    spec: {}
  source:
    name: consul
    # Any fields of a ConsulSource. It needs `consul`, such as {address: "https://consul.example:8501"}.
    spec: {}
  sink:
    name: istio
    # Any fields of an IstioSink.
    spec: {}
  trigger:
    name: consul-to-istio
  # Registers the pods of ServiceClaims in Consul.
  registrar:
    enabled: false
    name: consul
    # Any fields of a ConsulRegistrar. It needs `cluster`, and `consul` with a token of its own.
    spec: {}

# A PodMonitor and alerts for the Prometheus Operator, and a dashboard for Grafana.
monitoring:
  enabled: false
  # Those that your Prometheus selects by.
  labels: {}

# These limit ingress to the controller, and to the adapters, sinks and registrars in bridge.namespace.
networkPolicies:
  enabled: false
  # Where the Broker delivers from. The default is knativeNamespace.
  brokerNamespace: ""
  istiodNamespace: istio-system
  prometheusNamespace: monitoring

# A stricter admission policy than the default one: only cluster administrators can write sources, sinks and registrars.
administratorsOnly:
  enabled: false
