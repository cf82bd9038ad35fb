{{/*
Prints the image of a program, given (list $ program).
`make release` records what it pushed in the chart's annotations. As default values, they would outlive an upgrade with --reuse-values.
*/}}
{{- define "eventing-consul.image" -}}
{{- $root := first . }}
{{- $program := last . }}
{{- $image := $root.Values.image }}
{{- $pushed := $root.Chart.Annotations | default dict }}
{{- $repository := $image.repository | default (index $pushed "consul.knative.dev/repository") }}
{{- $repository = required "Set image.repository to where the images are, such as registry.example/eventing-consul." $repository }}
{{- $digest := index $image.digests $program }}
{{- if not (or $digest $image.tag) }}
  {{- $digest = index $pushed (printf "consul.knative.dev/%s-digest" $program) }}
{{- end }}
{{- $repository | default "" | trimSuffix "/" }}/{{ $program }}:{{ $image.tag | default $root.Chart.AppVersion }}{{ with $digest }}@{{ . }}{{ end }}
{{- end }}
