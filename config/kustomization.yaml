apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# Knative starts to watch a source's kind as soon as it sees the CRD, so the roles must be there first.
sortOptions:
  order: fifo
resources:
  - namespace.yaml
  - admission-policies.yaml
  - aggregated-roles.yaml
  - controller-roles.yaml
  - event-policy-roles.yaml
  - crds/sources.knative.dev_consulsources.yaml
  - crds/sinks.knative.dev_istiosinks.yaml
  - crds/sinks.knative.dev_serviceclaims.yaml
  - crds/consul.knative.dev_consulregistrars.yaml
  - settings.yaml
  - controller.yaml
