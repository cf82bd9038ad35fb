---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    meta.helm.sh/release-name: eventing-consul
    meta.helm.sh/release-namespace: eventing-consul
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    app.kubernetes.io/managed-by: Helm
    knative.dev/crd-install: "true"
  name: serviceclaims.sinks.knative.dev
spec:
  group: sinks.knative.dev
  names:
    categories:
    - all
    - knative
    kind: ServiceClaim
    listKind: ServiceClaimList
    plural: serviceclaims
    singular: serviceclaim
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.service
      name: Service
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.hosts[0].name
      name: Host
      type: string
    - jsonPath: .status.instances
      name: Instances
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ServiceClaim moves one Consul service's entries into its own namespace, and chooses some of their settings.
          It takes effect only where the IstioSink delegates that service to that namespace.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec names the service, and says how it appears in the mesh.
            properties:
              entryMetadata:
                description: EntryMetadata holds labels and annotations for the service's
                  ServiceEntries, such as the choice of a waypoint.
                properties:
                  annotations:
                    additionalProperties:
                      description: EntryAnnotationValue is the value of an annotation.
                      maxLength: 4096
                      type: string
                    description: Annotations are such as those that tell a GitOps
                      tool to leave an object alone.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: each key must be a name of up to 63 letters, digits,
                        dashes, underscores and dots, with an optional prefix such
                        as example.com/
                      rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[a-zA-Z0-9]([-_.a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$'))
                    - message: keys under consul.knative.dev are reserved
                      rule: self.all(key, !key.matches('(^|[.])consul[.]knative[.]dev/'))
                  labels:
                    additionalProperties:
                      description: EntryLabelValue is the value of a Kubernetes label,
                        which may be empty.
                      maxLength: 63
                      pattern: ^([a-zA-Z0-9]([-_.a-zA-Z0-9]*[a-zA-Z0-9])?)?$
                      type: string
                    description: Labels are such as istio.io/use-waypoint.
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: each key must be a name of up to 63 letters, digits,
                        dashes, underscores and dots, with an optional prefix such
                        as example.com/
                      rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[a-zA-Z0-9]([-_.a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$'))
                    - message: keys under consul.knative.dev are reserved
                      rule: self.all(key, !key.matches('(^|[.])consul[.]knative[.]dev/'))
                type: object
              exportTo:
                description: |-
                  ExportTo lists the namespaces that see the hosts: "." is the claim's own, "*" is all and "~" is none.
                  Callers in ambient mode ignore it.
                items:
                  maxLength: 63
                  pattern: ^\s*([.*~]|[a-zA-Z0-9]([-a-zA-Z0-9]*[a-zA-Z0-9])?)\s*$
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-validations:
                - message: '* and ~ must stand alone'
                  rule: size(self) < 2 || self.all(n, !(n.trim() in ['*', '~']))
              extraPorts:
                description: ExtraPorts are ports that the instances listen on, but
                  don't register.
                items:
                  description: ExtraPort is a port that no instance registers.
                  properties:
                    port:
                      description: Port is the port that callers dial, and that the
                        instances listen on.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    protocol:
                      description: 'Protocol is the port''s protocol: defaultProtocol
                        by default.'
                      maxLength: 12
                      type: string
                      x-kubernetes-validations:
                      - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS,
                          TCP, MONGO, MYSQL or REDIS
                        rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2',
                          'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
                  required:
                  - port
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - port
                x-kubernetes-list-type: map
              health:
                description: Health says which instances get traffic.
                properties:
                  keepAllWhenAllFail:
                    description: KeepAllWhenAllFail routes to every instance while
                      none is healthy, except those in maintenance.
                    type: boolean
                  routeWarning:
                    description: RouteWarning set to false takes out instances in
                      warning. By default they stay, at their warning weight.
                    type: boolean
                type: object
              labels:
                description: Labels says which tags and Meta become labels.
                properties:
                  meta:
                    description: Meta are globs for the keys of the service's Meta.
                    items:
                      description: 'Glob matches a whole name in any letter case:
                        * is any text and ? is one character.'
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 64
                    type: array
                  tags:
                    description: Tags are globs for plain tags, and for the keys of
                      key|value and key=value tags.
                    items:
                      description: 'Glob matches a whole name in any letter case:
                        * is any text and ? is one character.'
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 64
                    type: array
                type: object
              podPort:
                description: PodPort is the port that those pods listen on, where
                  it isn't the service's.
                format: int32
                maximum: 65535
                minimum: 1
                type: integer
              podSelector:
                additionalProperties:
                  description: LabelValue is the value of a Kubernetes label.
                  maxLength: 63
                  pattern: ^[a-zA-Z0-9]([-_.a-zA-Z0-9]*[a-zA-Z0-9])?$
                  type: string
                description: |-
                  PodSelector adds the pods with these labels, in the claim's namespace, to the service's host.
                  The host then stays when the service leaves Consul.
                maxProperties: 16
                minProperties: 1
                type: object
                x-kubernetes-validations:
                - message: each key must be a name of up to 63 letters, digits, dashes,
                    underscores and dots, with an optional prefix such as example.com/
                  rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[a-zA-Z0-9]([-_.a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$'))
                - message: keys under consul.knative.dev are reserved
                  rule: self.all(key, !key.matches('(^|[.])consul[.]knative[.]dev/'))
              port:
                description: Port is the port that callers use. By default the host
                  keeps the one that it has.
                format: int32
                maximum: 65535
                minimum: 1
                type: integer
              ports:
                description: Ports are named ports that the service's hosts always
                  have. An instance that lacks one is left out of them.
                items:
                  description: NamedPort is a further port, which instances give in
                    Consul's Ports, in port-<name> Meta or as a tagged address.
                  properties:
                    name:
                      description: Name is the port's name in Consul.
                      maxLength: 63
                      pattern: ^\s*[a-zA-Z0-9]([-_a-zA-Z0-9]*[a-zA-Z0-9])?\s*$
                      type: string
                    port:
                      description: 'Port is the port that callers use: by default
                        the commonest among the instances.'
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    protocol:
                      description: 'Protocol is the port''s protocol: by default what
                        its name or address says.'
                      maxLength: 12
                      type: string
                      x-kubernetes-validations:
                      - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS,
                          TCP, MONGO, MYSQL or REDIS
                        rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2',
                          'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
                  required:
                  - name
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              protocol:
                description: Protocol is that port's protocol, whatever the instances
                  say.
                maxLength: 12
                type: string
                x-kubernetes-validations:
                - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS, TCP, MONGO,
                    MYSQL or REDIS
                  rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2', 'GRPC',
                    'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
              service:
                description: Service is the service's name in Consul, in any letter
                  case. It is no glob.
                maxLength: 256
                type: string
                x-kubernetes-validations:
                - message: must name a service
                  rule: self.trim() != ''
                - message: 'can''t be changed: make another claim'
                  rule: self == oldSelf
              serviceAccount:
                description: |-
                  ServiceAccount is the instances' identity in the claim's namespace.
                  It turns mutual TLS on, so the instances need sidecars.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              sink:
                description: Sink is the IstioSink that routes the service.
                properties:
                  name:
                    description: Name is the IstioSink's name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  namespace:
                    description: 'Namespace is the IstioSink''s namespace: the claim''s
                      own by default.'
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: 'can''t be changed: make another claim'
                  rule: self == oldSelf
              subjectAltNames:
                description: SubjectAltNames are the names that callers expect in
                  the instances' certificates.
                items:
                  maxLength: 512
                  type: string
                maxItems: 32
                type: array
            required:
            - service
            - sink
            type: object
          status:
            description: Status says whether the claim is in force, and how the service
              is doing.
            properties:
              annotations:
                additionalProperties:
                  type: string
                description: |-
                  Annotations is additional Status fields for the Resource to save some
                  additional State as well as convey more information to the user. This is
                  roughly akin to Annotations on any k8s resource, just the reconciler conveying
                  richer information outwards.
                type: object
              appliedGeneration:
                description: AppliedGeneration is the generation of the claim that
                  the fields beside it follow from.
                format: int64
                type: integer
              conditions:
                description: Conditions the latest available observations of a resource's
                  current state.
                items:
                  description: |-
                    Condition defines a readiness condition for a Knative resource.
                    See: https://github.com/kubernetes/community/blob/master/contributors/devel/sig-architecture/api-conventions.md#typical-status-properties
                  properties:
                    lastTransitionTime:
                      description: |-
                        LastTransitionTime is the last time the condition transitioned from one status to another.
                        We use VolatileTime in place of metav1.Time to exclude this from creating equality.Semantic
                        differences (all other things held constant).
                      type: string
                    message:
                      description: A human readable message indicating details about
                        the transition.
                      type: string
                    reason:
                      description: The reason for the condition's last transition.
                      type: string
                    severity:
                      description: |-
                        Severity with which to treat failures of this type of condition.
                        When this is not specified, it defaults to Error.
                      type: string
                    status:
                      description: Status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: Type of condition.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              hosts:
                description: Hosts are the service's hosts, the main one first.
                items:
                  description: HostStatus describes one host.
                  properties:
                    endpoints:
                      description: Endpoints is the number of Consul's instances behind
                        the host.
                      format: int32
                      type: integer
                    name:
                      description: Name is what callers dial.
                      type: string
                    ports:
                      description: Ports are the ports that callers can dial.
                      items:
                        description: PortStatus describes one port of a host.
                        properties:
                          port:
                            description: Port is the port's number.
                            format: int32
                            type: integer
                          protocol:
                            description: Protocol is what Istio takes the port to
                              speak.
                            type: string
                        required:
                        - port
                        - protocol
                        type: object
                      type: array
                    virtualIP:
                      description: VirtualIP is the host's address. It has none under
                        the resolution NONE.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              instances:
                description: Instances is the number of Consul's instances that are
                  routed to. Pods are not counted.
                format: int32
                type: integer
              observedGeneration:
                description: |-
                  ObservedGeneration is the 'Generation' of the Service that
                  was last processed by the controller.
                format: int64
                type: integer
              problems:
                description: Problems lists what was skipped, rewritten or refused.
                items:
                  description: Problem tells what was skipped or rewritten, and why.
                  properties:
                    message:
                      description: Message names the cause.
                      type: string
                    reason:
                      description: Reason is the kind of problem, as one CamelCase
                        word.
                      type: string
                    service:
                      description: Service is the Consul service that it concerns.
                      type: string
                  required:
                  - message
                  - reason
                  - service
                  type: object
                type: array
              registeredInstances:
                description: RegisteredInstances also counts those that get no traffic,
                  such as the unhealthy ones.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
