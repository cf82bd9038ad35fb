apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: eventing-consul
spec:
  namespaceSelector:
    any: true
  selector:
    matchLabels:
      app.kubernetes.io/name: eventing-consul
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints:
    - port: metrics
      relabelings:
        # The alerts and the dashboard group by this, as it outlives any one pod.
        - sourceLabels: [__meta_kubernetes_pod_label_consul_knative_dev_workload]
          targetLabel: workload
