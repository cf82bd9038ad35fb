{{- /* The CRDs and the sinks outlive the release, so what guards them must too. */}}
{{- $policies := .Files.Get "files/admission-policies.yaml" | splitList "\n---\n" }}
{{- if .Values.administratorsOnly.enabled }}
  {{- $policies = concat $policies (.Files.Get "files/administrators-only.yaml" | splitList "\n---\n") }}
{{- end }}
{{- range $policies }}
---
{{ include "eventing-consul.kept" (fromYaml .) }}
{{- end }}
