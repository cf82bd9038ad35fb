---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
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
    - jsonPath: .status.problemCount
      name: Problems
      type: integer
    - jsonPath: .status.problems[0].reason
      name: Worst Problem
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          IstioSink receives the events of ConsulSources, and keeps Istio ServiceEntries and WorkloadEntries (its
          "entries") in sync with Consul. By default, the Consul service web becomes the host web.service.consul. The
          entries are written to the IstioSink's namespace, or to the namespace of a service's ServiceClaim.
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
              spec lists the ConsulSources to accept events from, and configures how their services appear in the mesh.
              Settings such as port and protocol apply to every service, unless a rule under services overrides them.
            properties:
              address:
                description: |-
                  address chooses which address of an instance to route to: service (the default), node, or the name of a tagged
                  address such as wan. If an instance lacks that address, its service address is used, or else its node's.
                maxLength: 64
                type: string
              defaultProtocol:
                description: |-
                  defaultProtocol is the protocol to assume for an instance that declares none, and for an item of extraPorts that
                  has none. It takes the same values as protocol. The default is TCP. It doesn't apply to ports on which servers
                  usually speak first, such as 3306, unless it is in a rule that names the service.
                maxLength: 12
                type: string
                x-kubernetes-validations:
                - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS, TCP, MONGO,
                    MYSQL or REDIS
                  rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2', 'GRPC',
                    'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
              delegations:
                description: |-
                  delegations list which namespaces may claim which services with a ServiceClaim. By default, no service can be
                  claimed. Example: [{namespace: shop, services: [shop, "shop-*"]}].
                items:
                  description: Delegation allows the ServiceClaims in one namespace
                    to claim some Consul services.
                  properties:
                    match:
                      description: |-
                        match limits the delegation to the services that have an instance with these tags or this Meta, as in a rule.
                        Whoever may register an instance of a service can then hand it to the namespace. Example: {meta: {team: shop}}.
                      properties:
                        meta:
                          additionalProperties:
                            description: Glob is a pattern that matches a whole name,
                              in any letter case. * matches any text and ? matches
                              one character.
                            maxLength: 256
                            minLength: 1
                            type: string
                          description: |-
                            meta lists the Meta keys that the instance must all have, each with a value or a glob. A tag of the form
                            key=value or key|value also counts as Meta. Example: {env: "prod*"}.
                          maxProperties: 16
                          minProperties: 1
                          type: object
                        tags:
                          description: 'tags lists the tags that the instance must
                            all have. Each can be a glob. Example: [mesh, "v2*"].'
                          items:
                            description: Glob is a pattern that matches a whole name,
                              in any letter case. * matches any text and ? matches
                              one character.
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
                    namespace:
                      description: namespace is the namespace whose ServiceClaims
                        may claim the services.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: 'must be the name of one namespace: lower-case letters,
                          digits and dashes, with a letter or a digit at each end'
                        rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                    services:
                      description: 'services lists the Consul services that may be
                        claimed, by name or glob. Example: [shop, "shop-*"].'
                      items:
                        description: Glob is a pattern that matches a whole name,
                          in any letter case. * matches any text and ? matches one
                          character.
                        maxLength: 256
                        minLength: 1
                        type: string
                      maxItems: 256
                      minItems: 1
                      type: array
                  required:
                  - namespace
                  type: object
                  x-kubernetes-validations:
                  - message: a delegation needs services or match
                    rule: has(self.services) || has(self.match)
                maxItems: 512
                type: array
              deletionPolicy:
                default: Retain
                description: |-
                  deletionPolicy decides what happens to the ServiceEntries and WorkloadEntries when this IstioSink is deleted.
                  Retain, the default, leaves them for a new IstioSink of the same name to adopt. Delete removes them. Either
                  also applies to those in the namespaces of ServiceClaims.
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: must be Retain or Delete
                  rule: self.trim().lowerAscii() in ['retain', 'delete']
              endpoints:
                description: |-
                  endpoints decides how instances are represented in Istio. WorkloadEntries creates one WorkloadEntry for each
                  instance. Inline lists the instances in the ServiceEntry, which costs istiod far less in a large catalog. Auto,
                  the default, uses WorkloadEntries in a small catalog and Inline in a large one. Some hosts need WorkloadEntries
                  regardless, such as one with a podSelector or with two instances at one address unless the mesh has only
                  sidecars. When output is MCP, Auto means Inline, and instances may share an address.
                maxLength: 20
                type: string
                x-kubernetes-validations:
                - message: must be WorkloadEntries, Inline or Auto
                  rule: self.trim().lowerAscii() in ['workloadentries', 'inline',
                    'auto']
              entryMetadata:
                description: |-
                  entryMetadata adds labels and annotations to the service's ServiceEntries. The values in the spec and in every
                  matching rule are merged key by key, and a later value wins.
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
              exclude:
                description: |-
                  exclude leaves the service out of the mesh when it is true. By default, only the service named consul is left
                  out. To make services opt-in, set spec.exclude to true, and exclude to false in a rule under spec.services.
                type: boolean
              exportTo:
                description: |-
                  exportTo lists the namespaces that can see the service's hosts. "." is the IstioSink's namespace, "*" is all
                  namespaces and "~" is none. If it isn't set, the mesh's default applies. Callers in ambient mode ignore
                  exportTo.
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
                description: |-
                  health configures which instances get traffic, depending on their Consul health checks. By default, those that
                  are passing or in warning do.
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
              hosts:
                description: hosts configures the service's hostnames in the mesh.
                  By default, the service web gets web.service.consul.
                properties:
                  aliases:
                    description: |-
                      aliases lists additional hosts for the service. {name} is replaced by the service's name, and {dc} by a
                      datacenter. A host with {dc} reaches only that datacenter's instances. Example:
                      ["{name}", "{name}.{dc}.example.com"].
                    items:
                      maxLength: 200
                      type: string
                      x-kubernetes-validations:
                      - message: must be letters, digits, dashes, dots and the placeholders
                          {name} and {dc}, such as {name}.{dc}.example.com
                        rule: self.matches(r'^\s*([-.a-zA-Z0-9]|\{name\}|\{dc\})+\s*$')
                    maxItems: 16
                    type: array
                  datacenters:
                    description: |-
                      datacenters adds hosts that include the datacenter, such as web.service.dc1.consul, for every source. By
                      default, the first source gets no such hosts.
                    type: boolean
                  mergeDatacenters:
                    description: |-
                      mergeDatacenters puts the instances from all sources behind the service's main host, each with its locality, so
                      that Istio can fail over between datacenters. By default, the main host has only the first source's instances.
                    type: boolean
                  suffix:
                    description: |-
                      suffix is the domain that follows the service's name in its host. The default is service.consul, which gives
                      hosts such as web.service.consul.
                    maxLength: 100
                    type: string
                    x-kubernetes-validations:
                    - message: must be a domain name, such as service.consul
                      rule: self.trim().matches('^(?i)[.]?([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?[.])*[a-z]([-a-z0-9]{0,61}[a-z0-9])?[.]?$')
                  tags:
                    description: |-
                      tags lists Consul tags that get a host of their own, which reaches only the instances that currently have the
                      tag. For example, [primary] adds primary.db.service.consul for the service db. A glob such as "*" skips tags
                      that aren't valid in a hostname. At most 32 tags of a service get a host. By default, none does.
                    items:
                      description: Tag is a Consul tag that can be part of a host.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be letters, digits, dashes, dots and the wildcards
                          * and ?, with no dash or dot at either end
                        rule: self.matches(r'^\s*[a-zA-Z0-9*?]([-.a-zA-Z0-9*?]*[a-zA-Z0-9*?])?\s*$')
                    maxItems: 32
                    type: array
                type: object
              includeConnect:
                description: |-
                  includeConnect also routes to Consul Connect proxies and gateways. The default is false, because they expect
                  Consul's own mutual TLS.
                type: boolean
              includeKubernetes:
                description: |-
                  includeKubernetes also routes to instances that consul-k8s registered from Kubernetes. The default is false,
                  because their traffic would loop back into the mesh.
                type: boolean
              labels:
                description: |-
                  labels selects which Consul tags and Meta become labels of the endpoints, for use in a DestinationRule's
                  subsets. By default, all of them do.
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
              location:
                description: |-
                  location is the ServiceEntry's location: MESH_INTERNAL (the default) or MESH_EXTERNAL. The latter costs
                  sidecars less memory, but Istio then never turns on mutual TLS by itself, also not for pods.
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: must be MESH_INTERNAL or MESH_EXTERNAL
                  rule: self.trim().upperAscii() in ['MESH_INTERNAL', 'MESH_EXTERNAL']
              mcp:
                description: mcp configures how the sink serves istiod when output
                  is MCP.
                properties:
                  fullBodies:
                    description: |-
                      fullBodies makes every response to istiod include the content of every ServiceEntry and WorkloadEntry. By
                      default, those that istiod already has are sent as a name and a version only, which is several times faster in a
                      large catalog. Set this to true if istiod logs "Error updating an existing resource" at each change.
                    type: boolean
                  tls:
                    description: |-
                      tls decides whether MCP is served over TLS. Disabled, the default, serves plain text on port 15010. Strict
                      serves TLS on port 15012. Permissive serves both, so that you can move istiod from one to the other. The
                      certificate is issued by the sink's own CA, which is in status.mcp.caCerts.
                    maxLength: 16
                    type: string
                    x-kubernetes-validations:
                    - message: must be Disabled, Permissive or Strict
                      rule: self.trim().lowerAscii() in ['disabled', 'permissive',
                        'strict']
                type: object
              network:
                description: |-
                  network is the Istio network of the instances, in a multi-network mesh. The default is the network of their
                  source in spec.sources.
                maxLength: 63
                type: string
              output:
                description: |-
                  output is how the ServiceEntries and WorkloadEntries reach istiod. Kubernetes, the default, writes them to the
                  API server. MCP serves them to istiod directly, which suits very large catalogs but doesn't work in ambient
                  mode. After you change the output, the sink also keeps the old one up to date until you set retiredOutput.
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: must be Kubernetes or MCP
                  rule: self.trim().lowerAscii() in ['kubernetes', 'mcp']
              paused:
                description: |-
                  paused stops all changes to the mesh when it is true, so even instances that fail keep getting traffic. The sink
                  still receives events, and catches up when you set this back to false, the default. A pause stops the clocks of
                  holds and grace periods. It doesn't stop the deletionPolicy Delete.
                type: boolean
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
                  podSelector adds the pods with these labels, in the IstioSink's namespace, to the service's host beside its
                  Consul instances. The host then stays in the mesh even if the service is deregistered. It is allowed only in a
                  rule under spec.services that names one service. Example: {app: shop}.
                maxProperties: 16
                minProperties: 1
                type: object
              pods:
                description: pods configures the sink's pods, such as their number,
                  resources and placement.
                properties:
                  affinity:
                    description: |-
                      affinity sets the pods' scheduling constraints, as in a Pod's spec. By default, replicas prefer different nodes.
                      Setting podAntiAffinity replaces that preference.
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
                    description: annotations are added to the pods.
                    type: object
                  imagePullSecrets:
                    description: imagePullSecrets name the Secrets to pull the pods'
                      image with, as in a Pod's spec.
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
                    description: |-
                      labels are added to the pods. By default the pods stay out of the mesh. To give them a sidecar, set
                      {sidecar.istio.io/inject: "true"}.
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: nodeSelector restricts the pods to nodes with these
                      labels, as in a Pod's spec.
                    type: object
                  priorityClassName:
                    description: priorityClassName is the name of the pods' PriorityClass.
                    type: string
                  replicas:
                    description: |-
                      replicas is the number of pods. One of them is the leader and does the work, and the others stand by to take
                      over. The default is 2. With two or more, they get a PodDisruptionBudget, unless one of yours selects them.
                    format: int32
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: must be at most 2147483647
                      rule: self <= 2147483647
                  resources:
                    description: |-
                      resources sets the container's requests and limits. The default is a request for 50m of CPU and 128Mi of memory,
                      with no limits.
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
                    description: tolerations let the pods run on nodes with matching
                      taints, as in a Pod's spec.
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
                    description: |-
                      topologySpreadConstraints spread the pods over nodes or zones, as in a Pod's spec. They replace the default
                      preference for different nodes.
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
                  port is the port that callers dial. Each instance gets the traffic on the port that it registered, or on this
                  port if it registered none. The default is the port that most instances use when the host is created. The
                  host also gets the fixed ports that its instances register.
                format: int32
                maximum: 65535
                minimum: 1
                type: integer
              ports:
                description: |-
                  ports lists named ports that the service's hosts must always have. An instance that lacks one of them gets no
                  traffic at all. A named port that isn't listed here is on the main host while some instance has it.
                  Example: [{name: admin, port: 9000, protocol: HTTP}].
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
                  REDIS. The default is the protocol that the healthy instances declare, for example with the Meta or tag
                  protocol=http. In a rule that names one service, it also takes in a service that would be left to Consul's DNS
                  because it seems to use UDP.
                maxLength: 12
                type: string
                x-kubernetes-validations:
                - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS, TCP, MONGO,
                    MYSQL or REDIS
                  rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2', 'GRPC',
                    'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
              removal:
                default: {}
                description: |-
                  removal configures when a service that is deregistered from Consul is removed from the mesh. If much of a
                  catalog disappears at once, the sink holds the removals for a while, in case it was an accident.
                properties:
                  gracePeriod:
                    default: 5m
                    description: |-
                      gracePeriod is how long a host stays in the mesh, with no endpoints, after its service is deregistered. A
                      service that is registered again within that time keeps its port and virtual IP. The default is 5m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration, such as 5m
                      rule: self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$')
                        && duration(self) >= duration('0s')
                  holdMinServices:
                    default: 10
                    description: |-
                      holdMinServices is the smallest number of services that a source must lose at once for the sink to hold their
                      removal. holdPercent must be exceeded too. The default is 10.
                    format: int32
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be at most 2147483647
                      rule: self <= 2147483647
                  holdPercent:
                    default: 50
                    description: |-
                      holdPercent is the threshold for a mass removal. If a source loses more than this percentage of its services at
                      once, and at least holdMinServices, the sink keeps them in the mesh for up to holdTimeout. The default is 50.
                      Set it to 100 to never hold removals.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  holdTimeout:
                    default: 15m
                    description: |-
                      holdTimeout is the longest time that a mass removal is held. The default is 15m. To end a hold early, give the
                      IstioSink's annotation consul.knative.dev/release-removals a new value.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration, such as 15m
                      rule: self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$')
                        && duration(self) >= duration('0s')
                type: object
              resolution:
                description: |-
                  resolution is the ServiceEntry's resolution: AUTO, STATIC, DNS, DNS_ROUND_ROBIN or NONE. AUTO, the default, uses
                  DNS while an instance that gets traffic has a hostname other than its machine's own, and STATIC otherwise. STATIC
                  and NONE skip such instances. Under NONE the host lists its instances' addresses in place of a virtual IP, and
                  captures calls to those.
                maxLength: 20
                type: string
                x-kubernetes-validations:
                - message: must be AUTO, STATIC, DNS, DNS_ROUND_ROBIN or NONE
                  rule: self.trim().upperAscii() in ['AUTO', 'STATIC', 'DNS', 'DNS_ROUND_ROBIN',
                    'NONE']
              retiredOutput:
                description: |-
                  retiredOutput completes a change of output. Set it to the old output, Kubernetes or MCP, once no istiod depends
                  on that. The sink then deletes its objects from the API server, or stops serving MCP.
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: must be Kubernetes or MCP
                  rule: self.trim().lowerAscii() in ['kubernetes', 'mcp']
              serviceAccount:
                description: |-
                  serviceAccount is the ServiceAccount whose identity the instances have. It is in the IstioSink's namespace, or
                  in the ServiceClaim's if the service is claimed. Setting it turns on mutual TLS, so the instances need sidecars.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: 'must be the name of a Kubernetes object: lower-case letters,
                    digits, dashes and dots, with a letter or a digit at each end'
                  rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
              services:
                description: |-
                  services lists rules that override the settings for some services, which they select by name, tag or Meta. Every
                  rule that matches a service applies, and a later rule overrides an earlier one field by field. Example:
                  [{name: "*-management", exclude: true}, {name: vault, protocol: TLS}].
                items:
                  description: ServiceRule overrides the settings of the services
                    that it selects. It needs name, match or both.
                  properties:
                    address:
                      description: |-
                        address chooses which address of an instance to route to: service (the default), node, or the name of a tagged
                        address such as wan. If an instance lacks that address, its service address is used, or else its node's.
                      maxLength: 64
                      type: string
                    defaultProtocol:
                      description: |-
                        defaultProtocol is the protocol to assume for an instance that declares none, and for an item of extraPorts that
                        has none. It takes the same values as protocol. The default is TCP. It doesn't apply to ports on which servers
                        usually speak first, such as 3306, unless it is in a rule that names the service.
                      maxLength: 12
                      type: string
                      x-kubernetes-validations:
                      - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS,
                          TCP, MONGO, MYSQL or REDIS
                        rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2',
                          'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
                    endpoints:
                      description: |-
                        endpoints decides how instances are represented in Istio. WorkloadEntries creates one WorkloadEntry for each
                        instance. Inline lists the instances in the ServiceEntry, which costs istiod far less in a large catalog. Auto,
                        the default, uses WorkloadEntries in a small catalog and Inline in a large one. Some hosts need WorkloadEntries
                        regardless, such as one with a podSelector or with two instances at one address unless the mesh has only
                        sidecars. When output is MCP, Auto means Inline, and instances may share an address.
                      maxLength: 20
                      type: string
                      x-kubernetes-validations:
                      - message: must be WorkloadEntries, Inline or Auto
                        rule: self.trim().lowerAscii() in ['workloadentries', 'inline',
                          'auto']
                    entryMetadata:
                      description: |-
                        entryMetadata adds labels and annotations to the service's ServiceEntries. The values in the spec and in every
                        matching rule are merged key by key, and a later value wins.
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
                            type: string
                            x-kubernetes-validations:
                            - message: must be empty, or letters, digits, dashes,
                                underscores and dots, with a letter or a digit at
                                each end
                              rule: self.matches(r'^([a-zA-Z0-9]([-_.a-zA-Z0-9]*[a-zA-Z0-9])?)?$')
                          description: |-
                            labels are added to the ServiceEntries. Keys under consul.knative.dev are reserved. Labels that other tools add
                            are removed, so list those here too. Example: {istio.io/use-waypoint: waypoint}.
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
                        exclude leaves the service out of the mesh when it is true. By default, only the service named consul is left
                        out. To make services opt-in, set spec.exclude to true, and exclude to false in a rule under spec.services.
                      type: boolean
                    exportTo:
                      description: |-
                        exportTo lists the namespaces that can see the service's hosts. "." is the IstioSink's namespace, "*" is all
                        namespaces and "~" is none. If it isn't set, the mesh's default applies. Callers in ambient mode ignore
                        exportTo.
                      items:
                        maxLength: 63
                        type: string
                        x-kubernetes-validations:
                        - message: must be the name of a namespace (letters, digits
                            and dashes), or . for this namespace, * for all or ~ for
                            none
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
                        description: ExtraPort is a port that the instances listen
                          on but don't register in Consul.
                        properties:
                          port:
                            description: port is the port that callers dial and that
                              the instances listen on.
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          protocol:
                            description: protocol is the port's protocol, such as
                              HTTP. The default is the IstioSink's defaultProtocol.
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
                      description: |-
                        health configures which instances get traffic, depending on their Consul health checks. By default, those that
                        are passing or in warning do.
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
                    hosts:
                      description: hosts configures the service's hostnames in the
                        mesh. By default, the service web gets web.service.consul.
                      properties:
                        aliases:
                          description: |-
                            aliases lists additional hosts for the service. {name} is replaced by the service's name, and {dc} by a
                            datacenter. A host with {dc} reaches only that datacenter's instances. Example:
                            ["{name}", "{name}.{dc}.example.com"].
                          items:
                            maxLength: 200
                            type: string
                            x-kubernetes-validations:
                            - message: must be letters, digits, dashes, dots and the
                                placeholders {name} and {dc}, such as {name}.{dc}.example.com
                              rule: self.matches(r'^\s*([-.a-zA-Z0-9]|\{name\}|\{dc\})+\s*$')
                          maxItems: 16
                          type: array
                        datacenters:
                          description: |-
                            datacenters adds hosts that include the datacenter, such as web.service.dc1.consul, for every source. By
                            default, the first source gets no such hosts.
                          type: boolean
                        mergeDatacenters:
                          description: |-
                            mergeDatacenters puts the instances from all sources behind the service's main host, each with its locality, so
                            that Istio can fail over between datacenters. By default, the main host has only the first source's instances.
                          type: boolean
                        suffix:
                          description: |-
                            suffix is the domain that follows the service's name in its host. The default is service.consul, which gives
                            hosts such as web.service.consul.
                          maxLength: 100
                          type: string
                          x-kubernetes-validations:
                          - message: must be a domain name, such as service.consul
                            rule: self.trim().matches('^(?i)[.]?([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?[.])*[a-z]([-a-z0-9]{0,61}[a-z0-9])?[.]?$')
                        tags:
                          description: |-
                            tags lists Consul tags that get a host of their own, which reaches only the instances that currently have the
                            tag. For example, [primary] adds primary.db.service.consul for the service db. A glob such as "*" skips tags
                            that aren't valid in a hostname. At most 32 tags of a service get a host. By default, none does.
                          items:
                            description: Tag is a Consul tag that can be part of a
                              host.
                            maxLength: 63
                            type: string
                            x-kubernetes-validations:
                            - message: must be letters, digits, dashes, dots and the
                                wildcards * and ?, with no dash or dot at either end
                              rule: self.matches(r'^\s*[a-zA-Z0-9*?]([-.a-zA-Z0-9*?]*[a-zA-Z0-9*?])?\s*$')
                          maxItems: 32
                          type: array
                      type: object
                    includeConnect:
                      description: |-
                        includeConnect also routes to Consul Connect proxies and gateways. The default is false, because they expect
                        Consul's own mutual TLS.
                      type: boolean
                    includeKubernetes:
                      description: |-
                        includeKubernetes also routes to instances that consul-k8s registered from Kubernetes. The default is false,
                        because their traffic would loop back into the mesh.
                      type: boolean
                    labels:
                      description: |-
                        labels selects which Consul tags and Meta become labels of the endpoints, for use in a DestinationRule's
                        subsets. By default, all of them do.
                      properties:
                        meta:
                          description: |-
                            meta lists globs for the Meta keys that become labels. If this isn't set, all keys become labels, and with []
                            none does. Example: [version, "team-*"].
                          items:
                            description: Glob is a pattern that matches a whole name,
                              in any letter case. * matches any text and ? matches
                              one character.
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
                            description: Glob is a pattern that matches a whole name,
                              in any letter case. * matches any text and ? matches
                              one character.
                            maxLength: 256
                            minLength: 1
                            type: string
                          maxItems: 64
                          type: array
                      type: object
                    location:
                      description: |-
                        location is the ServiceEntry's location: MESH_INTERNAL (the default) or MESH_EXTERNAL. The latter costs
                        sidecars less memory, but Istio then never turns on mutual TLS by itself, also not for pods.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: must be MESH_INTERNAL or MESH_EXTERNAL
                        rule: self.trim().upperAscii() in ['MESH_INTERNAL', 'MESH_EXTERNAL']
                    match:
                      description: |-
                        match selects services that have at least one instance, healthy or not, with all of these tags and Meta. The
                        rule then applies to the whole service. Letter case is ignored. Example: {meta: {framework: spring}}.
                      properties:
                        meta:
                          additionalProperties:
                            description: Glob is a pattern that matches a whole name,
                              in any letter case. * matches any text and ? matches
                              one character.
                            maxLength: 256
                            minLength: 1
                            type: string
                          description: |-
                            meta lists the Meta keys that the instance must all have, each with a value or a glob. A tag of the form
                            key=value or key|value also counts as Meta. Example: {env: "prod*"}.
                          maxProperties: 16
                          minProperties: 1
                          type: object
                        tags:
                          description: 'tags lists the tags that the instance must
                            all have. Each can be a glob. Example: [mesh, "v2*"].'
                          items:
                            description: Glob is a pattern that matches a whole name,
                              in any letter case. * matches any text and ? matches
                              one character.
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
                      description: |-
                        name selects services by their name in Consul, or by a glob such as "*-management". It is optional if match is
                        set.
                      maxLength: 256
                      minLength: 1
                      type: string
                    network:
                      description: |-
                        network is the Istio network of the instances, in a multi-network mesh. The default is the network of their
                        source in spec.sources.
                      maxLength: 63
                      type: string
                    podPort:
                      description: podPort is the port that the pods of podSelector
                        listen on. The default is the port that callers dial.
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
                        - message: must be letters, digits, dashes, underscores and
                            dots, with a letter or a digit at each end
                          rule: self.matches(r'^[a-zA-Z0-9]([-_.a-zA-Z0-9]*[a-zA-Z0-9])?$')
                      description: |-
                        podSelector adds the pods with these labels, in the IstioSink's namespace, to the service's host beside its
                        Consul instances. The host then stays in the mesh even if the service is deregistered. It is allowed only in a
                        rule under spec.services that names one service. Example: {app: shop}.
                      maxProperties: 16
                      minProperties: 1
                      type: object
                    port:
                      description: |-
                        port is the port that callers dial. Each instance gets the traffic on the port that it registered, or on this
                        port if it registered none. The default is the port that most instances use when the host is created. The
                        host also gets the fixed ports that its instances register.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    ports:
                      description: |-
                        ports lists named ports that the service's hosts must always have. An instance that lacks one of them gets no
                        traffic at all. A named port that isn't listed here is on the main host while some instance has it.
                        Example: [{name: admin, port: 9000, protocol: HTTP}].
                      items:
                        description: |-
                          NamedPort is an additional port that instances register by name: in Consul's Ports, as the Meta key port-<name>,
                          or as a tagged address.
                        properties:
                          name:
                            description: name is the name of the port in Consul, such
                              as admin for the Meta key port-admin.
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
                      description: |-
                        protocol is the protocol of the host's main port: HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS, TCP, MONGO, MYSQL or
                        REDIS. The default is the protocol that the healthy instances declare, for example with the Meta or tag
                        protocol=http. In a rule that names one service, it also takes in a service that would be left to Consul's DNS
                        because it seems to use UDP.
                      maxLength: 12
                      type: string
                      x-kubernetes-validations:
                      - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS,
                          TCP, MONGO, MYSQL or REDIS
                        rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2',
                          'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
                    resolution:
                      description: |-
                        resolution is the ServiceEntry's resolution: AUTO, STATIC, DNS, DNS_ROUND_ROBIN or NONE. AUTO, the default, uses
                        DNS while an instance that gets traffic has a hostname other than its machine's own, and STATIC otherwise. STATIC
                        and NONE skip such instances. Under NONE the host lists its instances' addresses in place of a virtual IP, and
                        captures calls to those.
                      maxLength: 20
                      type: string
                      x-kubernetes-validations:
                      - message: must be AUTO, STATIC, DNS, DNS_ROUND_ROBIN or NONE
                        rule: self.trim().upperAscii() in ['AUTO', 'STATIC', 'DNS',
                          'DNS_ROUND_ROBIN', 'NONE']
                    serviceAccount:
                      description: |-
                        serviceAccount is the ServiceAccount whose identity the instances have. It is in the IstioSink's namespace, or
                        in the ServiceClaim's if the service is claimed. Setting it turns on mutual TLS, so the instances need sidecars.
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: 'must be the name of a Kubernetes object: lower-case
                          letters, digits, dashes and dots, with a letter or a digit
                          at each end'
                        rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                    splitByTag:
                      description: |-
                        splitByTag moves the instances that have one of these tags from the service's main host to <tag>.<host>, which
                        has its own port and protocol. For example, [{tag: rpc, protocol: TCP}] moves those of the service nomad that
                        are tagged rpc to rpc.nomad.service.consul.
                      items:
                        description: Role gives the instances that have one tag a
                          host of their own.
                        properties:
                          port:
                            description: |-
                              port is the port that callers dial on the tag's host. The default is the port that most of the tagged instances
                              use when the host is created.
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          protocol:
                            description: |-
                              protocol is the protocol of the tag's host, such as HTTP. The default is the protocol that most of the tagged
                              instances declare.
                            maxLength: 12
                            type: string
                            x-kubernetes-validations:
                            - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB,
                                TLS, TCP, MONGO, MYSQL or REDIS
                              rule: self.trim().upperAscii() in ['HTTP', 'HTTPS',
                                'HTTP2', 'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO',
                                'MYSQL', 'REDIS']
                          tag:
                            description: tag is the Consul tag that selects the instances.
                              It is also the start of their host.
                            maxLength: 63
                            type: string
                            x-kubernetes-validations:
                            - message: must be letters, digits, dashes and dots, with
                                a letter or a digit at each end
                              rule: self.matches(r'^\s*[a-zA-Z0-9]([-.a-zA-Z0-9]*[a-zA-Z0-9])?\s*$')
                        required:
                        - tag
                        type: object
                      maxItems: 16
                      type: array
                      x-kubernetes-list-map-keys:
                      - tag
                      x-kubernetes-list-type: map
                    subjectAltNames:
                      description: |-
                        subjectAltNames lists the names that callers accept in the instances' certificates. Example:
                        ["spiffe://cluster.local/ns/shop/sa/shop"].
                      items:
                        type: string
                      maxItems: 32
                      type: array
                    virtualIP:
                      description: |-
                        virtualIP sets the address of the service's main host, such as 241.0.0.10. By default, one is chosen from
                        spec.virtualIPRange. It is allowed only in a rule under spec.services that names one service.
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
                  sources lists the ConsulSources to accept events from. The first source's services get hosts such as
                  web.service.consul, and the others' get hosts with their datacenter, such as web.service.dc2.consul. Removing a
                  source from this list removes its services from the mesh.
                items:
                  description: Source refers to a ConsulSource whose events the sink
                    accepts.
                  properties:
                    name:
                      description: name is the name of the ConsulSource.
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: 'must be the name of a Kubernetes object: lower-case
                          letters, digits, dashes and dots, with a letter or a digit
                          at each end'
                        rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                    namespace:
                      description: namespace is the namespace of the ConsulSource.
                        The default is the IstioSink's namespace.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: 'must be the name of one namespace: lower-case letters,
                          digits and dashes, with a letter or a digit at each end'
                        rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                    network:
                      description: |-
                        network is the Istio network of this source's instances, in a multi-network mesh. A network in spec.network or
                        in a rule under spec.services overrides it.
                      maxLength: 63
                      type: string
                    signingSecret:
                      description: |-
                        signingSecret names a Secret in the IstioSink's namespace that holds the keys that the source signs its events
                        with. The default is the ConsulSource's own signing Secret. You must set this for a source in another namespace,
                        or for an adapter that runs without the controller.
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: 'must be the name of a Kubernetes object: lower-case
                          letters, digits, dashes and dots, with a letter or a digit
                          at each end'
                        rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                  required:
                  - name
                  type: object
                maxItems: 32
                minItems: 1
                type: array
              splitByTag:
                description: |-
                  splitByTag moves the instances that have one of these tags from the service's main host to <tag>.<host>, which
                  has its own port and protocol. For example, [{tag: rpc, protocol: TCP}] moves those of the service nomad that
                  are tagged rpc to rpc.nomad.service.consul.
                items:
                  description: Role gives the instances that have one tag a host of
                    their own.
                  properties:
                    port:
                      description: |-
                        port is the port that callers dial on the tag's host. The default is the port that most of the tagged instances
                        use when the host is created.
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    protocol:
                      description: |-
                        protocol is the protocol of the tag's host, such as HTTP. The default is the protocol that most of the tagged
                        instances declare.
                      maxLength: 12
                      type: string
                      x-kubernetes-validations:
                      - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS,
                          TCP, MONGO, MYSQL or REDIS
                        rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2',
                          'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
                    tag:
                      description: tag is the Consul tag that selects the instances.
                        It is also the start of their host.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be letters, digits, dashes and dots, with a
                          letter or a digit at each end
                        rule: self.matches(r'^\s*[a-zA-Z0-9]([-.a-zA-Z0-9]*[a-zA-Z0-9])?\s*$')
                  required:
                  - tag
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - tag
                x-kubernetes-list-type: map
              subjectAltNames:
                description: |-
                  subjectAltNames lists the names that callers accept in the instances' certificates. Example:
                  ["spiffe://cluster.local/ns/shop/sa/shop"].
                items:
                  type: string
                maxItems: 32
                type: array
              virtualIP:
                description: |-
                  virtualIP sets the address of the service's main host, such as 241.0.0.10. By default, one is chosen from
                  spec.virtualIPRange. It is allowed only in a rule under spec.services that names one service.
                maxLength: 48
                type: string
                x-kubernetes-validations:
                - message: must be an IP address
                  rule: isIP(self.trim()) && !ip(self.trim()).isUnspecified()
              virtualIPRange:
                default: 241.0.0.0/8
                description: |-
                  virtualIPRange is the IPv4 or IPv6 CIDR range from which each host gets a stable virtual IP. Nothing else may
                  use the range. The default is 241.0.0.0/8, which the IstioSinks of one cluster share out among themselves.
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
                in a rule under services'
              rule: '!has(self.virtualIP) && !has(self.podSelector)'
            - message: 'retiredOutput can''t be the output in use: set it to the old
                output, or remove it'
              rule: '!has(self.retiredOutput) || self.retiredOutput.trim().lowerAscii()
                != (has(self.output) ? self.output.trim().lowerAscii() : ''kubernetes'')'
          status:
            description: status is the observed state of the IstioSink.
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
                description: claimNamespaces lists the namespaces in which the sink
                  has been given permissions because of a ServiceClaim.
                items:
                  description: ClaimNamespace is a namespace in which the sink has
                    been given permissions because of a ServiceClaim.
                  properties:
                    failure:
                      description: failure explains why the sink can't work in the
                        namespace. It is absent when nothing is wrong.
                      type: string
                    name:
                      description: name is the name of the namespace.
                      type: string
                    releasing:
                      description: |-
                        releasing is true when the namespace has no accepted ServiceClaim left. The sink loses its permissions there
                        once it has removed its ServiceEntries and WorkloadEntries.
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
                description: |-
                  instances is the number of service instances. A ConsulSource counts all that it watches, healthy or not. An
                  IstioSink counts those that get traffic, and a ConsulRegistrar those that it has registered.
                format: int32
                type: integer
              matchedServices:
                description: matchedServices lists the claimed services whose delegation
                  depends on their tags or Meta, with the verdicts.
                items:
                  description: MatchedService is a claimed service that only a delegation
                    with a match can give to the claim's namespace.
                  properties:
                    holds:
                      description: holds is true while a match gives the service to
                        the namespace.
                      type: boolean
                    judged:
                      description: judged is true once the sink has looked at the
                        service's instances.
                      type: boolean
                    match:
                      description: match identifies the match that holds, or that
                        last did.
                      type: string
                    namespace:
                      description: namespace is the namespace of the claim.
                      type: string
                    service:
                      description: service is the name of the Consul service.
                      type: string
                  required:
                  - namespace
                  - service
                  type: object
                type: array
              mcp:
                description: |-
                  mcp shows how to connect istiod to the sink, and which istiods are connected. It is present only while the sink
                  serves MCP.
                properties:
                  address:
                    description: address is the address to add to configSources in
                      Istio's mesh config.
                    type: string
                  caCerts:
                    description: |-
                      caCerts holds the PEM certificates to put in tlsSettings.caCertificates of that item of configSources. It is
                      present only when the address uses TLS.
                    type: string
                  istiods:
                    description: istiods lists the connected istiods, each by its
                      pod and namespace.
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
                description: pause shows how many changes are waiting for the sink
                  to resume. It is present only while the sink is paused.
                properties:
                  waitingChanges:
                    description: |-
                      waitingChanges is the number of ServiceEntries and WorkloadEntries that would be created, updated or deleted if
                      the sink resumed now.
                    format: int32
                    type: integer
                  waitingServices:
                    description: waitingServices is the number of services that would
                      change in the mesh if the sink resumed now.
                    format: int32
                    type: integer
                required:
                - waitingChanges
                - waitingServices
                type: object
              policies:
                description: policies lists the Knative EventPolicies that the sink
                  enforces.
                items:
                  description: AppliedPolicy names an EventPolicy in the sink's namespace.
                  properties:
                    apiVersion:
                      description: apiVersion is the API group and version of the
                        EventPolicy.
                      type: string
                    name:
                      description: name is the name of the EventPolicy.
                      type: string
                  required:
                  - apiVersion
                  - name
                  type: object
                type: array
              problemCount:
                description: problemCount is the total number of problems, including
                  those that aren't listed in problems.
                format: int32
                type: integer
              problems:
                description: |-
                  problems lists what is wrong with individual services, such as an instance that was skipped. Only the 20 most
                  serious problems are listed.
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
              services:
                description: |-
                  services is the number of Consul services that a ConsulSource watches, that have a host in an IstioSink, or that
                  a ConsulRegistrar has registered.
                format: int32
                type: integer
              sources:
                description: sources shows the state of each ConsulSource in spec.sources.
                items:
                  description: SourceStatus is the state of one ConsulSource, as the
                    sink sees it.
                  properties:
                    heldRemovals:
                      description: |-
                        heldRemovals is the number of services that disappeared from Consul in a mass removal, and that the sink still
                        keeps in the mesh.
                      format: int32
                      type: integer
                    heldUntil:
                      description: heldUntil is when the earliest hold ends and its
                        services are removed, unless they are registered again first.
                      format: date-time
                      type: string
                    name:
                      description: name identifies the ConsulSource, as namespace/name.
                      type: string
                    state:
                      description: |-
                        state shows whether the source's periodic catalog.listed events arrive. It is Waiting before the first one,
                        Heard while they arrive, and Silent when three in a row are missing.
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
        - message: the name can have at most 63 characters, because it is used as
            a label value
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
