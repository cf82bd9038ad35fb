apiVersion: v1
kind: Namespace
metadata:
  name: eventing-consul
  labels:
    app.kubernetes.io/name: eventing-consul
