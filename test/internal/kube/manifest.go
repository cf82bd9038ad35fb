package kube

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	sigsyaml "sigs.k8s.io/yaml"
)

// Object is a Kubernetes object of any kind.
type Object = unstructured.Unstructured

// Parse reads the objects of a YAML manifest.
func Parse(manifest string) ([]*Object, error) {
	var objects []*Object
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifest)); ; {
		var document runtime.RawExtension
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if len(document.Raw) == 0 {
			continue
		}
		object := &Object{}
		if err := object.UnmarshalJSON(document.Raw); err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
}

// ParseFile reads the objects of a YAML file.
func ParseFile(path string) ([]*Object, error) {
	manifest, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	objects, err := Parse(string(manifest))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return objects, nil
}

// Merge changes an object by merge patches that are written in YAML.
func Merge(object *Object, patches ...string) error {
	document, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	for _, patch := range patches {
		if patch == "" {
			continue
		}
		change, err := sigsyaml.YAMLToJSON([]byte(patch))
		if err != nil {
			return err
		}
		if document, err = jsonpatch.MergePatch(document, change); err != nil {
			return err
		}
	}
	return object.UnmarshalJSON(document)
}

// Into converts an object to a Go type.
func Into[T any](object *Object) (*T, error) {
	typed := new(T)
	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed)
}
