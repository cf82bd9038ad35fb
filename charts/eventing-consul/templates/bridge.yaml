{{- if .Values.bridge.enabled }}
{{- $bridge := .Values.bridge }}
{{- $source := deepCopy $bridge.source.spec }}
{{- $sink := deepCopy $bridge.sink.spec }}
{{- /* An upgrade with --reuse-values may have no registrar. */}}
{{- $registrarValues := $bridge.registrar | default dict }}
{{- $registrar := deepCopy ($registrarValues.spec | default dict) }}
{{- include "eventing-consul.checkSpec" (list $ "crds/sources.knative.dev_consulsources.yaml" "bridge.source.spec" $source) }}
{{- include "eventing-consul.checkSpec" (list $ "crds/sinks.knative.dev_istiosinks.yaml" "bridge.sink.spec" $sink) }}
{{- include "eventing-consul.checkSpec" (list $ "crds/consul.knative.dev_consulregistrars.yaml" "bridge.registrar.spec" $registrar) }}
{{- if and $registrarValues.enabled (not (and $registrar.consul $registrar.cluster)) }}
  {{- fail "Set bridge.registrar.spec.consul, with a token that can write, and bridge.registrar.spec.cluster, such as k8s-east." }}
{{- end }}
{{- if not $source.consul }}
  {{- fail "Set bridge.source.spec.consul.address to Consul's HTTP API, such as https://consul.example:8501." }}
{{- end }}

{{- $broker := dict "apiVersion" "eventing.knative.dev/v1" "kind" "Broker" "name" $bridge.broker.name }}
{{- $_ := set $source "sink" ($source.sink | default (dict "ref" $broker)) }}
{{- $_ := set $sink "sources" ($sink.sources | default (list (dict "name" $bridge.source.name))) }}
{{- $_ := set $registrar "sink" ($registrar.sink | default (dict "name" $bridge.sink.name)) }}
{{- range $spec := list $source $sink $registrar }}
  {{- $pods := $spec.pods | default dict }}
  {{- if and $.Values.imagePullSecrets (not (hasKey $pods "imagePullSecrets")) }}
    {{- $_ := set $spec "pods" (set $pods "imagePullSecrets" $.Values.imagePullSecrets) }}
  {{- end }}
{{- end }}

{{- $isDirect := eq (dig "sink" "ref" "kind" "" $source) "IstioSink" }}
{{- if and $bridge.broker.create (not $isDirect) }}
---
apiVersion: eventing.knative.dev/v1
kind: Broker
metadata:
  name: {{ quote $bridge.broker.name }}
  namespace: {{ quote $bridge.namespace }}
  annotations: {{- merge (include "eventing-consul.keep" . | fromYaml) ($bridge.broker.annotations | default dict) | toYaml | nindent 4 }}
{{- with $bridge.broker.spec }}
spec: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
---
apiVersion: sources.knative.dev/v1alpha1
kind: ConsulSource
metadata:
  name: {{ quote $bridge.source.name }}
  namespace: {{ quote $bridge.namespace }}
  annotations: {{- include "eventing-consul.keep" . | nindent 4 }}
spec: {{- toYaml $source | nindent 2 }}
---
apiVersion: sinks.knative.dev/v1alpha1
kind: IstioSink
metadata:
  name: {{ quote $bridge.sink.name }}
  namespace: {{ quote $bridge.namespace }}
  annotations: {{- include "eventing-consul.keep" . | nindent 4 }}
spec: {{- toYaml $sink | nindent 2 }}
{{- if not $isDirect }}
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: {{ quote $bridge.trigger.name }}
  namespace: {{ quote $bridge.namespace }}
  annotations: {{- include "eventing-consul.keep" . | nindent 4 }}
spec:
  broker: {{ quote $bridge.broker.name }}
  filters:
    - prefix: {type: dev.knative.consul.}
  subscriber:
    ref: {apiVersion: sinks.knative.dev/v1alpha1, kind: IstioSink, name: {{ quote $bridge.sink.name }}}
  # The source repeats itself anyway. The Broker's usual ten retries would keep new events from a sink that has recovered.
  delivery: {retry: 3, backoffPolicy: exponential, backoffDelay: PT0.2S}
{{- end }}
{{- if $registrarValues.enabled }}
---
apiVersion: consul.knative.dev/v1alpha1
kind: ConsulRegistrar
metadata:
  name: {{ $registrarValues.name | default "consul" | quote }}
  namespace: {{ quote $bridge.namespace }}
  annotations: {{- include "eventing-consul.keep" . | nindent 4 }}
spec: {{- toYaml $registrar | nindent 2 }}
{{- end }}
{{- end }}
