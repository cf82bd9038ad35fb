#!/usr/bin/env bash
# Copies into the chart what it takes from config, since Helm reads nothing outside a chart's folder.
set -euo pipefail
cd "$(dirname "$0")/.."

chart=charts/eventing-consul
rm -rf $chart/crds $chart/files
mkdir $chart/crds $chart/files

cp -R config/*-roles.yaml config/monitoring/{podmonitor.yaml,alerts.yaml,dashboard.json} config/network-policies \
  config/samples/administrators-only.yaml $chart/files

# With these marks, Helm lets templates/crds.yaml adopt what it has just installed from crds/.
for crd in config/crds/*.yaml; do
  awk '
    { print }
    $0 == "  annotations:" {
      print "    meta.helm.sh/release-name: eventing-consul"
      print "    meta.helm.sh/release-namespace: eventing-consul"
    }
    $0 == "  labels:" { print "    app.kubernetes.io/managed-by: Helm" }
  ' "$crd" >"$chart/crds/${crd##*/}"
done
