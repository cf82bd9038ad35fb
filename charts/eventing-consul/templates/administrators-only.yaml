{{- if .Values.administratorsOnly.enabled }}
{{- /* The sinks outlive the release, so what guards them must too. */}}
{{- range .Files.Get "files/administrators-only.yaml" | splitList "\n---\n" }}
---
{{ include "eventing-consul.kept" (fromYaml .) }}
{{- end }}
{{- end }}
