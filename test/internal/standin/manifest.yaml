# The least that lets the stand-in take Broker and Trigger objects. These are not Knative's CRDs,
# and they validate nothing.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: brokers.eventing.knative.dev
  labels: {duck.knative.dev/addressable: "true"}
spec:
  group: eventing.knative.dev
  scope: Namespaced
  names: {kind: Broker, plural: brokers, singular: broker}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
      additionalPrinterColumns:
        - {name: URL, type: string, jsonPath: .status.address.url}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Message, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: triggers.eventing.knative.dev
spec:
  group: eventing.knative.dev
  scope: Namespaced
  names: {kind: Trigger, plural: triggers, singular: trigger}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
      additionalPrinterColumns:
        - {name: Broker, type: string, jsonPath: .spec.broker}
        - {name: Subscriber, type: string, jsonPath: .status.subscriberUri}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: addressable-resolver
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {duck.knative.dev/addressable: "true"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stand-in-addressables
  labels: {duck.knative.dev/addressable: "true"}
rules:
  - {apiGroups: [""], resources: [services], verbs: [get, list, watch]}
  - {apiGroups: [eventing.knative.dev], resources: [brokers, brokers/status], verbs: [get, list, watch]}
