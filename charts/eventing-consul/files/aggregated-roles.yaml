# These roles let the editors of a namespace write only ServiceClaims. admission-policies.yaml limits what Knative's own add.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: eventing-consul-source-observer
  labels:
    app.kubernetes.io/name: eventing-consul
    duck.knative.dev/source: "true"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [sources.knative.dev]
    resources: [consulsources]
    verbs: [get, list, watch]
---
# Knative's controller makes a source the owner of its EventTypes. Under OwnerReferencesPermissionEnforcement that
# takes this right, which only that admission plugin asks about: the API server serves no such subresource.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: eventing-consul-source-dependents
  labels:
    app.kubernetes.io/name: eventing-consul
    duck.knative.dev/source: "true"
rules:
  - apiGroups: [sources.knative.dev]
    resources: [consulsources/finalizers]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: eventing-consul-sink-resolver
  labels:
    app.kubernetes.io/name: eventing-consul
    duck.knative.dev/addressable: "true"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [sinks.knative.dev]
    resources: [istiosinks]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: eventing-consul-claim-viewer
  labels:
    app.kubernetes.io/name: eventing-consul
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [sinks.knative.dev]
    resources: [serviceclaims]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: eventing-consul-claim-editor
  labels:
    app.kubernetes.io/name: eventing-consul
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [sinks.knative.dev]
    resources: [serviceclaims]
    verbs: [create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: eventing-consul-registrar-viewer
  labels:
    app.kubernetes.io/name: eventing-consul
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [consul.knative.dev]
    resources: [consulregistrars]
    verbs: [get, list, watch]
