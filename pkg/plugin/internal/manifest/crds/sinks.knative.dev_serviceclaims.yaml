---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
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
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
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
                x-kubernetes-validations:
                - message: each key must be a name of up to 63 letters, digits, dashes,
                    underscores and dots, with an optional prefix such as example.com/
                  rule: self.all(key, key.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[a-zA-Z0-9]([-_.a-zA-Z0-9]{0,61}[a-zA-Z0-9])?$'))
                - message: keys under consul.knative.dev are reserved
                  rule: self.all(key, !key.matches('(^|[.])consul[.]knative[.]dev/'))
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
              register:
                properties:
                  address:
                    maxLength: 260
                    type: string
                    x-kubernetes-validations:
                    - message: must be an IP address or a hostname, with an optional
                        port, such as shop-lb.example.com:8080
                      rule: self.trim().matches(r'^(?i)([0-9a-f:.]+|([a-z0-9]([-a-z0-9.]*)|\[[0-9a-f:.]+\])(:[0-9]{1,5})?)$')
                  meta:
                    additionalProperties:
                      maxLength: 512
                      type: string
                      x-kubernetes-validations:
                      - message: must be at most 512 bytes
                        rule: size(bytes(self)) <= 512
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
                    items:
                      maxLength: 255
                      type: string
                    maxItems: 32
                    type: array
                type: object
              service:
                maxLength: 256
                type: string
                x-kubernetes-validations:
                - message: must name a service
                  rule: self.trim() != ''
                - message: 'can''t be changed: create another ServiceClaim instead'
                  rule: self == oldSelf
              serviceAccount:
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: 'must be the name of a Kubernetes object: lower-case letters,
                    digits, dashes and dots, with a letter or a digit at each end'
                  rule: self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
              sink:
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
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: 'can''t be changed: create another ServiceClaim instead'
                  rule: self == oldSelf
              subjectAltNames:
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
            properties:
              annotations:
                additionalProperties:
                  type: string
                type: object
              appliedGeneration:
                format: int64
                type: integer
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
              hosts:
                items:
                  properties:
                    endpoints:
                      format: int32
                      type: integer
                    name:
                      type: string
                    ports:
                      items:
                        properties:
                          port:
                            format: int32
                            type: integer
                          protocol:
                            type: string
                        required:
                        - port
                        - protocol
                        type: object
                      type: array
                    virtualIP:
                      type: string
                  required:
                  - name
                  type: object
                type: array
              instances:
                format: int32
                type: integer
              observedGeneration:
                format: int64
                type: integer
              podPort:
                format: int32
                type: integer
              pods:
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
              readyPods:
                format: int32
                type: integer
              registeredInstances:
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
