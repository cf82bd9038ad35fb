# For each namespace that has an IstioSink. Change the three namespace names to suit the cluster.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: eventing-consul-sink
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: eventing-consul
      app.kubernetes.io/component: sink
  policyTypes: [Ingress]
  ingress:
    - from:
        # The Broker delivers from here.
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: knative-eventing}
        # An adapter in this namespace may send straight to the sink.
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: eventing-consul
              app.kubernetes.io/component: adapter
        # A standby forwards events to the pod that holds the Lease. So does a new pod in every rollout.
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: eventing-consul
              app.kubernetes.io/component: sink
      ports:
        # Where Knative's transport-encryption is strict, 8080 can go. Where it is disabled, 8443 can.
        - port: 8080
        - port: 8443
    # The next two rules are for `output: MCP`. istiod can't prove who it is there, so this is what keeps others out.
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: istio-system}
          podSelector:
            matchLabels: {app: istiod}
      ports:
        - port: 15010
        - port: 15012
    # A standby gets the entries from the pod that holds the Lease.
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: eventing-consul
              app.kubernetes.io/component: sink
      ports:
        - port: 15013
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports:
        - port: 9090
