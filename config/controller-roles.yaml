apiVersion: v1
kind: ServiceAccount
metadata:
  name: eventing-consul-controller
  namespace: eventing-consul
  labels:
    app.kubernetes.io/name: eventing-consul
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: eventing-consul-controller
  labels:
    app.kubernetes.io/name: eventing-consul
rules:
  - apiGroups: [sources.knative.dev, sinks.knative.dev]
    resources: [consulsources, istiosinks]
    verbs: [get, list, watch]
  - apiGroups: [sources.knative.dev, sinks.knative.dev]
    resources: [consulsources/status, consulsources/finalizers, istiosinks/status, istiosinks/finalizers]
    verbs: [update]
  # Under OwnerReferencesPermissionEnforcement, adopting an orphaned object takes the right to delete it.
  - apiGroups: [""]
    resources: [configmaps, secrets, serviceaccounts, services]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  # The controller never uses these, but can only grant a sink what it holds itself.
  - apiGroups: [networking.istio.io]
    resources: [serviceentries, workloadentries]
    verbs: [list, watch, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: eventing-consul-controller
  labels:
    app.kubernetes.io/name: eventing-consul
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: eventing-consul-controller}
subjects:
  - {kind: ServiceAccount, name: eventing-consul-controller, namespace: eventing-consul}
---
# Gathers the right to read every kind of sink, those installed later too.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: eventing-consul-addressable-resolver
  labels:
    app.kubernetes.io/name: eventing-consul
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        duck.knative.dev/addressable: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: eventing-consul-addressable-resolver
  labels:
    app.kubernetes.io/name: eventing-consul
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: eventing-consul-addressable-resolver}
subjects:
  - {kind: ServiceAccount, name: eventing-consul-controller, namespace: eventing-consul}
