{{- /*
Helm installs crds/ first, which lets the first install have a bridge, but it never upgrades that folder. So the release
adopts the same CRDs here. Helm allows that only if they already name the release, and crds/ can name only a fixed one.
*/}}
{{- range $path, $_ := .Files.Glob "crds/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}

{{- $live := lookup $crd.apiVersion $crd.kind "" $crd.metadata.name | dig "metadata" "annotations" dict }}
{{- $name := get $live "meta.helm.sh/release-name" }}
{{- $namespace := get $live "meta.helm.sh/release-namespace" }}
{{- if and $name (or (ne $name $.Release.Name) (ne $namespace $.Release.Namespace)) }}
  {{- fail (printf "A cluster has one release of this chart, and its CRDs are marked for the name %q in the namespace %q. Use: helm upgrade --install %s CHART --namespace %s --create-namespace" $name $namespace $name $namespace) }}
{{- end }}

{{- /* Helm sets these again, for the release at hand. */}}
{{- $_ := set $crd.metadata "annotations" (omit $crd.metadata.annotations "meta.helm.sh/release-name" "meta.helm.sh/release-namespace") }}
{{- $_ := unset $crd.metadata.labels "app.kubernetes.io/managed-by" }}
---
{{ include "eventing-consul.kept" $crd }}
{{- end }}
