package watches

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// schemas finds each type's schema as a user would, by the CRD's annotation.
var schemas = sync.OnceValues(func() (map[string]*jsonschema.Schema, error) {
	text, err := os.ReadFile(filepath.Join(tools.Root(), "config/crds/sources.knative.dev_consulsources.yaml"))
	if err != nil {
		return nil, err
	}
	var crd metav1.PartialObjectMetadata
	if err := yaml.Unmarshal(text, &crd); err != nil {
		return nil, err
	}
	var registry []struct{ Type, Schema string }
	if err := json.Unmarshal([]byte(crd.Annotations["registry.knative.dev/eventTypes"]), &registry); err != nil {
		return nil, err
	}
	byType := map[string]*jsonschema.Schema{}
	for _, entry := range registry {
		if byType[entry.Type], err = compileClosed(filepath.Join(tools.Root(), "schemas", path.Base(entry.Schema))); err != nil {
			return nil, err
		}
	}
	return byType, nil
})

// compileClosed forbids further properties, so that a field which the schema lacks is an error here.
func compileClosed(file string) (*jsonschema.Schema, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(strings.ReplaceAll(string(text), `"properties":`, `"additionalProperties": false, "properties":`)))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertContent()
	if err := compiler.AddResource(file, document); err != nil {
		return nil, err
	}
	return compiler.Compile(file)
}

func checkSchema(eventType string, data []byte) error {
	byType, err := schemas()
	if err != nil {
		return err
	}
	if byType[eventType] == nil {
		return fmt.Errorf("the CRD doesn't list %s", eventType)
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return err
	}
	return byType[eventType].Validate(value)
}

func TestSchemasRefuseWrongData(t *testing.T) {
	const good = `{"key": "a", "datacenter": "dc1", "modifyIndex": 1, "size": 0`
	if err := checkSchema(events.TypeKeyPut, []byte(good+"}")); err != nil {
		t.Fatal(err)
	}
	for _, bad := range []string{`{"key": "a"`, good + `, "valueOmitted": "no"`, good + `, "value": "!"`, good + `, "flags": "1"`, good + `, "other": 1`} {
		if checkSchema(events.TypeKeyPut, []byte(bad+"}")) == nil {
			t.Errorf("%s} passes", bad)
		}
	}
}

func TestServiceEventsFitTheirSchemas(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	// A query with no results is the one service that is synced with no instances.
	request, err := http.NewRequestWithContext(r.Ctx(), http.MethodPost, r.URL()+"/v1/query", strings.NewReader(`{"Name": "empty", "Service": {"Service": "missing"}}`))
	r.Must(err)
	response, err := http.DefaultClient.Do(request)
	r.Must(err)
	r.Must(response.Body.Close())
	r.watch("{services: {enabled: true}, queries: {}}")
	waitFor := func(eventType, text string) {
		t.Helper()
		r.Eventually(func() error {
			r.mu.Lock()
			defer r.mu.Unlock()
			for _, e := range r.delivered {
				if e.Type() == eventType && bytes.Contains(e.Data(), []byte(text)) {
					return nil
				}
			}
			return fmt.Errorf("no %s has %s", eventType, text)
		})
	}
	one := consul.Instance{Service: "web", Address: "192.0.2.1", Port: 80, Tags: []string{strings.Repeat("x", 150<<10)}, Meta: map[string]string{"a": "b"}}
	two := one
	two.Port++
	r.Must(r.Register(r.Ctx(), one))
	waitFor(events.TypeServiceRegistered, `"web"`)
	r.Must(r.Register(r.Ctx(), two))
	waitFor(events.TypeServiceUpdated, `"part"`)
	waitFor(events.TypeCatalogListed, `"consul"`)
	r.Must(r.Deregister(r.Ctx(), one, two))
	waitFor(events.TypeServiceDeregistered, `"web"`)
	waitFor(events.TypeServiceSynced, `"instances":[]`)
}
