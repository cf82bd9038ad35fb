# Knative's own roles let the editors of any namespace write every kind of source and sink. This takes the two powerful
# kinds back: only those who may create CustomResourceDefinitions can create them or change their spec.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: eventing-consul-administrators-only
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [sinks.knative.dev], apiVersions: ["*"], resources: [istiosinks], operations: [CREATE, UPDATE]}
      - {apiGroups: [sources.knative.dev], apiVersions: ["*"], resources: [consulsources], operations: [CREATE, UPDATE]}
  validations:
    - expression: >-
        oldObject != null && object.spec == oldObject.spec ||
        authorizer.group('apiextensions.k8s.io').resource('customresourcedefinitions').check('create').allowed()
      message: only a cluster administrator may write this kind; a team uses a ServiceClaim
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: eventing-consul-administrators-only
spec:
  policyName: eventing-consul-administrators-only
  validationActions: [Deny]
