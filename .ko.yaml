# KO_DEFAULTBASEIMAGE names another base. It needs CA certificates, and nothing else.
defaultBaseImage: gcr.io/distroless/static:nonroot
defaultLdflags:
  - -s -w
  - -X github.com/eventingconsul/eventing-consul/internal/program.release={{ index .Env "VERSION" }}
