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
    resources: [consulsources, istiosinks, serviceclaims]
    verbs: [get, list, watch]
  - apiGroups: [sources.knative.dev, sinks.knative.dev]
    resources: [consulsources/status, consulsources/finalizers, istiosinks/status, istiosinks/finalizers, serviceclaims/status]
    verbs: [update]
  # It patches only a registrar's finalizer.
  - apiGroups: [consul.knative.dev]
    resources: [consulregistrars]
    verbs: [get, list, watch, patch]
  - apiGroups: [consul.knative.dev]
    resources: [consulregistrars/status, consulregistrars/finalizers]
    verbs: [update]
  # A claimed service must be back in its sink's namespace before its own is emptied.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  # Sinks must know the pods in ambient mode, and those of each podSelector. The controller keeps little of each pod.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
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
  # The controller can only grant a sink what it holds itself. It reads other people's ServiceEntries, and writes only for
  # the deletionPolicy of claimed services.
  - apiGroups: [networking.istio.io]
    resources: [serviceentries, workloadentries]
    verbs: [list, watch, create, update, delete, deletecollection]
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
# The controller binds a sink to this in each namespace that it delegates to, while that has an accepted ServiceClaim.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: eventing-consul-sink-for-claims
  labels:
    app.kubernetes.io/name: eventing-consul
rules:
  - apiGroups: [networking.istio.io]
    resources: [serviceentries, workloadentries]
    verbs: [list, watch, create, update, delete]
  - apiGroups: [sinks.knative.dev]
    resources: [serviceclaims]
    verbs: [list, watch]
  - apiGroups: [sinks.knative.dev]
    resources: [serviceclaims/status]
    verbs: [update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
# The controller binds a registrar to this in each namespace that has an accepted ServiceClaim with register.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: eventing-consul-registrar-for-claims
  labels:
    app.kubernetes.io/name: eventing-consul
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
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
