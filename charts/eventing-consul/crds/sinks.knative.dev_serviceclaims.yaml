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
    - jsonPath: .status.readyPods
      name: Ready Pods
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ServiceClaim lets a team configure how its own Consul service appears in the mesh. It moves the service's
          ServiceEntries and WorkloadEntries into the claim's namespace. It takes effect only if the IstioSink's
          spec.delegations allow that namespace to claim that service.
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
            description: |-
              spec names the service and its IstioSink. Each other field that is set overrides the IstioSink's setting for
              this service. A field that isn't set keeps the IstioSink's value.
            properties:
              entryMetadata:
                description: |-
                  entryMetadata adds labels and annotations to the service's ServiceEntries, for example to choose a waypoint.
                  They are merged with the IstioSink's, key by key.
                properties:
                  annotations:
                    additionalProperties:
                      description: EntryAnnotationValue is the value of an annotation.
                      maxLength: 4096
                      type: string
                    description: |-
                      annotations are added to the ServiceEntries, for example to tell a GitOps tool to ignore them. Keys under
                      consul.knative.dev are reserved.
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
                      type: string
                      x-kubernetes-validations:
                      - message: must be empty, or letters, digits, dashes, underscores
                          and dots, with a letter or a digit at each end
                        rule: self.matches(r'^([a-zA-Z0-9]([-_.a-zA-Z0-9]*[a-zA-Z0-9])?)?$')
                    description: |-
                      labels are added to the ServiceEntries. Keys under consul.knative.dev are reserved. Labels that other tools add
                      are removed, so list those here too. Example: {istio.io/use-waypoint: waypoint}.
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
                  exportTo lists the namespaces that can see the service's hosts. "." is the claim's namespace, "*" is all
                  namespaces and "~" is none. By default, the same namespaces see them as without the claim. Callers in ambient
                  mode ignore exportTo.
                items:
                  maxLength: 63
                  type: string
                  x-kubernetes-validations:
                  - message: must be the name of a namespace (letters, digits and
                      dashes), or . for this namespace, * for all or ~ for none
                    rule: self.matches(r'^\s*([.*~]|[a-zA-Z0-9]([-a-zA-Z0-9]*[a-zA-Z0-9])?)\s*$')
                maxItems: 64
                type: array
                x-kubernetes-validations:
                - message: 'an empty list would open the hosts to every namespace:
                    write ["."] for this namespace alone, or ["*"] for all'
                  rule: size(self) > 0
                - message: '* and ~ can''t be combined with other items'
                  rule: size(self) < 2 || self.all(n, !(n.trim() in ['*', '~']))
              extraPorts:
                description: |-
                  extraPorts lists ports that the instances listen on but don't register in Consul. Traffic to each goes to the
                  same port number on every instance. Example: [{port: 8008, protocol: HTTP}].
                items:
                  description: ExtraPort is a port that the instances listen on but
                    don't register in Consul.
                  properties:
                    port:
                      description: port is the port that callers dial and that the
                        instances listen on.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    protocol:
                      description: protocol is the port's protocol, such as HTTP.
                        The default is the IstioSink's defaultProtocol.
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
                description: health configures which instances get traffic, depending
                  on their Consul health checks.
                properties:
                  keepAllWhenAllFail:
                    description: |-
                      keepAllWhenAllFail sends traffic to all instances, except those in maintenance, while none of them is healthy.
                      That guards against a broken health check. The default is false, which leaves the host with no endpoints.
                    type: boolean
                  routeWarning:
                    description: |-
                      routeWarning decides whether instances whose health is warning get traffic. The default is true, and they then
                      have their warning weight from Consul.
                    type: boolean
                type: object
              labels:
                description: |-
                  labels selects which Consul tags and Meta become labels of the endpoints, for use in a DestinationRule's
                  subsets.
                properties:
                  meta:
                    description: |-
                      meta lists globs for the Meta keys that become labels. If this isn't set, all keys become labels, and with []
                      none does. Example: [version, "team-*"].
                    items:
                      description: Glob is a pattern that matches a whole name, in
                        any letter case. * matches any text and ? matches one character.
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 64
                    type: array
                  tags:
                    description: |-
                      tags lists globs for the tags that become labels. A tag of the form key=value or key|value is matched by its
                      key. If this isn't set, all tags become labels, and with [] none does. Example: [version, canary].
                    items:
                      description: Glob is a pattern that matches a whole name, in
                        any letter case. * matches any text and ? matches one character.
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 64
                    type: array
                type: object
              podPort:
                description: podPort is the port that the pods of podSelector listen
                  on. The default is the port that callers dial.
                format: int32
                maximum: 65535
                minimum: 1
                type: integer
              podSelector:
                additionalProperties:
                  description: LabelValue is the value of a Kubernetes label.
                  maxLength: 63
                  type: string
                  x-kubernetes-validations:
                  - message: must be letters, digits, dashes, underscores and dots,
                      with a letter or a digit at each end
                    rule: self.matches(r'^[a-zA-Z0-9]([-_.a-zA-Z0-9]*[a-zA-Z0-9])?$')
                description: |-
                  podSelector adds the pods with these labels, in the claim's namespace, to the service's host beside its Consul
                  instances. The host then stays in the mesh even if the service is deregistered. Use it to move a service from
                  VMs to pods. It must not contain the selector of another claim in the namespace, or be contained in one. When you
                  change a value, the host has only Consul's instances for about two seconds. Example: {app: shop}.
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
                description: |-
                  port is the port that callers dial. Each instance gets the traffic on the port that it registered. The default
                  is the IstioSink's setting, or else the port that the host already has.
                format: int32
                maximum: 65535
                minimum: 1
                type: integer
              ports:
                description: |-
                  ports lists named ports that the service's hosts must always have. An instance that lacks one of them gets no
                  traffic at all. Example: [{name: admin, port: 9000, protocol: HTTP}].
                items:
                  description: |-
                    NamedPort is an additional port that instances register by name: in Consul's Ports, as the Meta key port-<name>,
                    or as a tagged address.
                  properties:
                    name:
                      description: name is the name of the port in Consul, such as
                        admin for the Meta key port-admin.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be letters, digits, dashes and underscores,
                          with a letter or a digit at each end
                        rule: self.matches(r'^\s*[a-zA-Z0-9]([-_a-zA-Z0-9]*[a-zA-Z0-9])?\s*$')
                    port:
                      description: |-
                        port is the port that callers dial. The default is the number that most instances use when the port is added to
                        the host.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    protocol:
                      description: |-
                        protocol is the port's protocol, such as HTTP. By default it is taken from the port's name, as in grpc or
                        http-admin, or from the scheme of its tagged address. Otherwise the IstioSink's defaultProtocol applies.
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
                description: |-
                  protocol is the protocol of the host's main port: HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS, TCP, MONGO, MYSQL or
                  REDIS. The default is the IstioSink's setting, or else the protocol that most instances declare.
                maxLength: 12
                type: string
                x-kubernetes-validations:
                - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS, TCP, MONGO,
                    MYSQL or REDIS
                  rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2', 'GRPC',
                    'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
              register:
                description: |-
                  register has the sink's ConsulRegistrar register the pods of podSelector in Consul, for the callers that still
                  ask Consul. Set it to {} for the defaults. It is off by default.
                properties:
                  address:
                    description: |-
                      address is the IP address or hostname of a gateway or a load balancer, for callers that can't reach pods. It is
                      registered in place of the pods, and passes while any of them is Ready. Its port is the one that callers dial,
                      unless it has its own. Example: shop-lb.example.com:8080.
                    maxLength: 260
                    type: string
                    x-kubernetes-validations:
                    - message: must be an IP address or a hostname, with an optional
                        port, such as shop-lb.example.com:8080
                      rule: self.trim().matches(r'^(?i)([0-9a-f:.]+|([a-z0-9]([-a-z0-9.]*)|\[[0-9a-f:.]+\])(:[0-9]{1,5})?)$')
                  meta:
                    additionalProperties:
                      description: MetaValue is a value in an instance's Meta.
                      maxLength: 512
                      type: string
                      x-kubernetes-validations:
                      - message: must be at most 512 bytes
                        rule: size(bytes(self)) <= 512
                    description: 'meta is given to each instance as its Meta. Example:
                      {team: shop}.'
                    maxProperties: 32
                    type: object
                    x-kubernetes-validations:
                    - message: each key must be up to 128 letters, digits, dashes
                        and underscores
                      rule: self.all(key, key.matches('^[-_a-zA-Z0-9]{1,128}$'))
                    - message: external-source, and keys that start with consul- or
                        registrar-, are reserved
                      rule: self.all(key, !key.matches('^(?i)(consul-|registrar-|external-source$)'))
                  tags:
                    description: 'tags are given to each instance. Example: [http,
                      v2].'
                    items:
                      maxLength: 255
                      type: string
                    maxItems: 32
                    type: array
                type: object
              service:
                description: service is the name of the service in Consul, in any
                  letter case. Globs aren't supported. It can't be changed.
                maxLength: 256
                type: string
                x-kubernetes-validations:
                - message: must name a service
                  rule: self.trim() != ''
                - message: 'can''t be changed: create another ServiceClaim instead'
                  rule: self == oldSelf
              serviceAccount:
                description: |-
                  serviceAccount is the ServiceAccount, in the claim's namespace, whose identity the instances have. Setting it
                  turns on mutual TLS, so the instances need sidecars.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: 'must be the name of a Kubernetes object: lower-case letters,
                    digits, dashes and dots, with a letter or a digit at each end'
                  rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
              sink:
                description: sink refers to the IstioSink that routes the service.
                  It can't be changed.
                properties:
                  name:
                    description: name is the name of the IstioSink.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: 'must be the name of a Kubernetes object: lower-case
                        letters, digits, dashes and dots, with a letter or a digit
                        at each end'
                      rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                  namespace:
                    description: namespace is the namespace of the IstioSink. The
                      default is the claim's namespace.
                    maxLength: 63
                    type: string
                    x-kubernetes-validations:
                    - message: 'must be the name of one namespace: lower-case letters,
                        digits and dashes, with a letter or a digit at each end'
                      rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: 'can''t be changed: create another ServiceClaim instead'
                  rule: self == oldSelf
              subjectAltNames:
                description: |-
                  subjectAltNames lists the names that callers accept in the instances' certificates. Example:
                  ["spiffe://cluster.local/ns/shop/sa/shop"].
                items:
                  maxLength: 512
                  type: string
                maxItems: 32
                type: array
            required:
            - service
            - sink
            type: object
            x-kubernetes-validations:
            - message: register needs a podSelector, which says whose pods to register
              rule: '!has(self.register) || has(self.podSelector)'
          status:
            description: status shows whether the claim is in effect, and the service's
              hosts and problems.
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
                description: appliedGeneration is the generation of the claim that
                  hosts, instances and problems reflect.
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
                description: hosts lists the service's hosts in the mesh, starting
                  with the main one.
                items:
                  description: HostStatus describes one host.
                  properties:
                    endpoints:
                      description: endpoints is the number of Consul instances that
                        get the host's traffic. Pods aren't counted.
                      format: int32
                      type: integer
                    name:
                      description: name is the hostname that callers dial, such as
                        shop.service.consul.
                      type: string
                    ports:
                      description: ports lists the ports that callers can dial.
                      items:
                        description: PortStatus describes one port of a host.
                        properties:
                          port:
                            description: port is the port number.
                            format: int32
                            type: integer
                          protocol:
                            description: |-
                              protocol is the protocol that Istio uses for the port, such as HTTP. It is empty where Istio detects the
                              protocol of each connection.
                            type: string
                        required:
                        - port
                        - protocol
                        type: object
                      type: array
                    virtualIP:
                      description: virtualIP is the address that the host resolves
                        to in the mesh. It is absent if the resolution is NONE.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              instances:
                description: instances is the number of the service's Consul instances
                  that get traffic. Pods aren't counted.
                format: int32
                type: integer
              observedGeneration:
                description: |-
                  ObservedGeneration is the 'Generation' of the Service that
                  was last processed by the controller.
                format: int64
                type: integer
              podPort:
                description: podPort is the setting podPort that is in force, from
                  the claim or from the IstioSink.
                format: int32
                type: integer
              pods:
                description: pods is the number of running pods that podSelector selects.
                  It is absent for a claim with no podSelector.
                format: int32
                type: integer
              problems:
                description: problems lists what is wrong with the service, such as
                  an instance that was skipped or a write that was refused.
                items:
                  description: Problem describes something that is wrong with one
                    Consul service, such as an instance that was skipped.
                  properties:
                    message:
                      description: message explains the problem.
                      type: string
                    reason:
                      description: reason is the kind of problem, as one CamelCase
                        word such as InvalidPort.
                      type: string
                    service:
                      description: service is the name of the Consul service that
                        has the problem.
                      type: string
                  required:
                  - message
                  - reason
                  - service
                  type: object
                type: array
              readyPods:
                description: readyPods is the number of those pods that are Ready,
                  and so get traffic.
                format: int32
                type: integer
              registeredInstances:
                description: |-
                  registeredInstances is the number of the service's instances in Consul, including those that get no traffic,
                  such as unhealthy ones and those that stand for pods.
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
