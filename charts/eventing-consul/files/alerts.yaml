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
            (eventing_consul_adapter_services or eventing_consul_sink_services)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No pod of {{ $labels.namespace }}/{{ $labels.workload }} is at work.
            description: The mesh keeps its endpoints, but no longer follows Consul.

        - alert: ConsulSourceInDoubt
          expr: max by (namespace, workload) (eventing_consul_adapter_in_doubt) == 1
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} can't see all of Consul."
            description: What it can't see stays in the mesh. The ConsulSource's status names the cause.

        - alert: ConsulSourceDeliveryFailing
          expr: |
            sum by (namespace, workload) (rate(eventing_consul_adapter_events_total{outcome!="delivered"}[5m]))
            / sum by (namespace, workload) (rate(eventing_consul_adapter_events_total[5m])) > 0.25
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Over a quarter of the events of {{ $labels.namespace }}/{{ $labels.workload }} fail.
            description: The Broker is down, or one of its Triggers fails, which need not be the sink's.

        - alert: ConsulSourceDroppingEvents
          expr: sum by (namespace, workload) (increase(eventing_consul_adapter_dropped_total[10m])) > 0
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} gave up on some events."
            description: A resync repairs services. Subscribers to other events may have missed some.

        - alert: IstioSinkNotWriting
          expr: max by (namespace, workload) (eventing_consul_sink_writing) == 0
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} can't write to Istio."
            description: The mesh keeps its endpoints, dead ones too. The IstioSink's Writing condition names the cause.

        - alert: IstioSinkIstiodNotFollowing
          expr: |
            max by (namespace, workload) (eventing_consul_sink_mcp_istiods{state="Synced"}) == 0
            or max by (namespace, workload) (eventing_consul_sink_mcp_istiods{state="Behind"}) > 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "istiod doesn't follow {{ $labels.namespace }}/{{ $labels.workload }} by MCP."
            description: The mesh may lack Consul's hosts, or keep dead endpoints. The IstioSink's IstiodConnected condition says more.

        # Five times the default resyncPeriod. Raise it with that period.
        - alert: IstioSinkSourceSilent
          expr: max by (namespace, workload, source) (eventing_consul_sink_last_listing_age_seconds) > 300
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} has no recent listing from {{ $labels.source }}."
            description: That source's endpoints may be out of date. Check the source, the Broker and the Trigger's filter.

        - alert: IstioSinkHoldingRemovals
          expr: max by (namespace, workload, source) (eventing_consul_sink_held_removals) > 0
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: "{{ $value }} services have left {{ $labels.source }} at once."
            description: They leave the mesh when the hold ends, after 15 minutes by default, unless Consul recovers.

        - alert: IstioSinkPaused
          expr: max by (namespace, workload) (eventing_consul_sink_paused) == 1
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} is paused."
            description: The mesh keeps its endpoints, dead ones too, until spec.paused is unset on the IstioSink.

        - alert: IstioSinkNamespaceUnusable
          expr: max by (namespace, workload) (eventing_consul_sink_unusable_namespaces) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} can't work in {{ $value }} namespaces that have ServiceClaims."
            description: The entries there may be out of date. The IstioSink's status.claimNamespaces names each cause.

        - alert: IstioSinkWritesFailing
          expr: sum by (namespace, workload) (rate(eventing_consul_sink_writes_total{outcome!="ok"}[5m])) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: The API server keeps failing writes of {{ $labels.namespace }}/{{ $labels.workload }}.
            description: The IstioSink's status.problems names each service and the cause.

        - alert: IstioSinkServicesOverdue
          expr: max by (namespace, workload) (eventing_consul_sink_problems{reason="Overdue"}) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} gets no events of {{ $value }} listed services."
            description: Their endpoints may be out of date. The IstioSink lists them under status.problems.

        - alert: IstioSinkSlow
          expr: |
            histogram_quantile(0.9,
              sum by (namespace, workload, le) (rate(eventing_consul_sink_observation_to_write_seconds_bucket[5m]))) > 10
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: Changes take over 10 seconds to be written by {{ $labels.namespace }}/{{ $labels.workload }}.
            description: Look at the Broker, the API server, and the clocks of the two pods' nodes.

        - alert: IstioSinkBadSignatures
          expr: sum by (namespace, workload) (increase(eventing_consul_sink_events_total{outcome="bad_signature"}[5m])) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} keeps refusing events for their signature."
            description: The source and the sink have no key in common, or someone else sends in the source's name.

        - alert: IstioSinkRefusingSenders
          expr: |
            sum by (namespace, workload, outcome)
            (increase(eventing_consul_sink_events_total{outcome=~"plain_http|unauthenticated|forbidden|unverifiable"}[5m])) > 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} keeps refusing requests as {{ $labels.outcome }}."
            description: If they are a source's events, the mesh no longer follows Consul. See the IstioSink's conditions.

        - alert: IstioSinkSkippingInstances
          expr: max by (namespace, workload) (eventing_consul_sink_skipped_instances) > 0
          for: 30m
          labels: {severity: info}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.workload }} skips {{ $value }} instances for faults in their registration."
            description: The IstioSink lists them under status.problems.
