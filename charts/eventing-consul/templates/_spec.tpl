{{/*
Fails if a spec has a key that its CRD lacks, given (list $ file path spec).
Helm 3 would only warn and install the rest, so a misspelt exportTo would open every host to the whole mesh.
*/}}
{{- define "eventing-consul.checkSpec" -}}
{{- $crd := (first .).Files.Get (index . 1) | fromYaml }}
{{- $schema := (first $crd.spec.versions).schema.openAPIV3Schema.properties.spec }}
{{- include "eventing-consul.checkKeys" (dict "schema" $schema "path" (index . 2) "value" (last .)) }}
{{- end }}

{{- define "eventing-consul.checkKeys" -}}
{{- if and (kindIs "map" .value) .schema.properties }}
  {{- range $key, $value := .value }}
    {{- $path := printf "%s.%s" $.path $key }}
    {{- if not (hasKey $.schema.properties $key) }}
      {{- fail (printf "%s is not a field. The fields there are: %s." $path (keys $.schema.properties | sortAlpha | join ", ")) }}
    {{- end }}
    {{- include "eventing-consul.checkKeys" (dict "schema" (index $.schema.properties $key) "path" $path "value" $value) }}
  {{- end }}
{{- else if and (kindIs "slice" .value) .schema.items }}
  {{- range $i, $item := .value }}
    {{- include "eventing-consul.checkKeys" (dict "schema" $.schema.items "path" (printf "%s[%d]" $.path $i) "value" $item) }}
  {{- end }}
{{- end }}
{{- end }}
