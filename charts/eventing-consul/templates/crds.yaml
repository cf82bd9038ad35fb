{{- /*
Helm installs crds/ first, which lets the first install have a bridge, but it never upgrades that folder. So the release
adopts the same CRDs here. Helm allows that only if they already name the release, and crds/ can name only a fixed one.
*/}}
{{- range $path, $_ := .Files.Glob "crds/*.yaml" }}
{{- $crd := $.Files.Get $path }}
{{- $crdName := regexFind "\n  name: .*" $crd | trimPrefix "\n  name: " }}

{{- $live := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $crdName | dig "metadata" "annotations" dict }}
{{- $name := get $live "meta.helm.sh/release-name" }}
{{- $namespace := get $live "meta.helm.sh/release-namespace" }}
{{- if and $name (or (ne $name $.Release.Name) (ne $namespace $.Release.Namespace)) }}
  {{- fail (printf "A cluster has one release of this chart, and its CRDs are marked for the name %q in the namespace %q. Use: helm upgrade --install %s CHART --namespace %s --create-namespace" $name $namespace $name $namespace) }}
{{- end }}

{{- /* Helm sets these again, for the release at hand. */}}
{{ regexReplaceAll "\n    (meta.helm.sh/release-.*|app.kubernetes.io/managed-by: Helm)" $crd "" }}
{{- end }}
