{{- $name := .Values.bridge.namespace }}
{{- if and .Values.bridge.createNamespace (or .Values.bridge.enabled .Values.networkPolicies.enabled) (ne $name .Release.Namespace) }}
{{- /* Helm would refuse a namespace that someone else has made, as for Consul's token. */}}
{{- $live := lookup "v1" "Namespace" "" $name }}
{{- if or (not $live) (eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $live) .Release.Name) -}}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote $name }}
  annotations: {{- include "eventing-consul.keep" . | nindent 4 }}
{{- end }}
{{- end }}
