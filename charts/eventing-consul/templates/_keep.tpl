{{/* The annotations of an object that a running bridge needs. Neither an uninstall nor a change of values deletes it. */}}
{{- define "eventing-consul.keep" -}}
helm.sh/resource-policy: keep
argocd.argoproj.io/sync-options: Prune=false,Delete=false
{{- end }}

{{/* Prints an object with those annotations. */}}
{{- define "eventing-consul.kept" -}}
{{- $annotations := include "eventing-consul.keep" . | fromYaml }}
{{- merge . (dict "metadata" (dict "annotations" $annotations)) | toYaml }}
{{- end }}
