package apis_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	registrars "github.com/eventingconsul/eventing-consul/pkg/apis/consul/v1alpha1"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

const ourPackages = "github.com/eventingconsul/eventing-consul/"

// A field with no comment of its own gets its type's, so a description that merely exists proves little.
func TestEveryFieldHasADescriptionUnderItsYAMLName(t *testing.T) {
	for file, kind := range map[string]reflect.Type{
		"sources.knative.dev_consulsources.yaml":   reflect.TypeFor[sources.ConsulSource](),
		"sinks.knative.dev_istiosinks.yaml":        reflect.TypeFor[sinks.IstioSink](),
		"sinks.knative.dev_serviceclaims.yaml":     reflect.TypeFor[sinks.ServiceClaim](),
		"consul.knative.dev_consulregistrars.yaml": reflect.TypeFor[registrars.ConsulRegistrar](),
	} {
		t.Run(kind.Name(), func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join("../../config/crds", file))
			if err != nil {
				t.Fatal(err)
			}
			var crd apiextensionsv1.CustomResourceDefinition
			if err := yaml.Unmarshal(text, &crd); err != nil {
				t.Fatal(err)
			}
			schema := *crd.Spec.Versions[0].Schema.OpenAPIV3Schema
			if !strings.HasPrefix(schema.Description, kind.Name()+" ") {
				t.Errorf("the kind's description is %q", schema.Description)
			}
			if checkDescriptions(t, kind.Name(), kind, schema) == 0 {
				t.Error("found no field to check")
			}
		})
	}
}

// checkDescriptions checks the fields that this module declares, at any depth, and counts them.
func checkDescriptions(t *testing.T, path string, of reflect.Type, schema apiextensionsv1.JSONSchemaProps) (count int) {
	switch kind := of.Kind(); {
	case kind == reflect.Pointer:
		return checkDescriptions(t, path, of.Elem(), schema)
	case kind == reflect.Slice:
		return checkDescriptions(t, path+"[]", of.Elem(), *schema.Items.Schema)
	case kind != reflect.Struct || !strings.HasPrefix(of.PkgPath(), ourPackages):
		return 0
	}
	for field := range of.Fields() {
		if field.Anonymous {
			count += checkDescriptions(t, path, field.Type, schema)
			continue
		}
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property, found := schema.Properties[name]
		if !found {
			t.Errorf("%s.%s isn't in the CRD: run make generate", path, name)
			continue
		}
		if !strings.HasPrefix(property.Description, name+" ") {
			t.Errorf("%s.%s has the description %q, want one that starts with %q", path, name, property.Description, name)
		}
		count += 1 + checkDescriptions(t, path+"."+name, field.Type, property)
	}
	return count
}
