# For each namespace that has a ConsulRegistrar. Only Prometheus has any reason to call a registrar.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: eventing-consul-registrar
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: eventing-consul
      app.kubernetes.io/component: registrar
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports:
        - port: 9090
