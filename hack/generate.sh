#!/usr/bin/env bash
# Rewrites everything that is generated from the Go types, from config and from the chart's values.
set -euo pipefail
cd "$(dirname "$0")/.."

module=$(go list -m)
client=$module/pkg/client
kinds=("$module/pkg/apis/consul/v1alpha1" "$module/pkg/apis/sinks/v1alpha1" "$module/pkg/apis/sources/v1alpha1")
bin=$PWD/.tools/bin

go build -C hack/generators -o "$bin/" tool ./schemagen

"$bin/controller-gen" object crd paths=./pkg/apis/... output:crd:dir=config/crds

# The plugin checks manifests against these. go:embed can't reach config/crds, and descriptions would only add weight.
rm -rf pkg/plugin/internal/manifest/crds
"$bin/controller-gen" crd:maxDescLen=0 paths=./pkg/apis/... output:crd:dir=pkg/plugin/internal/manifest/crds

rm -rf schemas
mkdir schemas
"$bin/schemagen"

hack/generate-chart.sh
hack/generate-docs.sh

rm -rf pkg/client
"$bin/client-gen" --go-header-file /dev/null --clientset-name versioned --input-base "" \
  --input "$(IFS=,; echo "${kinds[*]}")" --output-pkg "$client/clientset" --output-dir pkg/client/clientset
"$bin/lister-gen" --go-header-file /dev/null --output-pkg "$client/listers" --output-dir pkg/client/listers "${kinds[@]}"
"$bin/informer-gen" --go-header-file /dev/null --versioned-clientset-package "$client/clientset/versioned" \
  --listers-package "$client/listers" --output-pkg "$client/informers" --output-dir pkg/client/informers "${kinds[@]}"
"$bin/injection-gen" --go-header-file /dev/null --input-dirs "$(IFS=,; echo "${kinds[*]}")" \
  --versioned-clientset-package "$client/clientset/versioned" --listers-package "$client/listers" \
  --external-versions-informers-package "$client/informers/externalversions" \
  --output-package "$client/injection" --output-dir pkg/client/injection
