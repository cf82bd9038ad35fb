# istiod as a server of xDS alone: it has no CA, no webhooks and no Service.
apiVersion: v1
kind: ServiceAccount
metadata: {name: istiod}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: cluster-tests-istiod}
rules:
  - {apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch]}
  - {apiGroups: [networking.istio.io], resources: [serviceentries/status, workloadentries/status], verbs: [update, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: cluster-tests-istiod}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-tests-istiod}
subjects: [{kind: ServiceAccount, name: istiod, namespace: istio-system}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: istiod}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: istiod}
  template:
    metadata:
      labels: {app: istiod}
    spec:
      serviceAccountName: istiod
      containers:
        - name: discovery
          image: $IMAGE
          args: [discovery, "--grpcAddr=127.0.0.1:15010", --monitoringAddr=, --httpsAddr=, --secureGRPCAddr=, --ctrlz_port=0]
          env:
            - {name: POD_NAMESPACE, value: istio-system}
            - {name: POD_NAME, value: istiod}
            # Or it looks for a cloud's metadata server.
            - {name: CLOUD_PLATFORM, value: none}
            - {name: ENABLE_CA_SERVER, value: "false"}
            - {name: PILOT_CERT_PROVIDER, value: none}
            - {name: ENABLE_LEADER_ELECTION, value: "false"}
            - {name: INJECT_ENABLED, value: "false"}
            - {name: INJECTION_WEBHOOK_CONFIG_NAME, value: ""}
            - {name: VALIDATION_WEBHOOK_CONFIG_NAME, value: ""}
            - {name: PILOT_ENABLE_GATEWAY_API, value: "false"}
          readinessProbe:
            httpGet: {port: 8080, path: /ready}
            periodSeconds: 2
            timeoutSeconds: 10
          securityContext:
            allowPrivilegeEscalation: false
            runAsNonRoot: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
