#!/usr/bin/env bash
# Pushes the images, and writes release.yaml, the chart, the plugin and their checksums.
# docs/development/releasing.md lists the variables.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() { echo "$*" >&2; exit 1; }

[[ -n ${KO_DOCKER_REPO:-} ]] || fail "Set KO_DOCKER_REPO to where the images go, such as registry.example/eventing-consul."
VERSION=${VERSION:-$(git describe --tags --always --dirty)} || fail "Set VERSION, such as v0.1.0."
[[ $VERSION =~ ^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$ ]] ||
  fail "VERSION is the images' tag, so it takes letters, digits, '_', '.' and '-' only: '$VERSION'"
export VERSION

dist=${DIST:-dist}
image_platforms=${IMAGE_PLATFORMS:-linux/amd64,linux/arm64}
plugin_platforms=${PLUGIN_PLATFORMS:-linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64}
IFS=', ' read -ra image_platforms <<<"$image_platforms"
IFS=', ' read -ra plugin_platforms <<<"$plugin_platforms"
for platform in "${image_platforms[@]}" "${plugin_platforms[@]}"; do
  grep -qxF -- "$platform" <<<"$(go tool dist list)" || fail "'$platform' is not a platform: 'go tool dist list' has them."
done

ko=$(hack/release-tool.sh ko)
HELM_BIN=$(hack/release-tool.sh helm)
export HELM_BIN
kubectl=$(go run ./test/cmd/tools kubectl)
module=$(go list -m)

# A release that fails leaves no half of itself behind.
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT

# The plugin comes first, so that nothing is pushed when it doesn't build.
for platform in "${plugin_platforms[@]}"; do
  os=${platform%/*} arch=${platform#*/}
  echo "Building the plugin for $platform"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X $module/internal/program.release=$VERSION" \
    -o "$staging/kn-source-consul-$os-$arch$(GOOS=$os go env GOEXE)" ./cmd/kn-source-consul
done

# runAsNonRoot needs a user that is a number, whatever the base image has.
"$kubectl" kustomize config |
  "$ko" resolve --filename - --base-import-paths --tags "$VERSION" --platform "$(IFS=,; echo "${image_platforms[*]}")" \
    --image-user 65532 --image-label "org.opencontainers.image.version=$VERSION" >"$staging/release.yaml"

hack/package-chart.sh "$VERSION" "$staging"

if command -v sha256sum >/dev/null; then sum=(sha256sum); else sum=(shasum -a 256); fi
(cd "$staging" && "${sum[@]}" eventing-consul-*.tgz kn-source-consul-* release.yaml >checksums.txt)

mkdir -p "$dist"
rm -f "$dist"/eventing-consul-*.tgz "$dist"/kn-source-consul-*
mv "$staging"/* "$dist"
echo "Released $VERSION into $dist"
