name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # Patroni gets a user namespace, which Ubuntu by default restricts.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # The mesh tests make networks and capture traffic, which takes root.
      - run: sudo --preserve-env env "PATH=$PATH" .ci/run
