apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: eventing-consul
labels:
  - pairs:
      app.kubernetes.io/name: eventing-consul
resources:
  - podmonitor.yaml
  - alerts.yaml
configMapGenerator:
  - name: eventing-consul-dashboard
    files: [dashboard.json]
    options:
      disableNameSuffixHash: true
      labels:
        grafana_dashboard: "1"
