{{- if .Values.monitoring.enabled }}
{{- $labels := merge (dict "app.kubernetes.io/name" "eventing-consul") (.Values.monitoring.labels | default dict) }}
{{- range $file := list "files/podmonitor.yaml" "files/alerts.yaml" }}
---
{{ merge ($.Files.Get $file | fromYaml) (dict "metadata" (dict "namespace" $.Release.Namespace "labels" $labels)) | toYaml }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: eventing-consul-dashboard
  namespace: {{ quote .Release.Namespace }}
  labels: {{- merge dict $labels (dict "grafana_dashboard" "1") | toYaml | nindent 4 }}
data: {{- (.Files.Glob "files/dashboard.json").AsConfig | nindent 2 }}
{{- end }}
