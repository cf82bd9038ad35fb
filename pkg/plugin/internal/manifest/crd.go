package manifest

import (
	_ "embed"
	"fmt"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

// hack/generate.sh writes these files.
var (
	//go:embed crds/sources.knative.dev_consulsources.yaml
	sourceManifest []byte
	//go:embed crds/sinks.knative.dev_istiosinks.yaml
	sinkManifest []byte
	//go:embed crds/sinks.knative.dev_serviceclaims.yaml
	claimManifest []byte
)

// Compiling CEL is slow, so each kind waits for its first object.
var (
	sourceCRD = sync.OnceValues(func() (*crd, error) { return compile(sourceManifest, sources.SchemeGroupVersion.Version) })
	sinkCRD   = sync.OnceValues(func() (*crd, error) { return compile(sinkManifest, sinks.SchemeGroupVersion.Version) })
	claimCRD  = sync.OnceValues(func() (*crd, error) { return compile(claimManifest, sinks.SchemeGroupVersion.Version) })
)

// crd is one version of a CustomResourceDefinition, in the forms that the API server's libraries take.
type crd struct {
	structural *structuralschema.Structural
	schema     validation.SchemaValidator
	rules      *cel.Validator
}

func compile(manifest []byte, version string) (*crd, error) {
	var definition apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal(manifest, &definition); err != nil {
		return nil, err
	}
	for _, candidate := range definition.Spec.Versions {
		if candidate.Name == version {
			return compileSchema(candidate.Schema.OpenAPIV3Schema)
		}
	}
	return nil, fmt.Errorf("it has no version %s", version)
}

func compileSchema(versioned *apiextensionsv1.JSONSchemaProps) (*crd, error) {
	var props apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(versioned, &props, nil); err != nil {
		return nil, err
	}
	structural, err := structuralschema.NewStructural(&props)
	if err != nil {
		return nil, err
	}
	schema, _, err := validation.NewSchemaValidator(&props)
	if err != nil {
		return nil, err
	}
	return &crd{structural: structural, schema: schema, rules: cel.NewValidator(structural, true, celconfig.PerCallLimit)}, nil
}
