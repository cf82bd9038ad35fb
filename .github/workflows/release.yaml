name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+", "v[0-9]+.[0-9]+.[0-9]+-*"]

permissions:
  contents: read

concurrency:
  # The checks take the group named after this workflow, and would wait for their own caller.
  group: publish-${{ github.ref }}

jobs:
  checks:
    uses: ./.github/workflows/ci.yaml

  publish:
    needs: checks
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: write
      packages: write
    env:
      VERSION: ${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          # What is published comes from the source alone.
          cache: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none

      - name: Log in to the registry
        env:
          TOKEN: ${{ github.token }}
        # ko and Helm both read Docker's login. A registry takes only lower-case names.
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          echo "KO_DOCKER_REPO=ghcr.io/${GITHUB_REPOSITORY,,}" >>"$GITHUB_ENV"

      - name: Push the images, and build the rest
        run: make release

      - name: Push the chart
        run: |
          helm=$(hack/release-tool.sh helm)
          "$helm" push "dist/eventing-consul-${VERSION#v}.tgz" "oci://$KO_DOCKER_REPO/charts"

      - name: Publish release.yaml, the chart and the plugin
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release create "$VERSION" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes \
            --prerelease=${{ contains(github.ref_name, '-') }}
