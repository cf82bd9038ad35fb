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
    registry.knative.dev/eventTypes: |
      [
        {
          "type": "dev.knative.consul.service.registered",
          "schema": "https://raw.githubusercontent.com/eventingconsul/eventing-consul/main/schemas/service.json",
          "description": "A service got its first instance."
        },
        {
          "type": "dev.knative.consul.service.updated",
          "schema": "https://raw.githubusercontent.com/eventingconsul/eventing-consul/main/schemas/service.json",
          "description": "A service's instances or their health changed."
        },
        {
          "type": "dev.knative.consul.service.deregistered",
          "schema": "https://raw.githubusercontent.com/eventingconsul/eventing-consul/main/schemas/service.json",
          "description": "A service lost its last instance."
        },
        {
          "type": "dev.knative.consul.service.synced",
          "schema": "https://raw.githubusercontent.com/eventingconsul/eventing-consul/main/schemas/service.json",
          "description": "A service's state, sent again."
        },
        {
          "type": "dev.knative.consul.catalog.listed",
          "schema": "https://raw.githubusercontent.com/eventingconsul/eventing-consul/main/schemas/listing.json",
          "description": "The names of all services."
        },
        {
          "type": "dev.knative.consul.key.put",
          "schema": "https://raw.githubusercontent.com/eventingconsul/eventing-consul/main/schemas/key.json",
          "description": "A key was written."
        },
        {
          "type": "dev.knative.consul.key.deleted",
          "schema": "https://raw.githubusercontent.com/eventingconsul/eventing-consul/main/schemas/key.json",
          "description": "A key was deleted."
        },
        {
          "type": "dev.knative.consul.node.joined",
          "schema": "https://raw.githubusercontent.com/eventingconsul/eventing-consul/main/schemas/nodechange.json",
          "description": "A node entered the catalog."
        },
        {
          "type": "dev.knative.consul.node.changed",
          "schema": "https://raw.githubusercontent.com/eventingconsul/eventing-consul/main/schemas/nodechange.json",
          "description": "A node's addresses or Meta changed."
        },
        {
          "type": "dev.knative.consul.node.left",
          "schema": "https://raw.githubusercontent.com/eventingconsul/eventing-consul/main/schemas/nodechange.json",
          "description": "A node left the catalog."
        },
        {
          "type": "dev.knative.consul.check.changed",
          "schema": "https://raw.githubusercontent.com/eventingconsul/eventing-consul/main/schemas/checkchange.json",
          "description": "A health check changed its status, came or went."
        },
        {
          "type": "dev.knative.consul.event.fired",
          "schema": "https://raw.githubusercontent.com/eventingconsul/eventing-consul/main/schemas/userevent.json",
          "description": "A user fired an event."
        }
      ]
  labels:
    app.kubernetes.io/managed-by: Helm
    duck.knative.dev/source: "true"
    eventing.knative.dev/source: "true"
    knative.dev/crd-install: "true"
  name: consulsources.sources.knative.dev
spec:
  group: sources.knative.dev
  names:
    categories:
    - all
    - knative
    - sources
    kind: ConsulSource
    listKind: ConsulSourceList
    plural: consulsources
    singular: consulsource
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.sinkUri
      name: Sink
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
          ConsulSource watches one Consul datacenter and sends its changes as CloudEvents to the destination in spec.sink,
          which is usually a Broker. The controller runs a Deployment for it, called the adapter. A change of the spec replaces
          its pods. To finish a foreground deletion after the controller is gone, delete the source again in the background.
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
              spec configures how to reach Consul, what to watch, and where to send the events. Only consul.address and sink
              are required.
            properties:
              ceOverrides:
                description: |-
                  CloudEventOverrides defines overrides to control the output format and
                  modifications of the event sent to the sink.
                properties:
                  extensions:
                    additionalProperties:
                      type: string
                    description: |-
                      Extensions specify what attribute are added or overridden on the
                      outbound event. Each `Extensions` key-value pair are set on the event as
                      an attribute extension independently.
                    type: object
                type: object
              checks:
                description: |-
                  checks turns on check.changed events for Consul's health checks. Set it to {} for all checks. It is off by
                  default. Service events include each instance's health either way.
                properties:
                  services:
                    description: |-
                      services lists globs for the names of the services whose checks to watch. By default, all checks are watched,
                      including those of nodes. Example: ["pay-*"].
                    items:
                      description: Glob is a pattern that matches a whole name, in
                        any letter case. * matches any text and ? matches one character.
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 256
                    type: array
                type: object
              consul:
                description: consul configures how to connect to Consul.
                properties:
                  address:
                    description: |-
                      address is the HTTP API of a Consul agent or server, such as https://consul.example:8501. Without a scheme, it
                      uses HTTPS if tls is set, or if a token or a login is set and the host isn't loopback. Otherwise it uses HTTP. It
                      is required unless addresses is set.
                    maxLength: 512
                    type: string
                    x-kubernetes-validations:
                    - message: must be [http:// or https://]host[:port][/path], such
                        as https://consul.example:8501
                      rule: self.trim().matches(r'^(?i)(https?://)?([a-z0-9_]([a-z0-9_.-]*)|\[[0-9a-f:.]+\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?(/[a-z0-9_.~/-]*)?$')
                  addresses:
                    description: |-
                      addresses lists more agents or servers in the same datacenter to fail over to. They are tried in order, after
                      address. Example: ["https://consul-2.example:8501"].
                    items:
                      maxLength: 512
                      type: string
                      x-kubernetes-validations:
                      - message: must be [http:// or https://]host[:port][/path],
                          such as https://consul.example:8501
                        rule: self.trim().matches(r'^(?i)(https?://)?([a-z0-9_]([a-z0-9_.-]*)|\[[0-9a-f:.]+\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?(/[a-z0-9_.~/-]*)?$')
                    maxItems: 8
                    minItems: 1
                    type: array
                  datacenter:
                    description: |-
                      datacenter is the datacenter to watch, such as dc2. The default is that of the agent at address when the source
                      first reads it. The source then stays with that datacenter until this field names another.
                    maxLength: 64
                    type: string
                  login:
                    description: |-
                      login makes the adapter get its ACL token by logging in to a Consul auth method with its ServiceAccount. It
                      can't be set with token. Example: {authMethod: kubernetes}.
                    properties:
                      audience:
                        description: |-
                          audience is the audience of the ServiceAccount token that the adapter logs in with. The default is the API
                          server's audience, which an auth method of the type kubernetes requires.
                        maxLength: 256
                        type: string
                      authMethod:
                        description: authMethod is the name of the Consul auth method
                          to log in to. Its type must be kubernetes or jwt.
                        maxLength: 128
                        minLength: 1
                        type: string
                      namespace:
                        description: |-
                          namespace is the Consul Enterprise namespace of the auth method. The default is the namespace that the source
                          watches.
                        maxLength: 64
                        type: string
                    required:
                    - authMethod
                    type: object
                  maxConnections:
                    default: 96
                    description: |-
                      maxConnections limits the number of connections that the adapter opens to Consul. The default is 96, and the
                      minimum is 40. Keep it below Consul's own limit for one client, which is 200 by default.
                    format: int32
                    maximum: 20000
                    minimum: 40
                    type: integer
                  maxWait:
                    description: |-
                      maxWait limits how long a blocking query stays open. Set it below the idle timeout of any load balancer in front
                      of Consul, for example to 25s. The default is 150s over HTTP/2 and 37s otherwise. It can only be lowered, and
                      the minimum is 5s.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of 5s or more, such as 25s
                      rule: self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$')
                        && duration(self) >= duration('5s')
                  maxWatches:
                    description: |-
                      maxWatches limits the number of services that get a blocking query of their own. The other services share a few
                      queries. Set it if a load balancer opens a connection to Consul for each request. The default is as many as
                      maxConnections allows.
                    format: int32
                    maximum: 1000000
                    minimum: 1
                    type: integer
                  namespace:
                    description: namespace is the Consul Enterprise namespace to watch.
                      A source watches only one.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: a source watches one namespace, so * isn't allowed
                      rule: '!self.contains(''*'')'
                  partition:
                    description: partition is the Consul Enterprise admin partition
                      to watch.
                    maxLength: 64
                    type: string
                  peer:
                    description: |-
                      peer is the name of a peered Consul cluster. If it is set, the source watches only the services imported from
                      that peer. The token then also needs peering = "read", and any proxy must let /v1/internal/ui/services through.
                    maxLength: 64
                    type: string
                  tls:
                    description: tls configures the certificates for HTTPS connections
                      to Consul.
                    properties:
                      caCert:
                        description: |-
                          caCert refers to the key of a Secret that holds the PEM certificates to verify Consul with. By default, the
                          system's CAs are trusted. Example: {name: consul-ca, key: ca.crt}.
                        properties:
                          key:
                            description: key is the key in the Secret's data that
                              holds the value.
                            maxLength: 253
                            type: string
                            x-kubernetes-validations:
                            - message: 'must be the key of a Secret: letters, digits,
                                dashes, underscores and dots, such as ca.crt'
                              rule: self.matches(r'^\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$')
                          name:
                            description: name is the name of a Secret in the same
                              namespace.
                            maxLength: 253
                            type: string
                            x-kubernetes-validations:
                            - message: 'must be the name of a Kubernetes object: lower-case
                                letters, digits, dashes and dots, with a letter or
                                a digit at each end'
                              rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                        required:
                        - key
                        - name
                        type: object
                      clientCertSecret:
                        description: |-
                          clientCertSecret names a Secret with the client certificate to present to Consul, under the keys tls.crt and
                          tls.key.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: 'must be the name of a Kubernetes object: lower-case
                            letters, digits, dashes and dots, with a letter or a digit
                            at each end'
                          rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                      serverName:
                        description: |-
                          serverName is the name to expect in Consul's certificate, such as server.dc1.consul. The default is the host in
                          the address.
                        type: string
                    type: object
                  token:
                    description: |-
                      token refers to the key of a Secret that holds Consul's ACL token. The token needs service:read and node:read. A
                      changed Secret is picked up without a restart. It can't be set with login. Example:
                      {name: consul-token, key: token}.
                    properties:
                      key:
                        description: key is the key in the Secret's data that holds
                          the value.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: 'must be the key of a Secret: letters, digits,
                            dashes, underscores and dots, such as ca.crt'
                          rule: self.matches(r'^\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$')
                      name:
                        description: name is the name of a Secret in the same namespace.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: 'must be the name of a Kubernetes object: lower-case
                            letters, digits, dashes and dots, with a letter or a digit
                            at each end'
                          rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                    required:
                    - key
                    - name
                    type: object
                type: object
                x-kubernetes-validations:
                - message: address or addresses is required
                  rule: has(self.address) || has(self.addresses)
                - message: tls is set, but the address starts with http://
                  rule: '!has(self.tls) || !has(self.address) || !self.address.trim().lowerAscii().startsWith(''http://'')'
                - message: tls is set, but one of the addresses starts with http://
                  rule: '!has(self.tls) || !has(self.addresses) || !self.addresses.exists(a,
                    a.trim().lowerAscii().startsWith(''http://''))'
                - message: set either token or login
                  rule: '!has(self.token) || !has(self.login)'
              events:
                description: |-
                  events turns on event.fired events for Consul's user events, as sent by "consul event". Set it to {} for all of
                  them. It is off by default. Consul spreads them by gossip with no guarantee, so the agent at address must be in
                  the watched datacenter.
                properties:
                  names:
                    description: 'names lists globs for the names of the user events
                      to send. By default, all are sent. Example: ["deploy-*"].'
                    items:
                      description: Glob is a pattern that matches a whole name, in
                        any letter case. * matches any text and ? matches one character.
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 256
                    type: array
                type: object
              keepMeta:
                description: |-
                  keepMeta lists globs for the keys of Meta, and of tags such as key=value, that are sent as they are. By default,
                  a key that names a secret, such as db_password or api-token, is left out, and passwords in URLs are masked.
                  Example: [ring-token].
                items:
                  description: Glob is a pattern that matches a whole name, in any
                    letter case. * matches any text and ? matches one character.
                  maxLength: 256
                  minLength: 1
                  type: string
                maxItems: 256
                type: array
              keys:
                description: |-
                  keys lists keys and prefixes in Consul's KV store to send key.put and key.deleted events for. By default, none
                  is watched. Example: [{prefix: config/}].
                items:
                  description: KeyWatch watches one key, or all keys under a prefix.
                  properties:
                    includeValues:
                      description: |-
                        includeValues puts the keys' values in the events, where every subscriber can read them. The default is false.
                        A value of over about 180 KiB is left out.
                      type: boolean
                    key:
                      description: key is the path of a single key to watch, such
                        as config/web/timeout. Set either key or prefix.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    prefix:
                      description: |-
                        prefix watches all keys that start with this text, such as config/. Use "/" for all keys. Set either key or
                        prefix. While a prefix has no keys, the token must be allowed to read the prefix itself.
                      maxLength: 1024
                      minLength: 1
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: set either key or prefix
                    rule: has(self.key) != has(self.prefix)
                maxItems: 16
                type: array
              nodes:
                description: |-
                  nodes turns on the events node.joined, node.changed and node.left. Set it to {} for all nodes. It is off by
                  default.
                properties:
                  names:
                    description: 'names lists globs for the names of the nodes to
                      watch. By default, all nodes are watched. Example: ["db-*"].'
                    items:
                      description: Glob is a pattern that matches a whole name, in
                        any letter case. * matches any text and ? matches one character.
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 256
                    type: array
                type: object
              pods:
                description: pods configures the adapter's pods, such as their number,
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
              queries:
                description: |-
                  queries turns on prepared queries. The adapter executes each query every 5 seconds, and sends the result as a
                  service named <query>.query. Set it to {} for all queries. The token needs query:read. It is off by default.
                  A query that has no name or is a template is skipped, and one with an empty result counts as deregistered.
                properties:
                  names:
                    description: |-
                      names lists globs for the names of the prepared queries to send. By default, all queries that have a name are
                      sent. Example: ["store-*"].
                    items:
                      description: Glob is a pattern that matches a whole name, in
                        any letter case. * matches any text and ? matches one character.
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 256
                    type: array
                type: object
              resyncPeriod:
                default: 60s
                description: |-
                  resyncPeriod is how often every service is sent again, so that subscribers recover from a lost event. It can be
                  from 1s to 24h. The default is 60s.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration from 1s to 24h, such as 60s
                  rule: self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                    >= duration('1s') && duration(self) <= duration('24h')
              services:
                default: {}
                description: |-
                  services selects the services and instances to watch. By default, all are watched. If you set several of
                  include, exclude, tags and filter, all of them apply.
                properties:
                  enabled:
                    default: true
                    description: |-
                      enabled decides whether service events are sent. The default is true. Set it to false for a source that watches
                      only keys, nodes, checks or user events.
                    type: boolean
                  exclude:
                    description: 'exclude lists globs for the names of services to
                      leave out, even if include matches them. Example: ["*-canary"].'
                    items:
                      description: Glob is a pattern that matches a whole name, in
                        any letter case. * matches any text and ? matches one character.
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 256
                    type: array
                  filter:
                    description: |-
                      filter selects only the instances that match a Consul filter expression for /v1/health/service. Example:
                      Service.Meta.env == "prod"
                    maxLength: 2048
                    type: string
                  include:
                    description: |-
                      include lists globs for the names of the services to watch. By default, all services are watched. Example:
                      [web, "pay-*"].
                    items:
                      description: Glob is a pattern that matches a whole name, in
                        any letter case. * matches any text and ? matches one character.
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 256
                    type: array
                  tags:
                    description: 'tags selects only the instances that have all of
                      these tags, in any letter case. Example: [mesh].'
                    items:
                      type: string
                    maxItems: 32
                    type: array
                type: object
              signingSecret:
                description: |-
                  signingSecret names a Secret in the source's namespace that holds the keys to sign events with. An IstioSink
                  accepts only signed events. The Secret must have 1 to 8 values, each a key of at least 16 bytes. By default, the
                  controller generates a Secret.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: 'must be the name of a Kubernetes object: lower-case letters,
                    digits, dashes and dots, with a letter or a digit at each end'
                  rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
              sink:
                description: Sink is a reference to an object that will resolve to
                  a uri to use as the sink.
                properties:
                  CACerts:
                    description: |-
                      CACerts are Certification Authority (CA) certificates in PEM format
                      according to https://www.rfc-editor.org/rfc/rfc7468.
                      If set, these CAs are appended to the set of CAs provided
                      by the Addressable target, if any.
                    type: string
                  audience:
                    description: |-
                      Audience is the OIDC audience.
                      This need only be set, if the target is not an Addressable
                      and thus the Audience can't be received from the Addressable itself.
                      In case the Addressable specifies an Audience too, the Destinations
                      Audience takes preference.
                    type: string
                  ref:
                    description: Ref points to an Addressable.
                    properties:
                      address:
                        description: Address points to a specific Address Name.
                        type: string
                      apiVersion:
                        description: API version of the referent.
                        type: string
                      group:
                        description: |-
                          Group of the API, without the version of the group. This can be used as an alternative to the APIVersion, and then resolved using ResolveGroup.
                          Note: This API is EXPERIMENTAL and might break anytime. For more details: https://github.com/knative/eventing/issues/5086
                        type: string
                      kind:
                        description: |-
                          Kind of the referent.
                          More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
                        type: string
                      name:
                        description: |-
                          Name of the referent.
                          More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                        type: string
                      namespace:
                        description: |-
                          Namespace of the referent.
                          More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/namespaces/
                          This is optional field, it gets defaulted to the object holding it if left out.
                        type: string
                    required:
                    - kind
                    - name
                    type: object
                  uri:
                    description: URI can be an absolute URL(non-empty scheme and non-empty
                      host) pointing to the target or a relative URI. Relative URIs
                      will be resolved using the base URI retrieved from Ref.
                    type: string
                type: object
            required:
            - consul
            type: object
            x-kubernetes-validations:
            - message: 'a sink is required: set sink.ref or sink.uri'
              rule: has(self.sink) && (has(self.sink.ref) || has(self.sink.uri))
            - message: sink.ref needs an apiVersion
              rule: '!has(self.sink) || !has(self.sink.ref) || has(self.sink.ref.apiVersion)'
            - message: sink.uri must be an http or https URL, or a path that starts
                with / if sink.ref is set
              rule: '!has(self.sink) || !has(self.sink.uri) || (isURL(self.sink.uri)
                && (has(self.sink.ref) ? size(url(self.sink.uri).getScheme()) == 0
                : url(self.sink.uri).getScheme() in [''http'', ''https''] && size(url(self.sink.uri).getHost())
                > 0))'
            - message: ceOverrides can't replace an attribute that the source sets
                itself
              rule: '!has(self.ceOverrides) || !has(self.ceOverrides.extensions) ||
                [''id'', ''source'', ''specversion'', ''type'', ''subject'', ''time'',
                ''data'', ''datacontenttype'', ''dataschema'', ''sequence'', ''signature'',
                ''partitionkey'', ''datacenter'', ''health'', ''previoushealth''].all(name,
                !(name in self.ceOverrides.extensions))'
            - message: 'nothing to watch: enable services, or set keys, nodes, checks
                or events'
              rule: self.services.enabled || (has(self.keys) && size(self.keys) >
                0) || has(self.nodes) || has(self.checks) || has(self.events)
            - message: 'a peer exports only services: watch keys, nodes, checks and
                events in another source'
              rule: '!has(self.consul.peer) || size(self.consul.peer) == 0 || !(has(self.keys)
                || has(self.nodes) || has(self.checks) || has(self.events))'
            - message: 'a peer exports no prepared queries: set queries in another
                source'
              rule: '!has(self.queries) || !has(self.consul.peer) || size(self.consul.peer)
                == 0'
            - message: 'queries are sent as services: enable services, and set services.exclude
                to [''*''] to send only queries'
              rule: '!has(self.queries) || self.services.enabled'
          status:
            description: status is the observed state of the ConsulSource.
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
              auth:
                description: |-
                  Auth defines the attributes that provide the generated service account
                  name in the resource status.
                properties:
                  serviceAccountName:
                    description: |-
                      ServiceAccountName is the name of the generated service account
                      used for this components OIDC authentication.
                    type: string
                  serviceAccountNames:
                    description: |-
                      ServiceAccountNames is the list of names of the generated service accounts
                      used for this components OIDC authentication. This list can have len() > 1,
                      when the component uses multiple identities (e.g. in case of a Parallel).
                    items:
                      type: string
                    type: array
                type: object
              ceAttributes:
                description: |-
                  CloudEventAttributes are the specific attributes that the Source uses
                  as part of its CloudEvents.
                items:
                  description: |-
                    CloudEventAttributes specifies the attributes that a Source
                    uses as part of its CloudEvents.
                  properties:
                    source:
                      description: Source is the CloudEvents source attribute.
                      type: string
                    type:
                      description: Type refers to the CloudEvent type attribute.
                      type: string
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
              datacenter:
                description: datacenter is the Consul datacenter that the adapter
                  watches.
                type: string
              instances:
                description: |-
                  instances is the number of service instances. A ConsulSource counts all that it watches, healthy or not. An
                  IstioSink counts those that get traffic, and a ConsulRegistrar those that it has registered.
                format: int32
                type: integer
              observedGeneration:
                description: |-
                  ObservedGeneration is the 'Generation' of the Service that
                  was last processed by the controller.
                format: int64
                type: integer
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
              signingSecret:
                description: signingSecret is the name of the Secret that holds the
                  keys that events are signed with.
                type: string
              sinkAudience:
                description: SinkAudience is the OIDC audience of the sink.
                type: string
              sinkCACerts:
                description: |-
                  SinkCACerts are Certification Authority (CA) certificates in PEM format
                  according to https://www.rfc-editor.org/rfc/rfc7468.
                type: string
              sinkUri:
                description: |-
                  SinkURI is the current active sink URI that has been configured for the
                  Source.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
