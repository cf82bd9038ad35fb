# Knative's roles let the editors of any namespace write every kind of source and sink. These policies let them do so
# only if they already have the rights that the resource's pods would give them.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: eventing-consul-sinks
  labels:
    app.kubernetes.io/name: eventing-consul
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [sinks.knative.dev], apiVersions: ["*"], resources: [istiosinks], operations: [CREATE, UPDATE]}
  matchConditions:
    # A pause is for whoever is on call, and a change of the metadata or the status gives nobody a right.
    - name: changes-spec
      expression: >-
        oldObject == null ||
        dyn(object.spec).exists(k, k != 'paused' && (!(k in dyn(oldObject.spec)) || dyn(object.spec)[k] != dyn(oldObject.spec)[k])) ||
        dyn(oldObject.spec).exists(k, k != 'paused' && !(k in dyn(object.spec)))
  validations:
    - expression: >-
        authorizer.group('networking.istio.io').resource('serviceentries').namespace(request.namespace).check('create').allowed() &&
        authorizer.group('networking.istio.io').resource('workloadentries').namespace(request.namespace).check('create').allowed()
      reason: Forbidden
      message: >-
        an IstioSink routes hosts throughout the mesh, so only who may create ServiceEntries and WorkloadEntries in its namespace
        can create it or change more than spec.paused; a team uses a ServiceClaim
    - expression: >-
        authorizer.group('').resource('services').check('list').allowed() &&
        authorizer.group('').resource('pods').check('list').allowed()
      reason: Forbidden
      message: >-
        an IstioSink is told of the whole cluster's Services and pods, so only who may list those in all namespaces can create it
        or change more than spec.paused; a team uses a ServiceClaim
    - expression: authorizer.group('apps').resource('deployments').namespace(request.namespace).check('create').allowed()
      reason: Forbidden
      message: an IstioSink runs pods, so only who may create Deployments in its namespace can create it or change more than spec.paused
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: eventing-consul-sinks
  labels:
    app.kubernetes.io/name: eventing-consul
spec:
  policyName: eventing-consul-sinks
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: eventing-consul-sources
  labels:
    app.kubernetes.io/name: eventing-consul
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [sources.knative.dev], apiVersions: ["*"], resources: [consulsources], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: changes-spec
      expression: oldObject == null || object.spec != oldObject.spec
  validations:
    - expression: >-
        authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed() &&
        authorizer.group('apps').resource('deployments').namespace(request.namespace).check('create').allowed()
      reason: Forbidden
      message: >-
        a ConsulSource runs pods and can send a Secret to any address, so only who may read Secrets and create Deployments in
        its namespace can create it or change its spec
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: eventing-consul-sources
  labels:
    app.kubernetes.io/name: eventing-consul
spec:
  policyName: eventing-consul-sources
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: eventing-consul-registrars
  labels:
    app.kubernetes.io/name: eventing-consul
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [consul.knative.dev], apiVersions: ["*"], resources: [consulregistrars], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: changes-spec
      expression: oldObject == null || object.spec != oldObject.spec
  validations:
    - expression: >-
        authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed() &&
        authorizer.group('apps').resource('deployments').namespace(request.namespace).check('create').allowed()
      reason: Forbidden
      message: >-
        a ConsulRegistrar runs pods and can send a Secret to any address, so only who may read Secrets and create Deployments in
        its namespace can create it or change its spec
    - expression: authorizer.group('').resource('pods').check('list').allowed()
      reason: Forbidden
      message: >-
        a ConsulRegistrar reads the pods in teams' namespaces, so only who may list pods in all namespaces can create it or
        change its spec
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: eventing-consul-registrars
  labels:
    app.kubernetes.io/name: eventing-consul
spec:
  policyName: eventing-consul-registrars
  validationActions: [Deny]
