processor:
  ignoreTypes: ["List$"]
  ignoreFields: ["TypeMeta$"]
render:
  kubernetesVersion: "1.31"
  knownTypes:
    - {name: Conditions, package: knative.dev/pkg/apis/duck/v1, link: "https://pkg.go.dev/knative.dev/pkg/apis/duck/v1#Conditions"}
    - {name: Destination, package: knative.dev/pkg/apis/duck/v1, link: "https://pkg.go.dev/knative.dev/pkg/apis/duck/v1#Destination"}
    - {name: CloudEventOverrides, package: knative.dev/pkg/apis/duck/v1, link: "https://pkg.go.dev/knative.dev/pkg/apis/duck/v1#CloudEventOverrides"}
    - {name: CloudEventAttributes, package: knative.dev/pkg/apis/duck/v1, link: "https://pkg.go.dev/knative.dev/pkg/apis/duck/v1#CloudEventAttributes"}
    - {name: AuthStatus, package: knative.dev/pkg/apis/duck/v1, link: "https://pkg.go.dev/knative.dev/pkg/apis/duck/v1#AuthStatus"}
    - {name: Addressable, package: knative.dev/pkg/apis/duck/v1, link: "https://pkg.go.dev/knative.dev/pkg/apis/duck/v1#Addressable"}
    - {name: URL, package: knative.dev/pkg/apis, link: "https://pkg.go.dev/knative.dev/pkg/apis#URL"}
