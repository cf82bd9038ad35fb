version: "2"

run:
  build-tags: [release, cluster, knative, simulation, mesh]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
  disable:
    - govet # `make lint` runs Go's own, whose results are cached.
  exclusions:
    presets: [common-false-positives, std-error-handling]
    paths: [pkg/client]

formatters:
  enable: [gofmt]
  exclusions:
    paths: [pkg/client]
