# The controller reads Knative's EventPolicies for the sinks, whose own pods need no such right.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: eventing-consul-event-policy-reader
  labels:
    app.kubernetes.io/name: eventing-consul
rules:
  - apiGroups: [eventing.knative.dev]
    resources: [eventpolicies]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: eventing-consul-event-policy-reader
  labels:
    app.kubernetes.io/name: eventing-consul
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: eventing-consul-event-policy-reader}
subjects:
  - {kind: ServiceAccount, name: eventing-consul-controller, namespace: eventing-consul}
