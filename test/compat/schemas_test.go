package compat

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/test/internal/pins"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// schema is what a CRD's schema and a payload's have in common.
type schema struct {
	Type, Format, Pattern, ContentEncoding string
	Default                                json.RawMessage
	Enum, Required                         []string
	Properties                             map[string]*schema
	Items, AdditionalProperties            *schema

	Minimum, MinLength, MinItems, MinProperties *int64
	Maximum, MaxLength, MaxItems, MaxProperties *int64

	ListType    string   `json:"x-kubernetes-list-type"`
	ListMapKeys []string `json:"x-kubernetes-list-map-keys"`
}

func (s *schema) walk(path string, visit func(path string, s *schema)) {
	if s == nil {
		return
	}
	visit(path, s)
	// What is below these is Kubernetes' own, and go.txt pins its types.
	if strings.HasPrefix(path, ".spec.pods.") {
		return
	}
	for name, property := range s.Properties {
		property.walk(strings.TrimSuffix(path, ".")+"."+name, visit)
	}
	s.Items.walk(path+"[]", visit)
	s.AdditionalProperties.walk(path+".*", visit)
}

// promises are what a reader relies on.
func (s *schema) promises() (all []string) {
	all = append(all, strings.Join(strings.Fields(s.Type+" "+s.Format+" "+s.ContentEncoding), " "))
	for _, value := range s.Enum {
		all = append(all, "value="+value)
	}
	if s.Default != nil {
		all = append(all, "default="+string(s.Default))
	}
	return all
}

// restrictions are what a writer must meet.
func (s *schema) restrictions() (all []string) {
	for _, name := range s.Required {
		all = append(all, "!required="+name)
	}
	for name, bound := range map[string]*int64{
		"minimum": s.Minimum, "minLength": s.MinLength, "minItems": s.MinItems, "minProperties": s.MinProperties,
		"maximum": s.Maximum, "maxLength": s.MaxLength, "maxItems": s.MaxItems, "maxProperties": s.MaxProperties,
	} {
		if bound != nil {
			all = append(all, fmt.Sprintf("!%s=%d", name, *bound))
		}
	}
	for name, applies := range map[string]bool{"pattern": s.Pattern != "", "enum": s.Enum != nil, "unique": s.ListType == "set"} {
		if applies {
			all = append(all, "!"+name)
		}
	}
	if s.ListMapKeys != nil {
		all = append(all, "!unique="+strings.Join(s.ListMapKeys, ","))
	}
	slices.Sort(all)
	return all
}

type crd struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		Scope string
		Names struct {
			Kind, Singular         string
			ShortNames, Categories []string
		}
		Versions []struct {
			Name         string
			Served       bool
			Subresources map[string]json.RawMessage
			Schema       struct{ OpenAPIV3Schema *schema }
		}
	}
}

func readCRDs(t *testing.T) (all []crd) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(tools.Root(), "config", "crds", "*_*.yaml"))
	must(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		var c crd
		must(t, yaml.Unmarshal(text, &c))
		all = append(all, c)
	}
	return all
}

func TestCRDs(t *testing.T) {
	t.Parallel()
	facts := pins.Facts{}
	for _, c := range readCRDs(t) {
		for _, version := range c.Spec.Versions {
			if !version.Served {
				continue
			}
			group, names := c.Metadata.Name+"/"+version.Name, c.Spec.Names
			facts.Add(group, "names", slices.Concat([]string{names.Kind, names.Singular}, names.ShortNames, names.Categories)...)
			facts.Add(group, "scope", c.Spec.Scope)
			for name, value := range c.Metadata.Labels {
				facts.Add(group, "label "+name, value)
			}
			for name := range version.Subresources {
				facts.Add(group, "subresource "+name)
			}
			version.Schema.OpenAPIV3Schema.walk(".", func(path string, s *schema) {
				facts.Add(group, path, slices.Concat(s.promises(), s.restrictions())...)
			})
		}
	}
	must(t, pins.Check("crds.txt", facts))
}

// TestPayloadSchemas finds each type's schema as a user would, by the CRD's annotation.
func TestPayloadSchemas(t *testing.T) {
	t.Parallel()
	facts := pins.Facts{}
	for _, c := range readCRDs(t) {
		annotation, ok := c.Metadata.Annotations["registry.knative.dev/eventTypes"]
		if !ok {
			continue
		}
		var registry []struct{ Type, Schema string }
		must(t, json.Unmarshal([]byte(annotation), &registry))
		for _, entry := range registry {
			file := path.Base(entry.Schema)
			facts.Add("types", entry.Type, file)
			text, err := os.ReadFile(filepath.Join(tools.Root(), "schemas", file))
			must(t, err)
			var payload schema
			must(t, json.Unmarshal(text, &payload))
			payload.walk(".", func(path string, s *schema) {
				facts.Add(file, path, slices.Concat(s.promises(), s.restrictions())...)
				// Users both read and write payloads, so a required field can't become optional either.
				for _, name := range s.Required {
					facts.Add(file, strings.TrimSuffix(path, ".")+"."+name, "always")
				}
			})
		}
	}
	must(t, pins.Check("payloads.txt", facts))
}
