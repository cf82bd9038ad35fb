# Stricter than the default policies: only those who may create CustomResourceDefinitions can create a ConsulSource, an
# IstioSink or a ConsulRegistrar, or change more of its spec than the pause.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: eventing-consul-administrators-only
  labels:
    app.kubernetes.io/name: eventing-consul
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [sinks.knative.dev], apiVersions: ["*"], resources: [istiosinks], operations: [CREATE, UPDATE]}
      - {apiGroups: [sources.knative.dev], apiVersions: ["*"], resources: [consulsources], operations: [CREATE, UPDATE]}
      - {apiGroups: [consul.knative.dev], apiVersions: ["*"], resources: [consulregistrars], operations: [CREATE, UPDATE]}
  matchConditions:
    # A pause is for whoever is on call, and a change of the metadata or the status gives nobody a right.
    - name: changes-spec
      expression: >-
        oldObject == null ||
        dyn(object.spec).exists(k, k != 'paused' && (!(k in dyn(oldObject.spec)) || dyn(object.spec)[k] != dyn(oldObject.spec)[k])) ||
        dyn(oldObject.spec).exists(k, k != 'paused' && !(k in dyn(object.spec)))
  validations:
    - expression: authorizer.group('apiextensions.k8s.io').resource('customresourcedefinitions').check('create').allowed()
      message: only a cluster administrator may write this kind; a team uses a ServiceClaim
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: eventing-consul-administrators-only
  labels:
    app.kubernetes.io/name: eventing-consul
spec:
  policyName: eventing-consul-administrators-only
  validationActions: [Deny]
