#!/usr/bin/env bash
# Rewrites the manual's generated pages. generate.sh has built the generators.
set -euo pipefail
cd "$(dirname "$0")/.."

kinds=docs/reference/kinds.md
.tools/bin/crd-ref-docs --log-level error --config hack/crd-ref-docs.yaml --source-path pkg/apis --renderer markdown --output-path $kinds
# Markdown would take a placeholder such as <tag> for HTML, and the comments' line breaks don't suit a table.
sed -i -E -e "1i <!-- This page is generated from pkg/apis by \`make generate\`. Don't edit it. -->" \
  -e 's/items:XValidation: .*<nil>\\\} *//; s/Optional: \\\{\\\} //; s/<br \/>/ /g; s/<([a-z]+)>/\&lt;\1\&gt;/g' $kinds

helm_docs=$(hack/release-tool.sh helm-docs)
"$helm_docs" --log-level warning --chart-search-root charts --template-files ./../hack/chart.md.gotmpl \
  --output-file ../../docs/reference/chart.md --sort-values-order file --skip-version-footer

go run ./pkg/plugin/internal/manualgen
