#!/usr/bin/env bash
# Prints the path of ko, helm, helm-docs, actionlint, crane or coredns, and first installs it into .tools if need be.
set -euo pipefail
cd "$(dirname "$0")/.."

name=${1:-}
package=$name
case $name in
  ko) version=0.18.1 own=${KO_BIN:-} ;;
  helm) version=4.2.0 own=${HELM_BIN:-} package=kubernetes-helm ;;
  helm-docs) version=1.14.2 own=${HELM_DOCS_BIN:-} ;;
  actionlint) version=1.7.12 own=${ACTIONLINT_BIN:-} ;;
  crane) version=0.21.6 own=${CRANE_BIN:-} ;;
  coredns) version=1.8.4 own=${COREDNS_BIN:-} ;;
  *) echo "usage: $0 ko|helm|helm-docs|actionlint|crane|coredns" >&2; exit 2 ;;
esac

prefix=$PWD/.tools/$name-$version
if [[ -z $own && ! -x $prefix/bin/$name ]]; then
  command -v micromamba >/dev/null || {
    echo "micromamba is missing: see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
    exit 1
  }
  echo "Installing into .tools: $package=$version" >&2
  # None needs another package, and ko's would bring a Go of its own.
  micromamba create -y -q -p "$prefix" --override-channels -c conda-forge --no-deps "$package=$version" >&2
fi
echo "${own:-$prefix/bin/$name}"
