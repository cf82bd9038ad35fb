{{- /* Knative, the teams and the sinks use these, also once the controller is gone. */}}
{{- range .Files.Get "files/aggregated-roles.yaml" | splitList "\n---\n" }}
---
{{ include "eventing-consul.kept" (fromYaml .) }}
{{- end }}

{{- range $file := list "files/controller-roles.yaml" "files/event-policy-roles.yaml" }}
{{- range $.Files.Get $file | replace "namespace: eventing-consul" (printf "namespace: %q" $.Release.Namespace) | splitList "\n---\n" }}
{{- $object := fromYaml . }}
---
{{- if hasSuffix "-for-claims" $object.metadata.name }}
{{ include "eventing-consul.kept" $object }}
{{- else }}
{{ toYaml $object }}
{{- end }}
{{- end }}
{{- end }}
