---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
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
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              ceOverrides:
                properties:
                  extensions:
                    additionalProperties:
                      type: string
                    type: object
                type: object
              checks:
                properties:
                  services:
                    items:
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 256
                    type: array
                type: object
              consul:
                properties:
                  address:
                    maxLength: 512
                    type: string
                    x-kubernetes-validations:
                    - message: must be [http:// or https://]host[:port][/path], such
                        as https://consul.example:8501
                      rule: self.trim().matches(r'^(?i)(https?://)?([a-z0-9_]([a-z0-9_.-]*)|\[[0-9a-f:.]+\])(:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?(/[a-z0-9_.~/-]*)?$')
                  addresses:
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
                    maxLength: 64
                    type: string
                  login:
                    properties:
                      audience:
                        maxLength: 256
                        type: string
                      authMethod:
                        maxLength: 128
                        minLength: 1
                        type: string
                      namespace:
                        maxLength: 64
                        type: string
                    required:
                    - authMethod
                    type: object
                  maxConnections:
                    default: 96
                    format: int32
                    maximum: 20000
                    minimum: 40
                    type: integer
                  maxWait:
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of 5s or more, such as 25s
                      rule: self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$')
                        && duration(self) >= duration('5s')
                  maxWatches:
                    format: int32
                    maximum: 1000000
                    minimum: 1
                    type: integer
                  namespace:
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: a source watches one namespace, so * isn't allowed
                      rule: '!self.contains(''*'')'
                  partition:
                    maxLength: 64
                    type: string
                  peer:
                    maxLength: 64
                    type: string
                  tls:
                    properties:
                      caCert:
                        properties:
                          key:
                            maxLength: 253
                            type: string
                            x-kubernetes-validations:
                            - message: 'must be the key of a Secret: letters, digits,
                                dashes, underscores and dots, such as ca.crt'
                              rule: self.matches(r'^\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$')
                          name:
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
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: 'must be the name of a Kubernetes object: lower-case
                            letters, digits, dashes and dots, with a letter or a digit
                            at each end'
                          rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                      serverName:
                        type: string
                    type: object
                  token:
                    properties:
                      key:
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: 'must be the key of a Secret: letters, digits,
                            dashes, underscores and dots, such as ca.crt'
                          rule: self.matches(r'^\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$')
                      name:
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
                properties:
                  names:
                    items:
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 256
                    type: array
                type: object
              keepMeta:
                items:
                  maxLength: 256
                  minLength: 1
                  type: string
                maxItems: 256
                type: array
              keys:
                items:
                  properties:
                    includeValues:
                      type: boolean
                    key:
                      maxLength: 1024
                      minLength: 1
                      type: string
                    prefix:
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
                properties:
                  names:
                    items:
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 256
                    type: array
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
              queries:
                properties:
                  names:
                    items:
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 256
                    type: array
                type: object
              resyncPeriod:
                default: 60s
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration from 1s to 24h, such as 60s
                  rule: self.matches('^([0-9]{1,6}([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                    >= duration('1s') && duration(self) <= duration('24h')
              services:
                default: {}
                properties:
                  enabled:
                    default: true
                    type: boolean
                  exclude:
                    items:
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 256
                    type: array
                  filter:
                    maxLength: 2048
                    type: string
                  include:
                    items:
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 256
                    type: array
                  tags:
                    items:
                      type: string
                    maxItems: 32
                    type: array
                type: object
              signingSecret:
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: 'must be the name of a Kubernetes object: lower-case letters,
                    digits, dashes and dots, with a letter or a digit at each end'
                  rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
              sink:
                properties:
                  CACerts:
                    type: string
                  audience:
                    type: string
                  ref:
                    properties:
                      address:
                        type: string
                      apiVersion:
                        type: string
                      group:
                        type: string
                      kind:
                        type: string
                      name:
                        type: string
                      namespace:
                        type: string
                    required:
                    - kind
                    - name
                    type: object
                  uri:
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
            properties:
              annotations:
                additionalProperties:
                  type: string
                type: object
              auth:
                properties:
                  serviceAccountName:
                    type: string
                  serviceAccountNames:
                    items:
                      type: string
                    type: array
                type: object
              ceAttributes:
                items:
                  properties:
                    source:
                      type: string
                    type:
                      type: string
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
              datacenter:
                type: string
              instances:
                format: int32
                type: integer
              observedGeneration:
                format: int64
                type: integer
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
              signingSecret:
                type: string
              sinkAudience:
                type: string
              sinkCACerts:
                type: string
              sinkUri:
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
