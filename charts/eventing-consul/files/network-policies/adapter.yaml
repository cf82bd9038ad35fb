# For each namespace that has a ConsulSource. Only Prometheus has any reason to call an adapter.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: eventing-consul-adapter
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: eventing-consul
      app.kubernetes.io/component: adapter
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports:
        - port: 9090
