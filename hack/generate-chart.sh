#!/usr/bin/env bash
# Copies into the chart what it takes from config, since Helm reads nothing outside a chart's folder.
set -euo pipefail
cd "$(dirname "$0")/.."

chart=charts/eventing-consul
rm -rf $chart/crds $chart/files
mkdir $chart/crds $chart/files

cp -R config/admission-policies.yaml config/*-roles.yaml config/monitoring/{podmonitor.yaml,alerts.yaml,dashboard.json} config/network-policies \
  config/samples/administrators-only.yaml $chart/files

# With the name of the release, Helm lets templates/crds.yaml adopt what it has just installed from crds/.
# The other annotations keep a CRD whichever of its two copies was applied last.
for crd in config/crds/*.yaml; do
  awk '
    { print }
    $0 == "  annotations:" {
      print "    argocd.argoproj.io/sync-options: Prune=false,Delete=false"
      print "    helm.sh/resource-policy: keep"
      print "    meta.helm.sh/release-name: eventing-consul"
      print "    meta.helm.sh/release-namespace: eventing-consul"
    }
    $0 == "  labels:" { print "    app.kubernetes.io/managed-by: Helm" }
  ' "$crd" >"$chart/crds/${crd##*/}"
done
