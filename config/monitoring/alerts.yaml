apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: eventing-consul
spec:
  groups:
    - name: eventing-consul
      rules:
        # Only the pod that holds the Lease has gauges.
        - alert: ConsulBridgeNotWorking
          expr: |
            group by (namespace, workload) (up{job="eventing-consul", workload!=""})
            unless on (namespace, workload)
            (eventing_consul_adapter_services or eventing_consul_sink_services or eventing_consul_registrar_registering)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} has no active leader."
            description: Endpoints stay as they are, even those that fail. Check the resource's conditions and its pods' logs.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#consulbridgenotworking

        - alert: ConsulSourceInDoubt
          expr: max by (namespace, workload) (eventing_consul_adapter_in_doubt) == 1
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} can't read all of Consul."
            description: Services that it can't read keep their last known endpoints. The ConsulSource's Watching condition gives the cause.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#consulsourceindoubt

        - alert: ConsulSourceDeliveryFailing
          expr: |
            sum by (namespace, workload) (rate(eventing_consul_adapter_events_total{outcome!="delivered"}[5m]))
            / sum by (namespace, workload) (rate(eventing_consul_adapter_events_total[5m])) > 0.25
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Over a quarter of the events from {{ $labels.namespace }}/{{ $labels.workload }} fail to be delivered.
            description: The Broker is down, or one of its subscribers fails, which may not be the IstioSink. See the ConsulSource's Delivering condition.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#consulsourcedeliveryfailing

        - alert: ConsulSourceDroppingEvents
          expr: sum by (namespace, workload) (increase(eventing_consul_adapter_dropped_total[10m])) > 0
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} dropped some events."
            description: The next resync sends every service again. Key, node, check and user events that were dropped are lost.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#consulsourcedroppingevents

        - alert: IstioSinkNotWriting
          expr: max by (namespace, workload) (eventing_consul_sink_writing) == 0
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} can't write to Istio."
            description: The mesh keeps its current endpoints, even those that fail. The IstioSink's Writing condition gives the cause.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#istiosinknotwriting

        - alert: IstioSinkIstiodNotFollowing
          expr: |
            max by (namespace, workload) (eventing_consul_sink_mcp_istiods{state="Synced"}) == 0
            or max by (namespace, workload) (eventing_consul_sink_mcp_istiods{state="Behind"}) > 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "istiod isn't getting updates from {{ $labels.namespace }}/{{ $labels.workload }} by MCP."
            description: The mesh may lack Consul's hosts, or keep dead endpoints. The IstioSink's IstiodConnected condition gives the cause.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#istiosinkistiodnotfollowing

        # Five times the default resyncPeriod. Raise it with that period.
        - alert: IstioSinkSourceSilent
          expr: max by (namespace, workload, source) (eventing_consul_sink_last_listing_age_seconds) > 300
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} has had no recent catalog.listed event from {{ $labels.source }}."
            description: That source's endpoints may be out of date. Check the source, the Broker and the Trigger's filter.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#istiosinksourcesilent

        - alert: IstioSinkHoldingRemovals
          expr: max by (namespace, workload, source) (eventing_consul_sink_held_removals) > 0
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "{{ $value }} services of {{ $labels.source }} disappeared at once, and their removal is held."
            description: They are removed from the mesh when the hold ends, after 15 minutes by default, unless they are registered again. Check whether this was intended.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#istiosinkholdingremovals

        - alert: IstioSinkHostHasNoEndpoints
          expr: max by (namespace, workload, host) (eventing_consul_sink_empty_hosts{deregistered="false"}) == 1
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.host }} has no healthy instance and no Ready pod."
            description: Calls to it fail. Run "kn source consul explain" for it. If it is the host of a tag that is gone for good, narrow hosts.tags.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#istiosinkhosthasnoendpoints

        - alert: ConsulRegistrarNotRegistering
          expr: max by (namespace, workload) (eventing_consul_registrar_registering) == 0
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} can't write to Consul."
            description: Consul keeps the pods that it has, even those that have died. The ConsulRegistrar's Registering condition gives the cause.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#consulregistrarnotregistering

        - alert: ConsulRegistrarServicesFailing
          expr: max by (namespace, workload) (eventing_consul_registrar_problems) > 0
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} can't keep {{ $value }} services up to date in Consul."
            description: Their callers may get dead pods from Consul, or none. The ConsulRegistrar lists the causes under status.problems.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#consulregistrarservicesfailing

        - alert: IstioSinkPaused
          expr: max by (namespace, workload) (eventing_consul_sink_paused) == 1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} is paused."
            description: The mesh keeps its current endpoints, even those that fail, until you set the IstioSink's spec.paused to false.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#istiosinkpaused

        - alert: IstioSinkNamespaceUnusable
          expr: max by (namespace, workload) (eventing_consul_sink_unusable_namespaces) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} can't work in {{ $value }} namespaces that have ServiceClaims."
            description: The entries there may be out of date. The IstioSink's status.claimNamespaces names each cause.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#istiosinknamespaceunusable

        - alert: IstioSinkWritesFailing
          expr: sum by (namespace, workload) (rate(eventing_consul_sink_writes_total{outcome!="ok"}[5m])) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Writes from {{ $labels.namespace }}/{{ $labels.workload }} to the API server keep failing.
            description: The IstioSink's status.problems names each service and the cause.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#istiosinkwritesfailing

        - alert: IstioSinkServicesOverdue
          expr: max by (namespace, workload) (eventing_consul_sink_problems{reason="Overdue"}) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} gets no events for {{ $value }} services that are still in Consul."
            description: Their endpoints may be out of date. The IstioSink lists them under status.problems.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#istiosinkservicesoverdue

        - alert: IstioSinkSlow
          expr: |
            histogram_quantile(0.9,
              sum by (namespace, workload, le) (rate(eventing_consul_sink_observation_to_write_seconds_bucket[5m]))) > 10
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: More than one change in ten takes over 10 seconds to be written by {{ $labels.namespace }}/{{ $labels.workload }}.
            description: Check the latency of the Broker and the API server, and that the clocks of the adapter's and the sink's nodes agree.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#istiosinkslow

        - alert: IstioSinkBadSignatures
          expr: sum by (namespace, workload) (increase(eventing_consul_sink_events_total{outcome="bad_signature"}[5m])) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} keeps refusing events because of a bad signature."
            description: The source and the sink have no signing key in common, or someone else is sending events in the source's name.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#istiosinkbadsignatures

        - alert: IstioSinkRefusingSenders
          expr: |
            sum by (namespace, workload, outcome)
            (increase(eventing_consul_sink_events_total{outcome=~"plain_http|unauthenticated|forbidden|unverifiable"}[5m])) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} keeps refusing requests with the outcome {{ $labels.outcome }}."
            description: If they are a source's events, the mesh no longer follows Consul. See the IstioSink's conditions.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#istiosinkrefusingsenders

        - alert: IstioSinkSkippingInstances
          expr: max by (namespace, workload) (eventing_consul_sink_skipped_instances) > 0
          for: 30m
          labels: {severity: info}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} skips {{ $value }} instances because of problems with their registration."
            description: They get no traffic from the mesh. The IstioSink lists the causes under status.problems.
            runbook_url: https://github.com/eventingconsul/eventing-consul/blob/main/docs/reference/alerts.md#istiosinkskippinginstances
