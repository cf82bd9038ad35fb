#!/usr/bin/env bash
# Packages the chart beside a release.yaml, pinned to the images in it. Usage: package-chart.sh VERSION FOLDER
set -euo pipefail
version=$1 folder=$(cd "$2" && pwd)
cd "$(dirname "$0")/.."

helm=$(hack/release-tool.sh helm)

# A chart's version must be semantic, and an image's tag need not be.
number='(0|[1-9][0-9]*)'
word="($number|[0-9]*[A-Za-z-][0-9A-Za-z-]*)"
semantic="^$number\.$number\.$number(-$word(\.$word)*)?$"
chart_version=${version#v}
[[ $chart_version =~ $semantic ]] || chart_version=0.0.0-build-${version//[_.]/-}

chart=$(mktemp -d)
trap 'rm -rf "$chart"' EXIT
cp -R charts/eventing-consul/. "$chart"

echo "annotations:" >>"$chart/Chart.yaml"
for program in controller adapter sink registrar; do
  pinned="([^[:space:]]+)/$program(:[^@[:space:]]+)?@(sha256:[0-9a-f]{64})"
  [[ $(grep -F @sha256: "$folder/release.yaml") =~ $pinned ]] || { echo "release.yaml has no digest for the $program." >&2; exit 1; }
  echo "  consul.knative.dev/$program-digest: ${BASH_REMATCH[3]}" >>"$chart/Chart.yaml"
done
echo "  consul.knative.dev/repository: '${BASH_REMATCH[1]}'" >>"$chart/Chart.yaml"

"$helm" package "$chart" --version "$chart_version" --app-version "$version" --destination "$folder" >/dev/null
