apiVersion: v2
name: eventing-consul
description: Routes an Istio mesh to the services in Consul, by way of Knative Eventing
type: application
# `make release` sets both versions in the chart that it packages.
version: 0.1.0
appVersion: v0.1.0
# Older API servers refuse the CRDs' rules for IP addresses. The suffix admits versions such as 1.31.2-gke.1.
kubeVersion: ">=1.31.0-0"
home: https://github.com/eventingconsul/eventing-consul
keywords: [consul, istio, knative]
