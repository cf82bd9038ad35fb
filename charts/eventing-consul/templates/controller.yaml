{{- $selector := dict "app.kubernetes.io/name" "eventing-consul" "app.kubernetes.io/component" "controller" }}
{{- /* The bridge must work while the mesh doesn't. */}}
{{- $outOfMesh := dict "sidecar.istio.io/inject" "false" "istio.io/dataplane-mode" "none" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: eventing-consul-controller
  namespace: {{ quote .Release.Namespace }}
  labels: {{- toYaml $selector | nindent 4 }}
spec:
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge dict $selector (.Values.controller.podLabels | default dict) $outOfMesh | toYaml | nindent 8 }}
      {{- with .Values.controller.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: eventing-consul-controller
      enableServiceLinks: false
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- range $field := list "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
      {{- with index $.Values.controller $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: controller
          image: {{ include "eventing-consul.image" (list $ "controller") | quote }}
          env:
            - name: ADAPTER_IMAGE
              value: {{ include "eventing-consul.image" (list $ "adapter") | quote }}
            - name: SINK_IMAGE
              value: {{ include "eventing-consul.image" (list $ "sink") | quote }}
            - name: REGISTRAR_IMAGE
              value: {{ include "eventing-consul.image" (list $ "registrar") | quote }}
            - name: KNATIVE_EVENTING_NAMESPACE
              value: {{ quote .Values.knativeNamespace }}
            - name: ISTIO_NAMESPACE
              value: {{ quote .Values.istioNamespace }}
            - name: SYSTEM_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          ports:
            - {name: probes, containerPort: 8081}
            - {name: metrics, containerPort: 9090}
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 2
          {{- with .Values.controller.resources }}
          resources: {{- toYaml . | nindent 12 }}
          {{- end }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
