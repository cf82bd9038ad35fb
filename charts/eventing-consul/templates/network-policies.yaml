{{- if .Values.networkPolicies.enabled }}
{{- $policies := .Values.networkPolicies }}
{{- /* The files name the usual namespaces. */}}
{{- $namespaces := dict
  "knative-eventing" ($policies.brokerNamespace | default .Values.knativeNamespace)
  "istio-system" $policies.istiodNamespace
  "monitoring" $policies.prometheusNamespace }}

{{- range $component := list "controller" "adapter" "sink" "registrar" }}
{{- $policy := $.Files.Get (printf "files/network-policies/%s.yaml" $component) | fromYaml }}
{{- range $policy.spec.ingress }}
  {{- range .from }}
    {{- with .namespaceSelector }}
      {{- $_ := set .matchLabels "kubernetes.io/metadata.name" (get $namespaces (get .matchLabels "kubernetes.io/metadata.name")) }}
    {{- end }}
  {{- end }}
{{- end }}
---
{{- if eq $component "controller" }}
{{- $_ := set $policy.metadata "namespace" $.Release.Namespace }}
{{ toYaml $policy }}
{{- else }}
{{- /* Where ingress is denied by default, istiod would lose a sink with the output MCP along with its policy. */}}
{{- $_ := set $policy.metadata "namespace" $.Values.bridge.namespace }}
{{ include "eventing-consul.kept" $policy }}
{{- end }}
{{- end }}
{{- end }}
