# For the namespace eventing-consul. There is no webhook, so only Prometheus calls the controller.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: eventing-consul-controller
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: eventing-consul
      app.kubernetes.io/component: controller
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports:
        - port: 9090
