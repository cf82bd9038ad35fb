// Package manifest reads ConsulSources, IstioSinks and ServiceClaims from files, where no API server is there to check them.
package manifest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
)

// Set is what some files hold.
type Set struct {
	Sources []*sources.ConsulSource
	Sinks   []*sinks.IstioSink
	Claims  []*sinks.ServiceClaim
	// Ignored are the kinds of the other objects.
	Ignored []string
}

// YAML also ends a line at a lone CR. The reader of documents doesn't, and all but the first would be lost.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Read adds the objects of one file: YAML documents, JSON values or Lists.
func (s *Set) Read(file io.Reader) error {
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return err
	}
	documents := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(lineEnds.Replace(string(text)))))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := s.addDocument(document); err != nil {
			return fmt.Errorf("document %d: %w", number, err)
		}
	}
}

func (s *Set) addDocument(document []byte) error {
	if !utilyaml.IsJSONBuffer(document) {
		// Strictly, or two objects with no --- between them would be read as the second alone.
		object, err := yaml.YAMLToJSONStrict(document)
		if err != nil {
			return err
		}
		return s.add(object)
	}
	for values := utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(document), len(document)); ; {
		var object json.RawMessage
		if err := values.Decode(&object); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := s.add(object); err != nil {
			return err
		}
	}
}

func (s *Set) add(object []byte) error {
	var head *struct {
		metav1.TypeMeta
		Items []json.RawMessage
		Spec  json.RawMessage
	}
	err := json.Unmarshal(object, &head)
	switch {
	case len(object) == 0, err == nil && head == nil: // Nothing but comments.
		return nil
	case err != nil, head.Kind == "":
		return errors.New("this isn't a Kubernetes object: it needs apiVersion and kind")
	case strings.HasSuffix(head.Kind, "List"):
		for _, item := range head.Items {
			if err := s.add(item); err != nil {
				return err
			}
		}
	case strings.EqualFold(head.Kind, "ConsulSource"), head.APIVersion == sources.SchemeGroupVersion.String() && hasField(head.Spec, "consul"):
		source := &sources.ConsulSource{}
		s.Sources = append(s.Sources, source)
		return decode(object, head.TypeMeta, source, sourceCRD)
	case strings.EqualFold(head.Kind, "IstioSink"), head.APIVersion == sinks.SchemeGroupVersion.String() && hasField(head.Spec, "sources"):
		sink := &sinks.IstioSink{}
		s.Sinks = append(s.Sinks, sink)
		return decode(object, head.TypeMeta, sink, sinkCRD)
	case strings.EqualFold(head.Kind, "ServiceClaim"), head.APIVersion == sinks.SchemeGroupVersion.String() && hasField(head.Spec, "service"):
		claim := &sinks.ServiceClaim{}
		s.Claims = append(s.Claims, claim)
		return decode(object, head.TypeMeta, claim, claimCRD)
	default:
		s.Ignored = append(s.Ignored, head.Kind)
	}
	return nil
}

// hasField, with the API version, gives away an object whose kind is misspelt.
func hasField(spec json.RawMessage, name string) bool {
	var fields map[string]json.RawMessage
	return json.Unmarshal(spec, &fields) == nil && fields[name] != nil
}

type resource interface {
	GetGroupVersionKind() schema.GroupVersionKind
}

// decode fills into with what the API server would store, defaults included.
func decode(text []byte, head metav1.TypeMeta, into resource, load func() (*crd, error)) error {
	want := into.GetGroupVersionKind()
	if head.GroupVersionKind() != want {
		return fmt.Errorf("%q in %q must be kind %s in apiVersion %s", head.Kind, head.APIVersion, want.Kind, want.GroupVersion())
	}
	definition, err := load()
	if err != nil {
		return fmt.Errorf("loading the CRD of %s: %w", want.Kind, err)
	}
	var object unstructured.Unstructured
	duplicates, err := strictjson.UnmarshalStrict(text, &object.Object)
	if err == nil && len(duplicates) > 0 {
		err = utilerrors.NewAggregate(duplicates)
	}
	if err == nil {
		err = definition.admit(&object)
	}
	if err == nil {
		err = convert(&object, into)
	}
	if err != nil {
		return fmt.Errorf("%s %q: %w", want.Kind, object.GetName(), err)
	}
	return nil
}

// convert goes through JSON, as a client does: runtime's converter would wrap a number that overflows its field.
func convert(object *unstructured.Unstructured, into resource) error {
	text, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	return describeDecoding(nil, json.Unmarshal(text, into))
}
