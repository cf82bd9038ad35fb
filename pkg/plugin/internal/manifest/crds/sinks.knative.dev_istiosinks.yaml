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
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              address:
                maxLength: 64
                type: string
              defaultProtocol:
                maxLength: 12
                type: string
                x-kubernetes-validations:
                - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS, TCP, MONGO,
                    MYSQL or REDIS
                  rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2', 'GRPC',
                    'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
              delegations:
                items:
                  properties:
                    match:
                      properties:
                        meta:
                          additionalProperties:
                            maxLength: 256
                            minLength: 1
                            type: string
                          maxProperties: 16
                          minProperties: 1
                          type: object
                        tags:
                          items:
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
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: 'must be the name of one namespace: lower-case letters,
                          digits and dashes, with a letter or a digit at each end'
                        rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                    services:
                      items:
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
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: must be Retain or Delete
                  rule: self.trim().lowerAscii() in ['retain', 'delete']
              endpoints:
                maxLength: 20
                type: string
                x-kubernetes-validations:
                - message: must be WorkloadEntries, Inline or Auto
                  rule: self.trim().lowerAscii() in ['workloadentries', 'inline',
                    'auto']
              entryMetadata:
                properties:
                  annotations:
                    additionalProperties:
                      maxLength: 4096
                      type: string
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
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be empty, or letters, digits, dashes, underscores
                          and dots, with a letter or a digit at each end
                        rule: self.matches(r'^([a-zA-Z0-9]([-_.a-zA-Z0-9]*[a-zA-Z0-9])?)?$')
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
                type: boolean
              exportTo:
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
                items:
                  properties:
                    port:
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    protocol:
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
                properties:
                  keepAllWhenAllFail:
                    type: boolean
                  routeWarning:
                    type: boolean
                type: object
              hosts:
                properties:
                  aliases:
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
                    type: boolean
                  mergeDatacenters:
                    type: boolean
                  suffix:
                    maxLength: 100
                    type: string
                    x-kubernetes-validations:
                    - message: must be a domain name, such as service.consul
                      rule: self.trim().matches('^(?i)[.]?([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?[.])*[a-z]([-a-z0-9]{0,61}[a-z0-9])?[.]?$')
                  tags:
                    items:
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
                type: boolean
              includeKubernetes:
                type: boolean
              labels:
                properties:
                  meta:
                    items:
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 64
                    type: array
                  tags:
                    items:
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 64
                    type: array
                type: object
              location:
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: must be MESH_INTERNAL or MESH_EXTERNAL
                  rule: self.trim().upperAscii() in ['MESH_INTERNAL', 'MESH_EXTERNAL']
              mcp:
                properties:
                  fullBodies:
                    type: boolean
                  tls:
                    maxLength: 16
                    type: string
                    x-kubernetes-validations:
                    - message: must be Disabled, Permissive or Strict
                      rule: self.trim().lowerAscii() in ['disabled', 'permissive',
                        'strict']
                type: object
              network:
                maxLength: 63
                type: string
              output:
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: must be Kubernetes or MCP
                  rule: self.trim().lowerAscii() in ['kubernetes', 'mcp']
              paused:
                type: boolean
              podPort:
                format: int32
                maximum: 65535
                minimum: 1
                type: integer
              podSelector:
                additionalProperties:
                  maxLength: 63
                  type: string
                  x-kubernetes-validations:
                  - message: must be letters, digits, dashes, underscores and dots,
                      with a letter or a digit at each end
                    rule: self.matches(r'^[a-zA-Z0-9]([-_.a-zA-Z0-9]*[a-zA-Z0-9])?$')
                maxProperties: 16
                minProperties: 1
                type: object
              pods:
                properties:
                  affinity:
                    properties:
                      nodeAffinity:
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                preference:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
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
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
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
                                  format: int32
                                  type: integer
                              required:
                              - preference
                              - weight
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          requiredDuringSchedulingIgnoredDuringExecution:
                            properties:
                              nodeSelectorTerms:
                                items:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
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
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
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
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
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
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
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
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          requiredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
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
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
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
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      podAntiAffinity:
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                podAffinityTerm:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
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
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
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
                                          type: object
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  format: int32
                                  type: integer
                              required:
                              - podAffinityTerm
                              - weight
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          requiredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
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
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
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
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                topologyKey:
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
                    type: object
                  imagePullSecrets:
                    items:
                      properties:
                        name:
                          default: ""
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                    type: array
                  labels:
                    additionalProperties:
                      type: string
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    type: object
                  priorityClassName:
                    type: string
                  replicas:
                    format: int32
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: must be at most 2147483647
                      rule: self <= 2147483647
                  resources:
                    properties:
                      claims:
                        items:
                          properties:
                            name:
                              type: string
                            request:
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
                        type: object
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        type: object
                    type: object
                  tolerations:
                    items:
                      properties:
                        effect:
                          type: string
                        key:
                          type: string
                        operator:
                          type: string
                        tolerationSeconds:
                          format: int64
                          type: integer
                        value:
                          type: string
                      type: object
                    type: array
                  topologySpreadConstraints:
                    items:
                      properties:
                        labelSelector:
                          properties:
                            matchExpressions:
                              items:
                                properties:
                                  key:
                                    type: string
                                  operator:
                                    type: string
                                  values:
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
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        matchLabelKeys:
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        maxSkew:
                          format: int32
                          type: integer
                        minDomains:
                          format: int32
                          type: integer
                        nodeAffinityPolicy:
                          type: string
                        nodeTaintsPolicy:
                          type: string
                        topologyKey:
                          type: string
                        whenUnsatisfiable:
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
                format: int32
                maximum: 65535
                minimum: 1
                type: integer
              ports:
                items:
                  properties:
                    name:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be letters, digits, dashes and underscores,
                          with a letter or a digit at each end
                        rule: self.matches(r'^\s*[a-zA-Z0-9]([-_a-zA-Z0-9]*[a-zA-Z0-9])?\s*$')
                    port:
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    protocol:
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
                maxLength: 12
                type: string
                x-kubernetes-validations:
                - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS, TCP, MONGO,
                    MYSQL or REDIS
                  rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2', 'GRPC',
                    'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
              removal:
                default: {}
                properties:
                  gracePeriod:
                    default: 5m
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration, such as 5m
                      rule: self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$')
                        && duration(self) >= duration('0s')
                  holdMinServices:
                    default: 10
                    format: int32
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be at most 2147483647
                      rule: self <= 2147483647
                  holdPercent:
                    default: 50
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  holdTimeout:
                    default: 15m
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration, such as 15m
                      rule: self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$')
                        && duration(self) >= duration('0s')
                type: object
              resolution:
                maxLength: 20
                type: string
                x-kubernetes-validations:
                - message: must be AUTO, STATIC, DNS, DNS_ROUND_ROBIN or NONE
                  rule: self.trim().upperAscii() in ['AUTO', 'STATIC', 'DNS', 'DNS_ROUND_ROBIN',
                    'NONE']
              retiredOutput:
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: must be Kubernetes or MCP
                  rule: self.trim().lowerAscii() in ['kubernetes', 'mcp']
              serviceAccount:
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: 'must be the name of a Kubernetes object: lower-case letters,
                    digits, dashes and dots, with a letter or a digit at each end'
                  rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
              services:
                items:
                  properties:
                    address:
                      maxLength: 64
                      type: string
                    defaultProtocol:
                      maxLength: 12
                      type: string
                      x-kubernetes-validations:
                      - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS,
                          TCP, MONGO, MYSQL or REDIS
                        rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2',
                          'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
                    endpoints:
                      maxLength: 20
                      type: string
                      x-kubernetes-validations:
                      - message: must be WorkloadEntries, Inline or Auto
                        rule: self.trim().lowerAscii() in ['workloadentries', 'inline',
                          'auto']
                    entryMetadata:
                      properties:
                        annotations:
                          additionalProperties:
                            maxLength: 4096
                            type: string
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
                            maxLength: 63
                            type: string
                            x-kubernetes-validations:
                            - message: must be empty, or letters, digits, dashes,
                                underscores and dots, with a letter or a digit at
                                each end
                              rule: self.matches(r'^([a-zA-Z0-9]([-_.a-zA-Z0-9]*[a-zA-Z0-9])?)?$')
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
                      type: boolean
                    exportTo:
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
                      items:
                        properties:
                          port:
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          protocol:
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
                      properties:
                        keepAllWhenAllFail:
                          type: boolean
                        routeWarning:
                          type: boolean
                      type: object
                    hosts:
                      properties:
                        aliases:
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
                          type: boolean
                        mergeDatacenters:
                          type: boolean
                        suffix:
                          maxLength: 100
                          type: string
                          x-kubernetes-validations:
                          - message: must be a domain name, such as service.consul
                            rule: self.trim().matches('^(?i)[.]?([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?[.])*[a-z]([-a-z0-9]{0,61}[a-z0-9])?[.]?$')
                        tags:
                          items:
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
                      type: boolean
                    includeKubernetes:
                      type: boolean
                    labels:
                      properties:
                        meta:
                          items:
                            maxLength: 256
                            minLength: 1
                            type: string
                          maxItems: 64
                          type: array
                        tags:
                          items:
                            maxLength: 256
                            minLength: 1
                            type: string
                          maxItems: 64
                          type: array
                      type: object
                    location:
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: must be MESH_INTERNAL or MESH_EXTERNAL
                        rule: self.trim().upperAscii() in ['MESH_INTERNAL', 'MESH_EXTERNAL']
                    match:
                      properties:
                        meta:
                          additionalProperties:
                            maxLength: 256
                            minLength: 1
                            type: string
                          maxProperties: 16
                          minProperties: 1
                          type: object
                        tags:
                          items:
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
                      maxLength: 256
                      minLength: 1
                      type: string
                    network:
                      maxLength: 63
                      type: string
                    podPort:
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    podSelector:
                      additionalProperties:
                        maxLength: 63
                        type: string
                        x-kubernetes-validations:
                        - message: must be letters, digits, dashes, underscores and
                            dots, with a letter or a digit at each end
                          rule: self.matches(r'^[a-zA-Z0-9]([-_.a-zA-Z0-9]*[a-zA-Z0-9])?$')
                      maxProperties: 16
                      minProperties: 1
                      type: object
                    port:
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    ports:
                      items:
                        properties:
                          name:
                            maxLength: 63
                            type: string
                            x-kubernetes-validations:
                            - message: must be letters, digits, dashes and underscores,
                                with a letter or a digit at each end
                              rule: self.matches(r'^\s*[a-zA-Z0-9]([-_a-zA-Z0-9]*[a-zA-Z0-9])?\s*$')
                          port:
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          protocol:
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
                      maxLength: 12
                      type: string
                      x-kubernetes-validations:
                      - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS,
                          TCP, MONGO, MYSQL or REDIS
                        rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2',
                          'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
                    resolution:
                      maxLength: 20
                      type: string
                      x-kubernetes-validations:
                      - message: must be AUTO, STATIC, DNS, DNS_ROUND_ROBIN or NONE
                        rule: self.trim().upperAscii() in ['AUTO', 'STATIC', 'DNS',
                          'DNS_ROUND_ROBIN', 'NONE']
                    serviceAccount:
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: 'must be the name of a Kubernetes object: lower-case
                          letters, digits, dashes and dots, with a letter or a digit
                          at each end'
                        rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                    splitByTag:
                      items:
                        properties:
                          port:
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          protocol:
                            maxLength: 12
                            type: string
                            x-kubernetes-validations:
                            - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB,
                                TLS, TCP, MONGO, MYSQL or REDIS
                              rule: self.trim().upperAscii() in ['HTTP', 'HTTPS',
                                'HTTP2', 'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO',
                                'MYSQL', 'REDIS']
                          tag:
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
                      items:
                        type: string
                      maxItems: 32
                      type: array
                    virtualIP:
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
                items:
                  properties:
                    name:
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: 'must be the name of a Kubernetes object: lower-case
                          letters, digits, dashes and dots, with a letter or a digit
                          at each end'
                        rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                    namespace:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: 'must be the name of one namespace: lower-case letters,
                          digits and dashes, with a letter or a digit at each end'
                        rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                    network:
                      maxLength: 63
                      type: string
                    signingSecret:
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
                items:
                  properties:
                    port:
                      format: int32
                      maximum: 65535
                      minimum: 1
                      type: integer
                    protocol:
                      maxLength: 12
                      type: string
                      x-kubernetes-validations:
                      - message: must be HTTP, HTTPS, HTTP2, GRPC, GRPC-WEB, TLS,
                          TCP, MONGO, MYSQL or REDIS
                        rule: self.trim().upperAscii() in ['HTTP', 'HTTPS', 'HTTP2',
                          'GRPC', 'GRPC-WEB', 'TLS', 'TCP', 'MONGO', 'MYSQL', 'REDIS']
                    tag:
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
                items:
                  type: string
                maxItems: 32
                type: array
              virtualIP:
                maxLength: 48
                type: string
                x-kubernetes-validations:
                - message: must be an IP address
                  rule: isIP(self.trim()) && !ip(self.trim()).isUnspecified()
              virtualIPRange:
                default: 241.0.0.0/8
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
            properties:
              address:
                properties:
                  CACerts:
                    type: string
                  audience:
                    type: string
                  name:
                    type: string
                  url:
                    type: string
                type: object
              addresses:
                items:
                  properties:
                    CACerts:
                      type: string
                    audience:
                      type: string
                    name:
                      type: string
                    url:
                      type: string
                  type: object
                type: array
              annotations:
                additionalProperties:
                  type: string
                type: object
              claimNamespaces:
                items:
                  properties:
                    failure:
                      type: string
                    name:
                      type: string
                    releasing:
                      type: boolean
                  required:
                  - name
                  type: object
                type: array
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      type: string
                    message:
                      type: string
                    reason:
                      type: string
                    severity:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
              instances:
                format: int32
                type: integer
              matchedServices:
                items:
                  properties:
                    holds:
                      type: boolean
                    judged:
                      type: boolean
                    match:
                      type: string
                    namespace:
                      type: string
                    service:
                      type: string
                  required:
                  - namespace
                  - service
                  type: object
                type: array
              mcp:
                properties:
                  address:
                    type: string
                  caCerts:
                    type: string
                  istiods:
                    items:
                      type: string
                    type: array
                required:
                - address
                type: object
              observedGeneration:
                format: int64
                type: integer
              pause:
                properties:
                  waitingChanges:
                    format: int32
                    type: integer
                  waitingServices:
                    format: int32
                    type: integer
                required:
                - waitingChanges
                - waitingServices
                type: object
              policies:
                items:
                  properties:
                    apiVersion:
                      type: string
                    name:
                      type: string
                  required:
                  - apiVersion
                  - name
                  type: object
                type: array
              problemCount:
                format: int32
                type: integer
              problems:
                items:
                  properties:
                    message:
                      type: string
                    reason:
                      type: string
                    service:
                      type: string
                  required:
                  - message
                  - reason
                  - service
                  type: object
                type: array
              services:
                format: int32
                type: integer
              sources:
                items:
                  properties:
                    heldRemovals:
                      format: int32
                      type: integer
                    heldUntil:
                      format: date-time
                      type: string
                    name:
                      type: string
                    state:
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
