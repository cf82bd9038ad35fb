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
    duck.knative.dev/addressable: "true"
    knative.dev/crd-install: "true"
  name: istiosinks.sinks.knative.dev
spec:
  group: sinks.knative.dev
  names:
    categories:
    - all
    - knative
    - sink
    kind: IstioSink
    listKind: IstioSinkList
    plural: istiosinks
    singular: istiosink
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.address.url
      name: URL
      type: string
    - jsonPath: .status.services
      name: Services
      type: integer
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
          IstioSink receives the events of ConsulSources, and keeps ServiceEntries and WorkloadEntries
          equal to them: in its own namespace, or in that of a service's ServiceClaim.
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
            description: Spec says which sources to obey, and how their services appear
              in the mesh.
            properties:
              address:
                description: |-
                  Address is the address to route to: service (the default), node, or a tagged address such as wan.
                  An instance that lacks it falls back to its service address, and then to its node's.
                maxLength: 64
                type: string
              defaultProtocol:
                description: DefaultProtocol stands in where neither protocol nor
                  an instance says anything. The default is TCP.
                maxLength: 12
                type: string
                x-kubernetes-validations:
                - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS, TCP, MONGO,
                    MYSQL or REDIS
                  rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2', 'GRPC',
                    'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
              delegations:
                description: Delegations say which namespaces may take which services,
                  with a ServiceClaim.
                items:
                  description: Delegation lets the ServiceClaims of one namespace
                    take some services.
                  properties:
                    namespace:
                      description: Namespace is the team's namespace.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    services:
                      description: Services are names in Consul, or globs.
                      items:
                        description: 'Glob matches a whole name in any letter case:
                          * is any text and ? is one character.'
                        maxLength: 256
                        minLength: 1
                        type: string
                      maxItems: 256
                      minItems: 1
                      type: array
                  required:
                  - namespace
                  - services
                  type: object
                maxItems: 512
                type: array
              deletionPolicy:
                default: Retain
                description: |-
                  DeletionPolicy says what becomes of the entries when this IstioSink is deleted:
                  Retain leaves them for a new sink of the same name to adopt, and Delete removes them.
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: must be Retain or Delete
                  rule: self.trim().lowerAscii() in ['retain', 'delete']
              endpoints:
                description: |-
                  Endpoints is WorkloadEntries (the default: an object for each instance), Inline, which lists
                  the instances in their hosts' ServiceEntries and costs istiod far less in a big catalog, or Auto,
                  which gives a small catalog the first and a big one the second.
                  A host whose instances share an address gets WorkloadEntries all the same.
                  Where the output is MCP, endpoints are inline unless this is set to WorkloadEntries.
                maxLength: 20
                type: string
                x-kubernetes-validations:
                - message: must be WorkloadEntries, Inline or Auto
                  rule: self.trim().lowerAscii() in ['workloadentries', 'inline',
                    'auto']
              entryMetadata:
                description: EntryMetadata holds labels and annotations for the service's
                  ServiceEntries.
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
              exclude:
                description: |-
                  Exclude leaves the service out of the mesh.
                  The service "consul" is left out unless this is set to false.
                type: boolean
              exportTo:
                description: |-
                  ExportTo lists the namespaces that see the hosts: "." is the sink's own, "*" is all and "~" is none.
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
                  don't register. Each reaches the same port of every instance.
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
              hosts:
                description: Hosts says which hosts the service gets.
                properties:
                  aliases:
                    description: |-
                      Aliases are further hosts. {name} stands for the service and {dc} for the datacenter:
                      "{name}" is the bare name, and "{name}.service.{dc}.consul" reaches one datacenter.
                    items:
                      maxLength: 200
                      pattern: ^\s*([-.a-zA-Z0-9]|\{name\}|\{dc\})+\s*$
                      type: string
                    maxItems: 16
                    type: array
                  datacenters:
                    description: Datacenters adds [<tag>.]<service>.service.<datacenter>.consul
                      for every source, the first one too.
                    type: boolean
                  mergeDatacenters:
                    description: MergeDatacenters puts the instances of all sources
                      under one host, each with its locality.
                    type: boolean
                  suffix:
                    description: Suffix follows the service's name. The default is
                      service.consul.
                    maxLength: 100
                    type: string
                    x-kubernetes-validations:
                    - message: must be a domain name, such as service.consul
                      rule: self.trim().matches('^(?i)[.]?([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?[.])*[a-z]([-a-z0-9]{0,61}[a-z0-9])?[.]?$')
                  tags:
                    description: |-
                      Tags each add a host <tag>.<host>, for the instances that have the tag at the time. They can be globs,
                      such as "*", which pass over the tags that can't be part of a host. A service gets 32 such hosts at most.
                    items:
                      description: Tag is a Consul tag that can be part of a host.
                      maxLength: 63
                      pattern: ^\s*[a-zA-Z0-9*?]([-.a-zA-Z0-9*?]*[a-zA-Z0-9*?])?\s*$
                      type: string
                    maxItems: 32
                    type: array
                type: object
              includeConnect:
                description: IncludeConnect routes to Connect proxies and gateways,
                  which are left out by default.
                type: boolean
              includeKubernetes:
                description: IncludeKubernetes routes to instances that consul-k8s
                  registered, which are left out by default.
                type: boolean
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
              location:
                description: Location is MESH_INTERNAL (the default) or MESH_EXTERNAL.
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: must be MESH_INTERNAL or MESH_EXTERNAL
                  rule: self.trim().upperAscii() in ['MESH_INTERNAL', 'MESH_EXTERNAL']
              mcp:
                description: MCP says how istiod is served where the output is MCP.
                properties:
                  fullBodies:
                    description: |-
                      FullBodies puts every entry's content into every answer. By default, an entry that istiod has already
                      is only named with its version, which makes a change in a big catalog several times quicker.
                    type: boolean
                  tls:
                    description: |-
                      TLS is Disabled (the default), Strict, or Permissive, which serves a port of each kind while istiod moves over.
                      The certificate is from the sink's own CA.
                    maxLength: 16
                    type: string
                    x-kubernetes-validations:
                    - message: must be Disabled, Permissive or Strict
                      rule: self.trim().lowerAscii() in ['disabled', 'permissive',
                        'strict']
                type: object
              network:
                description: Network is the instances' Istio network.
                maxLength: 63
                type: string
              output:
                description: |-
                  Output is Kubernetes (the default), which writes the entries to the API server, or MCP, which serves them to istiod.
                  After a change, the old output is kept up to date too, until retiredOutput names it.
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: must be Kubernetes or MCP
                  rule: self.trim().lowerAscii() in ['kubernetes', 'mcp']
              paused:
                description: Paused stops all changes to the mesh, those of health
                  too. The sink goes on taking events, and catches up when this is
                  unset.
                type: boolean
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
                  PodSelector adds the pods with these labels, in the sink's namespace, to one service's host.
                  The host then stays when the service leaves Consul.
                maxProperties: 16
                minProperties: 1
                type: object
              pods:
                description: Pods shapes the sink's pods.
                properties:
                  affinity:
                    description: Affinity is as in a pod's spec.
                    properties:
                      nodeAffinity:
                        description: Describes node affinity scheduling rules for
                          the pod.
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              The scheduler will prefer to schedule pods to nodes that satisfy
                              the affinity expressions specified by this field, but it may choose
                              a node that violates one or more of the expressions. The node that is
                              most preferred is the one with the greatest sum of weights, i.e.
                              for each node that meets all of the scheduling requirements (resource
                              request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding
                              "weight" to the sum if the node matches the corresponding matchExpressions; the
                              node(s) with the highest sum are the most preferred.
                            items:
                              description: |-
                                An empty preferred scheduling term matches all objects with implicit weight 0
                                (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is also a no-op).
                              properties:
                                preference:
                                  description: A node selector term, associated with
                                    the corresponding weight.
                                  properties:
                                    matchExpressions:
                                      description: A list of node selector requirements
                                        by node's labels.
                                      items:
                                        description: |-
                                          A node selector requirement is a selector that contains values, a key, and an operator
                                          that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector
                                              applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              Represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                            type: string
                                          values:
                                            description: |-
                                              An array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. If the operator is Gt or Lt, the values
                                              array must have a single element, which will be interpreted as an integer.
                                              This array is replaced during a strategic merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchFields:
                                      description: A list of node selector requirements
                                        by node's fields.
                                      items:
                                        description: |-
                                          A node selector requirement is a selector that contains values, a key, and an operator
                                          that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector
                                              applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              Represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                            type: string
                                          values:
                                            description: |-
                                              An array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. If the operator is Gt or Lt, the values
                                              array must have a single element, which will be interpreted as an integer.
                                              This array is replaced during a strategic merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                  x-kubernetes-map-type: atomic
                                weight:
                                  description: Weight associated with matching the
                                    corresponding nodeSelectorTerm, in the range 1-100.
                                  format: int32
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              If the affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node.
                              If the affinity requirements specified by this field cease to be met
                              at some point during pod execution (e.g. due to an update), the system
                              may or may not try to eventually evict the pod from its node.
                            properties:
                              nodeSelectorTerms:
                                description: Required. A list of node selector terms.
                                  The terms are ORed.
                                items:
                                  description: |-
                                    A null or empty node selector term matches no objects. The requirements of
                                    them are ANDed.
                                    The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                                  properties:
                                    matchExpressions:
                                      description: A list of node selector requirements
                                        by node's labels.
                                      items:
                                        description: |-
                                          A node selector requirement is a selector that contains values, a key, and an operator
                                          that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector
                                              applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              Represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                            type: string
                                          values:
                                            description: |-
                                              An array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. If the operator is Gt or Lt, the values
                                              array must have a single element, which will be interpreted as an integer.
                                              This array is replaced during a strategic merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchFields:
                                      description: A list of node selector requirements
                                        by node's fields.
                                      items:
                                        description: |-
                                          A node selector requirement is a selector that contains values, a key, and an operator
                                          that relates the key and values.
                                        properties:
                                          key:
                                            description: The label key that the selector
                                              applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              Represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                                            type: string
                                          values:
                                            description: |-
                                              An array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. If the operator is Gt or Lt, the values
                                              array must have a single element, which will be interpreted as an integer.
                                              This array is replaced during a strategic merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                  x-kubernetes-map-type: atomic
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - nodeSelectorTerms
                            type: object
                            x-kubernetes-map-type: atomic
                        type: object
                      podAffinity:
                        description: Describes pod affinity scheduling rules (e.g.
                          co-locate this pod in the same node, zone, etc. as some
                          other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              The scheduler will prefer to schedule pods to nodes that satisfy
                              the affinity expressions specified by this field, but it may choose
                              a node that violates one or more of the expressions. The node that is
                              most preferred is the one with the greatest sum of weights, i.e.
                              for each node that meets all of the scheduling requirements (resource
                              request, requiredDuringScheduling affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and adding
                              "weight" to the sum if the node has pods which matches the corresponding podAffinityTerm; the
                              node(s) with the highest sum are the most preferred.
                            items:
                              description: The weights of all of the matched WeightedPodAffinityTerm
                                fields are added per-node to find the most preferred
                                node(s)
                              properties:
                                podAffinityTerm:
                                  description: Required. A pod affinity term, associated
                                    with the corresponding weight.
                                  properties:
                                    labelSelector:
                                      description: |-
                                        A label query over a set of resources, in this case pods.
                                        If it's null, this PodAffinityTerm matches with no Pods.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      description: |-
                                        MatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                        Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      description: |-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                        Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      description: |-
                                        A label query over the set of namespaces that the term applies to.
                                        The term is applied to the union of the namespaces selected by this field
                                        and the ones listed in the namespaces field.
                                        null selector and null or empty namespaces list means "this pod's namespace".
                                        An empty selector ({}) matches all namespaces.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      description: |-
                                        namespaces specifies a static list of namespace names that the term applies to.
                                        The term is applied to the union of the namespaces listed in this field
                                        and the ones selected by namespaceSelector.
                                        null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      description: |-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                        the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                        whose value of the label with key topologyKey matches that of any node on which any of the
                                        selected pods is running.
                                        Empty topologyKey is not allowed.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  description: |-
                                    weight associated with matching the corresponding podAffinityTerm,
                                    in the range 1-100.
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              If the affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node.
                              If the affinity requirements specified by this field cease to be met
                              at some point during pod execution (e.g. due to a pod label update), the
                              system may or may not try to eventually evict the pod from its node.
                              When there are multiple elements, the lists of nodes corresponding to each
                              podAffinityTerm are intersected, i.e. all terms must be satisfied.
                            items:
                              description: |-
                                Defines a set of pods (namely those matching the labelSelector
                                relative to the given namespace(s)) that this pod should be
                                co-located (affinity) or not co-located (anti-affinity) with,
                                where co-located is defined as running on a node whose value of
                                the label with key <topologyKey> matches that of any node on which
                                a pod of the set of pods is running
                              properties:
                                labelSelector:
                                  description: |-
                                    A label query over a set of resources, in this case pods.
                                    If it's null, this PodAffinityTerm matches with no Pods.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              operator represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: |-
                                              values is an array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. This array is replaced during a strategic
                                              merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: |-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                matchLabelKeys:
                                  description: |-
                                    MatchLabelKeys is a set of pod label keys to select which pods will
                                    be taken into consideration. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                    to select the group of existing pods which pods will be taken into consideration
                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                    pod labels will be ignored. The default value is empty.
                                    The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                    Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                mismatchLabelKeys:
                                  description: |-
                                    MismatchLabelKeys is a set of pod label keys to select which pods will
                                    be taken into consideration. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                    to select the group of existing pods which pods will be taken into consideration
                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                    pod labels will be ignored. The default value is empty.
                                    The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                    Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                namespaceSelector:
                                  description: |-
                                    A label query over the set of namespaces that the term applies to.
                                    The term is applied to the union of the namespaces selected by this field
                                    and the ones listed in the namespaces field.
                                    null selector and null or empty namespaces list means "this pod's namespace".
                                    An empty selector ({}) matches all namespaces.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              operator represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: |-
                                              values is an array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. This array is replaced during a strategic
                                              merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: |-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                namespaces:
                                  description: |-
                                    namespaces specifies a static list of namespace names that the term applies to.
                                    The term is applied to the union of the namespaces listed in this field
                                    and the ones selected by namespaceSelector.
                                    null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                topologyKey:
                                  description: |-
                                    This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                    the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                    whose value of the label with key topologyKey matches that of any node on which any of the
                                    selected pods is running.
                                    Empty topologyKey is not allowed.
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      podAntiAffinity:
                        description: Describes pod anti-affinity scheduling rules
                          (e.g. avoid putting this pod in the same node, zone, etc.
                          as some other pod(s)).
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              The scheduler will prefer to schedule pods to nodes that satisfy
                              the anti-affinity expressions specified by this field, but it may choose
                              a node that violates one or more of the expressions. The node that is
                              most preferred is the one with the greatest sum of weights, i.e.
                              for each node that meets all of the scheduling requirements (resource
                              request, requiredDuringScheduling anti-affinity expressions, etc.),
                              compute a sum by iterating through the elements of this field and subtracting
                              "weight" from the sum if the node has pods which matches the corresponding podAffinityTerm; the
                              node(s) with the highest sum are the most preferred.
                            items:
                              description: The weights of all of the matched WeightedPodAffinityTerm
                                fields are added per-node to find the most preferred
                                node(s)
                              properties:
                                podAffinityTerm:
                                  description: Required. A pod affinity term, associated
                                    with the corresponding weight.
                                  properties:
                                    labelSelector:
                                      description: |-
                                        A label query over a set of resources, in this case pods.
                                        If it's null, this PodAffinityTerm matches with no Pods.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      description: |-
                                        MatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                        Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      description: |-
                                        MismatchLabelKeys is a set of pod label keys to select which pods will
                                        be taken into consideration. The keys are used to lookup values from the
                                        incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                        to select the group of existing pods which pods will be taken into consideration
                                        for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                        pod labels will be ignored. The default value is empty.
                                        The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                        Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      description: |-
                                        A label query over the set of namespaces that the term applies to.
                                        The term is applied to the union of the namespaces selected by this field
                                        and the ones listed in the namespaces field.
                                        null selector and null or empty namespaces list means "this pod's namespace".
                                        An empty selector ({}) matches all namespaces.
                                      properties:
                                        matchExpressions:
                                          description: matchExpressions is a list
                                            of label selector requirements. The requirements
                                            are ANDed.
                                          items:
                                            description: |-
                                              A label selector requirement is a selector that contains values, a key, and an operator that
                                              relates the key and values.
                                            properties:
                                              key:
                                                description: key is the label key
                                                  that the selector applies to.
                                                type: string
                                              operator:
                                                description: |-
                                                  operator represents a key's relationship to a set of values.
                                                  Valid operators are In, NotIn, Exists and DoesNotExist.
                                                type: string
                                              values:
                                                description: |-
                                                  values is an array of string values. If the operator is In or NotIn,
                                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                                  the values array must be empty. This array is replaced during a strategic
                                                  merge patch.
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          description: |-
                                            matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                            map is equivalent to an element of matchExpressions, whose key field is "key", the
                                            operator is "In", and the values array contains only "value". The requirements are ANDed.
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      description: |-
                                        namespaces specifies a static list of namespace names that the term applies to.
                                        The term is applied to the union of the namespaces listed in this field
                                        and the ones selected by namespaceSelector.
                                        null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      description: |-
                                        This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                        the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                        whose value of the label with key topologyKey matches that of any node on which any of the
                                        selected pods is running.
                                        Empty topologyKey is not allowed.
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  description: |-
                                    weight associated with matching the corresponding podAffinityTerm,
                                    in the range 1-100.
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          requiredDuringSchedulingIgnoredDuringExecution:
                            description: |-
                              If the anti-affinity requirements specified by this field are not met at
                              scheduling time, the pod will not be scheduled onto the node.
                              If the anti-affinity requirements specified by this field cease to be met
                              at some point during pod execution (e.g. due to a pod label update), the
                              system may or may not try to eventually evict the pod from its node.
                              When there are multiple elements, the lists of nodes corresponding to each
                              podAffinityTerm are intersected, i.e. all terms must be satisfied.
                            items:
                              description: |-
                                Defines a set of pods (namely those matching the labelSelector
                                relative to the given namespace(s)) that this pod should be
                                co-located (affinity) or not co-located (anti-affinity) with,
                                where co-located is defined as running on a node whose value of
                                the label with key <topologyKey> matches that of any node on which
                                a pod of the set of pods is running
                              properties:
                                labelSelector:
                                  description: |-
                                    A label query over a set of resources, in this case pods.
                                    If it's null, this PodAffinityTerm matches with no Pods.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              operator represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: |-
                                              values is an array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. This array is replaced during a strategic
                                              merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: |-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                matchLabelKeys:
                                  description: |-
                                    MatchLabelKeys is a set of pod label keys to select which pods will
                                    be taken into consideration. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key in (value)`
                                    to select the group of existing pods which pods will be taken into consideration
                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                    pod labels will be ignored. The default value is empty.
                                    The same key is forbidden to exist in both matchLabelKeys and labelSelector.
                                    Also, matchLabelKeys cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                mismatchLabelKeys:
                                  description: |-
                                    MismatchLabelKeys is a set of pod label keys to select which pods will
                                    be taken into consideration. The keys are used to lookup values from the
                                    incoming pod labels, those key-value labels are merged with `labelSelector` as `key notin (value)`
                                    to select the group of existing pods which pods will be taken into consideration
                                    for the incoming pod's pod (anti) affinity. Keys that don't exist in the incoming
                                    pod labels will be ignored. The default value is empty.
                                    The same key is forbidden to exist in both mismatchLabelKeys and labelSelector.
                                    Also, mismatchLabelKeys cannot be set when labelSelector isn't set.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                namespaceSelector:
                                  description: |-
                                    A label query over the set of namespaces that the term applies to.
                                    The term is applied to the union of the namespaces selected by this field
                                    and the ones listed in the namespaces field.
                                    null selector and null or empty namespaces list means "this pod's namespace".
                                    An empty selector ({}) matches all namespaces.
                                  properties:
                                    matchExpressions:
                                      description: matchExpressions is a list of label
                                        selector requirements. The requirements are
                                        ANDed.
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            description: key is the label key that
                                              the selector applies to.
                                            type: string
                                          operator:
                                            description: |-
                                              operator represents a key's relationship to a set of values.
                                              Valid operators are In, NotIn, Exists and DoesNotExist.
                                            type: string
                                          values:
                                            description: |-
                                              values is an array of string values. If the operator is In or NotIn,
                                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                              the values array must be empty. This array is replaced during a strategic
                                              merge patch.
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      description: |-
                                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                namespaces:
                                  description: |-
                                    namespaces specifies a static list of namespace names that the term applies to.
                                    The term is applied to the union of the namespaces listed in this field
                                    and the ones selected by namespaceSelector.
                                    null or empty namespaces list and null namespaceSelector means "this pod's namespace".
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                topologyKey:
                                  description: |-
                                    This pod should be co-located (affinity) or not co-located (anti-affinity) with the pods matching
                                    the labelSelector in the specified namespaces, where co-located is defined as running on a node
                                    whose value of the label with key topologyKey matches that of any node on which any of the
                                    selected pods is running.
                                    Empty topologyKey is not allowed.
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: a weight under nodeAffinity is out of range
                      rule: '!has(self.nodeAffinity) || !has(self.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution)
                        || self.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(p,
                        p.weight >= -2147483648 && p.weight <= 2147483647)'
                    - message: a weight under podAffinity is out of range
                      rule: '!has(self.podAffinity) || !has(self.podAffinity.preferredDuringSchedulingIgnoredDuringExecution)
                        || self.podAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(p,
                        p.weight >= -2147483648 && p.weight <= 2147483647)'
                    - message: a weight under podAntiAffinity is out of range
                      rule: '!has(self.podAntiAffinity) || !has(self.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution)
                        || self.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.all(p,
                        p.weight >= -2147483648 && p.weight <= 2147483647)'
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations are added to the pods.
                    type: object
                  imagePullSecrets:
                    description: ImagePullSecrets are as in a pod's spec.
                    items:
                      description: |-
                        LocalObjectReference contains enough information to let you locate the
                        referenced object inside the same namespace.
                      properties:
                        name:
                          default: ""
                          description: |-
                            Name of the referent.
                            This field is effectively required, but due to backwards compatibility is
                            allowed to be empty. Instances of this type with an empty value here are
                            almost certainly wrong.
                            More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                    type: array
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels are added to the pods.
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: NodeSelector is as in a pod's spec.
                    type: object
                  priorityClassName:
                    description: PriorityClassName is as in a pod's spec.
                    type: string
                  replicas:
                    description: Replicas is the number of pods. One works and the
                      others stand by. The default is 1.
                    format: int32
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: must be 2147483647 at most
                      rule: self <= 2147483647
                  resources:
                    description: Resources replaces the container's default requests
                      and limits.
                    properties:
                      claims:
                        description: |-
                          Claims lists the names of resources, defined in spec.resourceClaims,
                          that are used by this container.

                          This field depends on the
                          DynamicResourceAllocation feature gate.

                          This field is immutable. It can only be set for containers.
                        items:
                          description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                          properties:
                            name:
                              description: |-
                                Name must match the name of one entry in pod.spec.resourceClaims of
                                the Pod where this field is used. It makes that resource available
                                inside a container.
                              type: string
                            request:
                              description: |-
                                Request is the name chosen for a request in the referenced claim.
                                If empty, everything from the claim is made available, otherwise
                                only the result of this request.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        description: |-
                          Limits describes the maximum amount of compute resources allowed.
                          More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                        type: object
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        description: |-
                          Requests describes the minimum amount of compute resources required.
                          If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                          otherwise to an implementation-defined value. Requests cannot exceed Limits.
                          More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                        type: object
                    type: object
                  tolerations:
                    description: Tolerations are as in a pod's spec.
                    items:
                      description: |-
                        The pod this Toleration is attached to tolerates any taint that matches
                        the triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: |-
                            Effect indicates the taint effect to match. Empty means match all taint effects.
                            When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: |-
                            Key is the taint key that the toleration applies to. Empty means match all taint keys.
                            If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                          type: string
                        operator:
                          description: |-
                            Operator represents a key's relationship to the value.
                            Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                            Exists is equivalent to wildcard for value, so that a pod can
                            tolerate all taints of a particular category.
                            Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                          type: string
                        tolerationSeconds:
                          description: |-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                            it is not set, which means tolerate the taint forever (do not evict). Zero and
                            negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: |-
                            Value is the taint value the toleration matches to.
                            If the operator is Exists, the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    type: array
                  topologySpreadConstraints:
                    description: TopologySpreadConstraints are as in a pod's spec.
                    items:
                      description: TopologySpreadConstraint specifies how to spread
                        matching pods among the given topology.
                      properties:
                        labelSelector:
                          description: |-
                            LabelSelector is used to find matching pods.
                            Pods that match this label selector are counted to determine the number of pods
                            in their corresponding topology domain.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        matchLabelKeys:
                          description: |-
                            MatchLabelKeys is a set of pod label keys to select the pods over which
                            spreading will be calculated. The keys are used to lookup values from the
                            incoming pod labels, those key-value labels are ANDed with labelSelector
                            to select the group of existing pods over which spreading will be calculated
                            for the incoming pod. The same key is forbidden to exist in both MatchLabelKeys and LabelSelector.
                            MatchLabelKeys cannot be set when LabelSelector isn't set.
                            Keys that don't exist in the incoming pod labels will
                            be ignored. A null or empty list means only match against labelSelector.

                            This is a beta field and requires the MatchLabelKeysInPodTopologySpread feature gate to be enabled (enabled by default).
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        maxSkew:
                          description: |-
                            MaxSkew describes the degree to which pods may be unevenly distributed.
                            When `whenUnsatisfiable=DoNotSchedule`, it is the maximum permitted difference
                            between the number of matching pods in the target topology and the global minimum.
                            The global minimum is the minimum number of matching pods in an eligible domain
                            or zero if the number of eligible domains is less than MinDomains.
                            For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same
                            labelSelector spread as 2/2/1:
                            In this case, the global minimum is 1.
                            | zone1 | zone2 | zone3 |
                            |  P P  |  P P  |   P   |
                            - if MaxSkew is 1, incoming pod can only be scheduled to zone3 to become 2/2/2;
                            scheduling it onto zone1(zone2) would make the ActualSkew(3-1) on zone1(zone2)
                            violate MaxSkew(1).
                            - if MaxSkew is 2, incoming pod can be scheduled onto any zone.
                            When `whenUnsatisfiable=ScheduleAnyway`, it is used to give higher precedence
                            to topologies that satisfy it.
                            It's a required field. Default value is 1 and 0 is not allowed.
                          format: int32
                          type: integer
                        minDomains:
                          description: |-
                            MinDomains indicates a minimum number of eligible domains.
                            When the number of eligible domains with matching topology keys is less than minDomains,
                            Pod Topology Spread treats "global minimum" as 0, and then the calculation of Skew is performed.
                            And when the number of eligible domains with matching topology keys equals or greater than minDomains,
                            this value has no effect on scheduling.
                            As a result, when the number of eligible domains is less than minDomains,
                            scheduler won't schedule more than maxSkew Pods to those domains.
                            If value is nil, the constraint behaves as if MinDomains is equal to 1.
                            Valid values are integers greater than 0.
                            When value is not nil, WhenUnsatisfiable must be DoNotSchedule.

                            For example, in a 3-zone cluster, MaxSkew is set to 2, MinDomains is set to 5 and pods with the same
                            labelSelector spread as 2/2/2:
                            | zone1 | zone2 | zone3 |
                            |  P P  |  P P  |  P P  |
                            The number of domains is less than 5(MinDomains), so "global minimum" is treated as 0.
                            In this situation, new pod with the same labelSelector cannot be scheduled,
                            because computed skew will be 3(3 - 0) if new Pod is scheduled to any of the three zones,
                            it will violate MaxSkew.
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          description: |-
                            NodeAffinityPolicy indicates how we will treat Pod's nodeAffinity/nodeSelector
                            when calculating pod topology spread skew. Options are:
                            - Honor: only nodes matching nodeAffinity/nodeSelector are included in the calculations.
                            - Ignore: nodeAffinity/nodeSelector are ignored. All nodes are included in the calculations.

                            If this value is nil, the behavior is equivalent to the Honor policy.
                          type: string
                        nodeTaintsPolicy:
                          description: |-
                            NodeTaintsPolicy indicates how we will treat node taints when calculating
                            pod topology spread skew. Options are:
                            - Honor: nodes without taints, along with tainted nodes for which the incoming pod
                            has a toleration, are included.
                            - Ignore: node taints are ignored. All nodes are included.

                            If this value is nil, the behavior is equivalent to the Ignore policy.
                          type: string
                        topologyKey:
                          description: |-
                            TopologyKey is the key of node labels. Nodes that have a label with this key
                            and identical values are considered to be in the same topology.
                            We consider each <key, value> as a "bucket", and try to put balanced number
                            of pods into each bucket.
                            We define a domain as a particular instance of a topology.
                            Also, we define an eligible domain as a domain whose nodes meet the requirements of
                            nodeAffinityPolicy and nodeTaintsPolicy.
                            e.g. If TopologyKey is "kubernetes.io/hostname", each Node is a domain of that topology.
                            And, if TopologyKey is "topology.kubernetes.io/zone", each zone is a domain of that topology.
                            It's a required field.
                          type: string
                        whenUnsatisfiable:
                          description: |-
                            WhenUnsatisfiable indicates how to deal with a pod if it doesn't satisfy
                            the spread constraint.
                            - DoNotSchedule (default) tells the scheduler not to schedule it.
                            - ScheduleAnyway tells the scheduler to schedule the pod in any location,
                              but giving higher precedence to topologies that would help reduce the
                              skew.
                            A constraint is considered "Unsatisfiable" for an incoming pod
                            if and only if every possible node assignment for that pod would violate
                            "MaxSkew" on some topology.
                            For example, in a 3-zone cluster, MaxSkew is set to 1, and pods with the same
                            labelSelector spread as 3/1/1:
                            | zone1 | zone2 | zone3 |
                            | P P P |   P   |   P   |
                            If WhenUnsatisfiable is set to DoNotSchedule, incoming pod can only be scheduled
                            to zone2(zone3) to become 3/2/1(3/1/2) as ActualSkew(2-1) on zone2(zone3) satisfies
                            MaxSkew(1). In other words, the cluster can still be imbalanced, but scheduler
                            won't make it *more* imbalanced.
                            It's a required field.
                          type: string
                      required:
                      - maxSkew
                      - topologyKey
                      - whenUnsatisfiable
                      type: object
                    type: array
                    x-kubernetes-validations:
                    - message: a maxSkew is out of range
                      rule: self.all(c, c.maxSkew >= -2147483648 && c.maxSkew <= 2147483647)
                    - message: a minDomains is out of range
                      rule: self.all(c, !has(c.minDomains) || c.minDomains >= -2147483648
                        && c.minDomains <= 2147483647)
                type: object
              port:
                description: |-
                  Port is the port that callers use. By default it is the commonest instance port when the host
                  is created, and is then kept. Ports that the service moves to are added beside it, unless this is set.
                  Instances that are registered with no port are reached on this one.
                format: int32
                maximum: 65535
                minimum: 1
                type: integer
              ports:
                description: |-
                  Ports are named ports that the service's hosts always have. An instance that lacks one is left out of them.
                  Named ports that aren't listed here are added while every instance has them.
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
              removal:
                default: {}
                description: Removal says how entries go when services leave Consul.
                properties:
                  gracePeriod:
                    default: 5m
                    description: |-
                      GracePeriod is how long a host stays, with no endpoints, after its service has left.
                      A service that returns in time keeps its port and virtual IP.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration, such as 5m
                      rule: self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$')
                        && duration(self) >= duration('0s')
                  holdMinServices:
                    default: 10
                    description: HoldMinServices is the fewest services that a catalog
                      must lose for removals to be held.
                    format: int32
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be 2147483647 at most
                      rule: self <= 2147483647
                  holdPercent:
                    default: 50
                    description: |-
                      HoldPercent holds removals once a source's catalog has shrunk by more than this share.
                      100 turns holding off.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  holdTimeout:
                    default: 15m
                    description: HoldTimeout is how long removals are held at most.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration, such as 15m
                      rule: self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$')
                        && duration(self) >= duration('0s')
                type: object
              resolution:
                description: |-
                  Resolution is AUTO (the default: DNS while an instance has a hostname, else STATIC),
                  STATIC, DNS, DNS_ROUND_ROBIN or NONE.
                maxLength: 20
                type: string
                x-kubernetes-validations:
                - message: must be AUTO, STATIC, DNS, DNS_ROUND_ROBIN or NONE
                  rule: self.trim().upperAscii() in ['AUTO', 'STATIC', 'DNS', 'DNS_ROUND_ROBIN',
                    'NONE']
              retiredOutput:
                description: RetiredOutput ends a change of output. Set it once no
                  istiod depends on the old one.
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: must be Kubernetes or MCP
                  rule: self.trim().lowerAscii() in ['kubernetes', 'mcp']
              serviceAccount:
                description: |-
                  ServiceAccount is the instances' identity in the sink's namespace.
                  It turns mutual TLS on, so the instances need sidecars.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              services:
                description: |-
                  Services holds settings for the services that match by name, tag or Meta.
                  Every rule that matches applies, and a later one wins field by field.
                items:
                  description: ServiceRule holds the settings of the services that
                    it matches.
                  properties:
                    address:
                      description: |-
                        Address is the address to route to: service (the default), node, or a tagged address such as wan.
                        An instance that lacks it falls back to its service address, and then to its node's.
                      maxLength: 64
                      type: string
                    defaultProtocol:
                      description: DefaultProtocol stands in where neither protocol
                        nor an instance says anything. The default is TCP.
                      maxLength: 12
                      type: string
                      x-kubernetes-validations:
                      - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS,
                          TCP, MONGO, MYSQL or REDIS
                        rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2',
                          'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
                    endpoints:
                      description: |-
                        Endpoints is WorkloadEntries (the default: an object for each instance), Inline, which lists
                        the instances in their hosts' ServiceEntries and costs istiod far less in a big catalog, or Auto,
                        which gives a small catalog the first and a big one the second.
                        A host whose instances share an address gets WorkloadEntries all the same.
                        Where the output is MCP, endpoints are inline unless this is set to WorkloadEntries.
                      maxLength: 20
                      type: string
                      x-kubernetes-validations:
                      - message: must be WorkloadEntries, Inline or Auto
                        rule: self.trim().lowerAscii() in ['workloadentries', 'inline',
                          'auto']
                    entryMetadata:
                      description: EntryMetadata holds labels and annotations for
                        the service's ServiceEntries.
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
                          - message: each key must be a name of up to 63 letters,
                              digits, dashes, underscores and dots, with an optional
                              prefix such as example.com/
                            rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[a-zA-Z0-9]([-_.a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$'))
                          - message: keys under consul.knative.dev are reserved
                            rule: self.all(key, !key.matches('(^|[.])consul[.]knative[.]dev/'))
                        labels:
                          additionalProperties:
                            description: EntryLabelValue is the value of a Kubernetes
                              label, which may be empty.
                            maxLength: 63
                            pattern: ^([a-zA-Z0-9]([-_.a-zA-Z0-9]*[a-zA-Z0-9])?)?$
                            type: string
                          description: Labels are such as istio.io/use-waypoint.
                          maxProperties: 32
                          type: object
                          x-kubernetes-validations:
                          - message: each key must be a name of up to 63 letters,
                              digits, dashes, underscores and dots, with an optional
                              prefix such as example.com/
                            rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[a-zA-Z0-9]([-_.a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$'))
                          - message: keys under consul.knative.dev are reserved
                            rule: self.all(key, !key.matches('(^|[.])consul[.]knative[.]dev/'))
                      type: object
                    exclude:
                      description: |-
                        Exclude leaves the service out of the mesh.
                        The service "consul" is left out unless this is set to false.
                      type: boolean
                    exportTo:
                      description: |-
                        ExportTo lists the namespaces that see the hosts: "." is the sink's own, "*" is all and "~" is none.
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
                      description: ExtraPorts are ports that the instances listen
                        on, but don't register. Each reaches the same port of every
                        instance.
                      items:
                        description: ExtraPort is a port that no instance registers.
                        properties:
                          port:
                            description: Port is the port that callers dial, and that
                              the instances listen on.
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
                            - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB,
                                TLS, TCP, MONGO, MYSQL or REDIS
                              rule: self.trim().upperAscii() in ['HTTP', 'HTTPS',
                                'HTTP2', 'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO',
                                'MYSQL', 'REDIS']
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
                          description: KeepAllWhenAllFail routes to every instance
                            while none is healthy, except those in maintenance.
                          type: boolean
                        routeWarning:
                          description: RouteWarning set to false takes out instances
                            in warning. By default they stay, at their warning weight.
                          type: boolean
                      type: object
                    hosts:
                      description: Hosts says which hosts the service gets.
                      properties:
                        aliases:
                          description: |-
                            Aliases are further hosts. {name} stands for the service and {dc} for the datacenter:
                            "{name}" is the bare name, and "{name}.service.{dc}.consul" reaches one datacenter.
                          items:
                            maxLength: 200
                            pattern: ^\s*([-.a-zA-Z0-9]|\{name\}|\{dc\})+\s*$
                            type: string
                          maxItems: 16
                          type: array
                        datacenters:
                          description: Datacenters adds [<tag>.]<service>.service.<datacenter>.consul
                            for every source, the first one too.
                          type: boolean
                        mergeDatacenters:
                          description: MergeDatacenters puts the instances of all
                            sources under one host, each with its locality.
                          type: boolean
                        suffix:
                          description: Suffix follows the service's name. The default
                            is service.consul.
                          maxLength: 100
                          type: string
                          x-kubernetes-validations:
                          - message: must be a domain name, such as service.consul
                            rule: self.trim().matches('^(?i)[.]?([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?[.])*[a-z]([-a-z0-9]{0,61}[a-z0-9])?[.]?$')
                        tags:
                          description: |-
                            Tags each add a host <tag>.<host>, for the instances that have the tag at the time. They can be globs,
                            such as "*", which pass over the tags that can't be part of a host. A service gets 32 such hosts at most.
                          items:
                            description: Tag is a Consul tag that can be part of a
                              host.
                            maxLength: 63
                            pattern: ^\s*[a-zA-Z0-9*?]([-.a-zA-Z0-9*?]*[a-zA-Z0-9*?])?\s*$
                            type: string
                          maxItems: 32
                          type: array
                      type: object
                    includeConnect:
                      description: IncludeConnect routes to Connect proxies and gateways,
                        which are left out by default.
                      type: boolean
                    includeKubernetes:
                      description: IncludeKubernetes routes to instances that consul-k8s
                        registered, which are left out by default.
                      type: boolean
                    labels:
                      description: Labels says which tags and Meta become labels.
                      properties:
                        meta:
                          description: Meta are globs for the keys of the service's
                            Meta.
                          items:
                            description: 'Glob matches a whole name in any letter
                              case: * is any text and ? is one character.'
                            maxLength: 256
                            minLength: 1
                            type: string
                          maxItems: 64
                          type: array
                        tags:
                          description: Tags are globs for plain tags, and for the
                            keys of key|value and key=value tags.
                          items:
                            description: 'Glob matches a whole name in any letter
                              case: * is any text and ? is one character.'
                            maxLength: 256
                            minLength: 1
                            type: string
                          maxItems: 64
                          type: array
                      type: object
                    location:
                      description: Location is MESH_INTERNAL (the default) or MESH_EXTERNAL.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: must be MESH_INTERNAL or MESH_EXTERNAL
                        rule: self.trim().upperAscii() in ['MESH_INTERNAL', 'MESH_EXTERNAL']
                    match:
                      description: |-
                        Match narrows the rule to the services that have an instance with these tags and Meta.
                        The rule then applies to the whole service.
                      properties:
                        meta:
                          additionalProperties:
                            description: 'Glob matches a whole name in any letter
                              case: * is any text and ? is one character.'
                            maxLength: 256
                            minLength: 1
                            type: string
                          description: Meta gives a value or a glob for each key of
                            the service's Meta. A tag key=value or key|value counts
                            too.
                          maxProperties: 16
                          minProperties: 1
                          type: object
                        tags:
                          description: Tags are tags or globs.
                          items:
                            description: 'Glob matches a whole name in any letter
                              case: * is any text and ? is one character.'
                            maxLength: 256
                            minLength: 1
                            type: string
                          maxItems: 16
                          minItems: 1
                          type: array
                      type: object
                      x-kubernetes-validations:
                      - message: match needs tags or meta
                        rule: has(self.tags) || has(self.meta)
                    name:
                      description: Name is a service's name in Consul, or a glob.
                        With match, it may be left out.
                      maxLength: 256
                      minLength: 1
                      type: string
                    network:
                      description: Network is the instances' Istio network.
                      maxLength: 63
                      type: string
                    podPort:
                      description: PodPort is the port that those pods listen on,
                        where it isn't the service's.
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
                        PodSelector adds the pods with these labels, in the sink's namespace, to one service's host.
                        The host then stays when the service leaves Consul.
                      maxProperties: 16
                      minProperties: 1
                      type: object
                    port:
                      description: |-
                        Port is the port that callers use. By default it is the commonest instance port when the host
                        is created, and is then kept. Ports that the service moves to are added beside it, unless this is set.
                        Instances that are registered with no port are reached on this one.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    ports:
                      description: |-
                        Ports are named ports that the service's hosts always have. An instance that lacks one is left out of them.
                        Named ports that aren't listed here are added while every instance has them.
                      items:
                        description: NamedPort is a further port, which instances
                          give in Consul's Ports, in port-<name> Meta or as a tagged
                          address.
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
                            description: 'Protocol is the port''s protocol: by default
                              what its name or address says.'
                            maxLength: 12
                            type: string
                            x-kubernetes-validations:
                            - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB,
                                TLS, TCP, MONGO, MYSQL or REDIS
                              rule: self.trim().upperAscii() in ['HTTP', 'HTTPS',
                                'HTTP2', 'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO',
                                'MYSQL', 'REDIS']
                        required:
                        - name
                        type: object
                      maxItems: 16
                      type: array
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    protocol:
                      description: Protocol is that port's protocol, whatever the
                        instances say.
                      maxLength: 12
                      type: string
                      x-kubernetes-validations:
                      - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS,
                          TCP, MONGO, MYSQL or REDIS
                        rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2',
                          'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
                    resolution:
                      description: |-
                        Resolution is AUTO (the default: DNS while an instance has a hostname, else STATIC),
                        STATIC, DNS, DNS_ROUND_ROBIN or NONE.
                      maxLength: 20
                      type: string
                      x-kubernetes-validations:
                      - message: must be AUTO, STATIC, DNS, DNS_ROUND_ROBIN or NONE
                        rule: self.trim().upperAscii() in ['AUTO', 'STATIC', 'DNS',
                          'DNS_ROUND_ROBIN', 'NONE']
                    serviceAccount:
                      description: |-
                        ServiceAccount is the instances' identity in the sink's namespace.
                        It turns mutual TLS on, so the instances need sidecars.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    splitByTag:
                      description: |-
                        SplitByTag moves the instances that have one of these tags from the service's host to <tag>.<host>,
                        which has its own port and protocol.
                      items:
                        description: Role is the part of a service that has one tag.
                        properties:
                          port:
                            description: 'Port is the port that callers use: by default
                              the commonest among the role''s instances.'
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          protocol:
                            description: Protocol is that port's protocol.
                            maxLength: 12
                            type: string
                            x-kubernetes-validations:
                            - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB,
                                TLS, TCP, MONGO, MYSQL or REDIS
                              rule: self.trim().upperAscii() in ['HTTP', 'HTTPS',
                                'HTTP2', 'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO',
                                'MYSQL', 'REDIS']
                          tag:
                            description: Tag marks the role's instances.
                            maxLength: 63
                            pattern: ^\s*[a-zA-Z0-9]([-.a-zA-Z0-9]*[a-zA-Z0-9])?\s*$
                            type: string
                        required:
                        - tag
                        type: object
                      maxItems: 16
                      type: array
                      x-kubernetes-list-map-keys:
                      - tag
                      x-kubernetes-list-type: map
                    subjectAltNames:
                      description: SubjectAltNames are the names that callers expect
                        in the instances' certificates.
                      items:
                        type: string
                      maxItems: 32
                      type: array
                    virtualIP:
                      description: VirtualIP fixes the address of one service's main
                        host.
                      maxLength: 48
                      type: string
                      x-kubernetes-validations:
                      - message: must be an IP address
                        rule: isIP(self.trim()) && !ip(self.trim()).isUnspecified()
                  type: object
                  x-kubernetes-validations:
                  - message: virtualIP and podSelector belong to one service, so name
                      can't be a glob
                    rule: '!(has(self.virtualIP) || has(self.podSelector)) || !has(self.name)
                      || !(self.name.contains(''*'') || self.name.contains(''?''))'
                  - message: virtualIP and podSelector belong to one service, so the
                      rule can't have match
                    rule: '!(has(self.virtualIP) || has(self.podSelector)) || !has(self.match)'
                  - message: a rule needs name or match
                    rule: has(self.name) || has(self.match)
                maxItems: 256
                type: array
              sources:
                description: |-
                  Sources are the ConsulSources to obey. The first one's services get the plain hosts.
                  Taking a source off this list removes its entries.
                items:
                  description: Source names a ConsulSource.
                  properties:
                    name:
                      description: Name is the ConsulSource's name.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    namespace:
                      description: 'Namespace is the ConsulSource''s namespace: the
                        sink''s own by default.'
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    network:
                      description: Network is the Istio network of this source's instances,
                        unless a service's settings name one.
                      maxLength: 63
                      type: string
                    signingSecret:
                      description: |-
                        SigningSecret names a Secret in the sink's namespace that holds the source's signing keys.
                        It is needed for a source in another namespace, or one that runs without the controller.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 32
                minItems: 1
                type: array
              splitByTag:
                description: |-
                  SplitByTag moves the instances that have one of these tags from the service's host to <tag>.<host>,
                  which has its own port and protocol.
                items:
                  description: Role is the part of a service that has one tag.
                  properties:
                    port:
                      description: 'Port is the port that callers use: by default
                        the commonest among the role''s instances.'
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    protocol:
                      description: Protocol is that port's protocol.
                      maxLength: 12
                      type: string
                      x-kubernetes-validations:
                      - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS,
                          TCP, MONGO, MYSQL or REDIS
                        rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2',
                          'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
                    tag:
                      description: Tag marks the role's instances.
                      maxLength: 63
                      pattern: ^\s*[a-zA-Z0-9]([-.a-zA-Z0-9]*[a-zA-Z0-9])?\s*$
                      type: string
                  required:
                  - tag
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - tag
                x-kubernetes-list-type: map
              subjectAltNames:
                description: SubjectAltNames are the names that callers expect in
                  the instances' certificates.
                items:
                  type: string
                maxItems: 32
                type: array
              virtualIP:
                description: VirtualIP fixes the address of one service's main host.
                maxLength: 48
                type: string
                x-kubernetes-validations:
                - message: must be an IP address
                  rule: isIP(self.trim()) && !ip(self.trim()).isUnspecified()
              virtualIPRange:
                default: 241.0.0.0/8
                description: VirtualIPRange is where each host's stable address comes
                  from. Nothing else may use it.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a CIDR range, such as 241.0.0.0/8
                  rule: isCIDR(self.trim())
            required:
            - sources
            type: object
            x-kubernetes-validations:
            - message: 'virtualIP and podSelector belong to one service: set them
                under services'
              rule: '!has(self.virtualIP) && !has(self.podSelector)'
            - message: retiredOutput can't be the output in use
              rule: '!has(self.retiredOutput) || self.retiredOutput.trim().lowerAscii()
                != (has(self.output) ? self.output.trim().lowerAscii() : ''kubernetes'')'
          status:
            description: Status is what the controller and the sink's pod see.
            properties:
              address:
                description: |-
                  Address is a single Addressable address.
                  If Addresses is present, Address will be ignored by clients.
                properties:
                  CACerts:
                    description: |-
                      CACerts is the Certification Authority (CA) certificates in PEM format
                      according to https://www.rfc-editor.org/rfc/rfc7468.
                    type: string
                  audience:
                    description: Audience is the OIDC audience for this address.
                    type: string
                  name:
                    description: Name is the name of the address.
                    type: string
                  url:
                    type: string
                type: object
              addresses:
                description: |-
                  Addresses is a list of addresses for different protocols (HTTP and HTTPS)
                  If Addresses is present, Address must be ignored by clients.
                items:
                  description: |-
                    Addressable provides a generic mechanism for a custom resource
                    definition to indicate a destination for message delivery.

                    Addressable is the schema for the destination information. This is
                    typically stored in the object's `status`, as this information may
                    be generated by the controller.
                  properties:
                    CACerts:
                      description: |-
                        CACerts is the Certification Authority (CA) certificates in PEM format
                        according to https://www.rfc-editor.org/rfc/rfc7468.
                      type: string
                    audience:
                      description: Audience is the OIDC audience for this address.
                      type: string
                    name:
                      description: Name is the name of the address.
                      type: string
                    url:
                      type: string
                  type: object
                type: array
              annotations:
                additionalProperties:
                  type: string
                description: |-
                  Annotations is additional Status fields for the Resource to save some
                  additional State as well as convey more information to the user. This is
                  roughly akin to Annotations on any k8s resource, just the reconciler conveying
                  richer information outwards.
                type: object
              claimNamespaces:
                description: ClaimNamespaces lists where the sink has rights for the
                  sake of ServiceClaims.
                items:
                  description: ClaimNamespace is a namespace in which the sink has
                    rights for the sake of ServiceClaims.
                  properties:
                    failure:
                      description: Failure is why the sink can't work there.
                      type: string
                    name:
                      description: Name is the namespace's name.
                      type: string
                    releasing:
                      description: Releasing means that it has no accepted claim left.
                        The rights end when the sink's entries have left it.
                      type: boolean
                  required:
                  - name
                  type: object
                type: array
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
              instances:
                description: 'Instances is the number of their instances: all of them
                  for a source, the routed ones for a sink.'
                format: int32
                type: integer
              mcp:
                description: MCP is there while the sink serves MCP.
                properties:
                  address:
                    description: Address goes into configSources in Istio's mesh config.
                    type: string
                  caCerts:
                    description: CACerts goes into that source's tlsSettings, where
                      the address has TLS.
                    type: string
                  istiods:
                    description: Istiods names each connected istiod by its pod and
                      namespace.
                    items:
                      type: string
                    type: array
                required:
                - address
                type: object
              observedGeneration:
                description: |-
                  ObservedGeneration is the 'Generation' of the Service that
                  was last processed by the controller.
                format: int64
                type: integer
              pause:
                description: Pause is there from when the sink has stopped its changes
                  until it resumes.
                properties:
                  waitingChanges:
                    description: WaitingChanges is the number of entries that would
                      be created, updated or deleted.
                    format: int32
                    type: integer
                  waitingServices:
                    description: WaitingServices is the number of services whose entries
                      would change.
                    format: int32
                    type: integer
                required:
                - waitingChanges
                - waitingServices
                type: object
              policies:
                description: Policies lists the EventPolicies that apply to this sink
                  and are in force.
                items:
                  description: AppliedPolicy names an EventPolicy in the sink's namespace.
                  properties:
                    apiVersion:
                      description: APIVersion is the EventPolicy's group and version.
                      type: string
                    name:
                      description: Name is the EventPolicy's name.
                      type: string
                  required:
                  - apiVersion
                  - name
                  type: object
                type: array
              problemCount:
                description: ProblemCount counts all problems, listed or not.
                format: int32
                type: integer
              problems:
                description: 'Problems lists what was skipped or rewritten: the gravest
                  20.'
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
              services:
                description: Services is the number of Consul services.
                format: int32
                type: integer
              sources:
                description: Sources tells how each listed source is doing.
                items:
                  description: SourceStatus tells how one listed source is doing,
                    as the sink sees it.
                  properties:
                    heldRemovals:
                      description: HeldRemovals is the number of services that have
                        left Consul but are kept in the mesh.
                      format: int32
                      type: integer
                    heldUntil:
                      description: HeldUntil is when the first of those services go,
                        unless the catalog recovers or they are released.
                      format: date-time
                      type: string
                    name:
                      description: Name is the source's namespace and name, with a
                        slash between them.
                      type: string
                    state:
                      description: State is Heard while listings arrive, Waiting before
                        the first, and Silent when they are overdue.
                      type: string
                  required:
                  - name
                  - state
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the name labels the sink's entries, so it can have 63 characters
            at most
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
