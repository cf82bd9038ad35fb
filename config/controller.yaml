apiVersion: apps/v1
kind: Deployment
metadata:
  name: eventing-consul-controller
  namespace: eventing-consul
  labels:
    app.kubernetes.io/name: eventing-consul
    app.kubernetes.io/component: controller
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: eventing-consul
      app.kubernetes.io/component: controller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: eventing-consul
        app.kubernetes.io/component: controller
        # The bridge must work while the mesh doesn't.
        sidecar.istio.io/inject: "false"
        istio.io/dataplane-mode: none
    spec:
      serviceAccountName: eventing-consul-controller
      enableServiceLinks: false
      containers:
        - name: controller
          image: ko://github.com/eventingconsul/eventing-consul/cmd/controller
          env:
            - name: ADAPTER_IMAGE
              value: ko://github.com/eventingconsul/eventing-consul/cmd/adapter
            - name: SINK_IMAGE
              value: ko://github.com/eventingconsul/eventing-consul/cmd/sink
            - name: REGISTRAR_IMAGE
              value: ko://github.com/eventingconsul/eventing-consul/cmd/registrar
            # Trust bundles here, in this namespace and in a source's own are trusted for HTTPS sinks.
            - name: KNATIVE_EVENTING_NAMESPACE
              value: knative-eventing
            # The mesh config and the sidecar injector's settings are read from here.
            - name: ISTIO_NAMESPACE
              value: istio-system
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
          resources:
            requests: {cpu: 20m, memory: 64Mi}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
