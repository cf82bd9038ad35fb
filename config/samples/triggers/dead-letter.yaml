# Consul's user events; those that the subscriber keeps failing go to dead-letters. The source needs spec.events.
# The retries end within the 3 seconds that the adapter waits, so that it doesn't send the event again.
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: dead-letter
spec:
  broker: default
  filters:
    - exact: {type: dev.knative.consul.event.fired}
  subscriber:
    ref: {apiVersion: v1, kind: Service, name: deployer}
  delivery:
    retry: 2
    backoffPolicy: exponential
    backoffDelay: PT0.2S
    deadLetterSink:
      ref: {apiVersion: v1, kind: Service, name: dead-letters}
