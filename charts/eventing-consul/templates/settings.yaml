{{- range $key, $name := dict "logging" "config-logging" "observability" "config-observability" "leaderElection" "config-leader-election" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  namespace: {{ quote $.Release.Namespace }}
  labels:
    app.kubernetes.io/name: eventing-consul
data:
  {{- range $setting, $value := index $.Values.settings $key }}
  {{ quote $setting }}: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
  {{- end }}
{{- end }}
