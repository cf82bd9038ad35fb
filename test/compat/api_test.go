package compat

import (
	"encoding/json"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/pins"
)

const eventsPackage = "pkg/events"

// shown has the functions and methods that it takes to follow the manual. The other pins are the payloads and their constants.
var shown = map[string]bool{"Decode": true, "Assembler.Add": true, "Keys.Verify": true}

func TestGoAPI(t *testing.T) {
	t.Parallel()
	export := goList(t, "-export", "-f", "{{.Export}}", "./"+eventsPackage)[0]
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(export) })
	pkg, err := compiled.Import(module + eventsPackage)
	must(t, err)
	facts := pins.Facts{}
	api{pkg, facts}.addPackage()
	must(t, pins.Check("go.txt", facts))
}

func TestGoDefaults(t *testing.T) {
	t.Parallel()
	facts := pins.Facts{}
	watches, err := json.Marshal(sources.Watches{}.WithDefaults())
	must(t, err)
	must(t, facts.AddJSON("Watches.WithDefaults", "", watches))
	sink, err := json.Marshal(sinks.IstioSinkSpec{}.WithDefaults())
	must(t, err)
	must(t, facts.AddJSON("IstioSinkSpec.WithDefaults", "", sink))
	// These are required, and so have no default.
	delete(facts["Watches.WithDefaults"], "consul.address")
	delete(facts["IstioSinkSpec.WithDefaults"], "sources")
	must(t, pins.Check("defaults.txt", facts))
}

// api describes what a subscriber uses of a package.
type api struct {
	pkg   *types.Package
	facts pins.Facts
}

func (a api) add(name string, properties ...string) { a.facts.Add(eventsPackage, name, properties...) }

func (a api) addPackage() {
	for _, name := range a.pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch object := a.pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			if !strings.HasPrefix(name, "Max") { // Limits may change.
				a.add(name, "const "+a.text(object.Type()), object.Val().ExactString())
			}
		case *types.Var:
			a.add(name, "var "+a.text(object.Type()))
		case *types.Func:
			a.addFunc(name, object.Type())
		case *types.TypeName:
			a.addType(name, object.Type())
		}
	}
}

func (a api) addFunc(name string, signature types.Type) {
	if shown[name] {
		a.add(name, a.text(signature))
	}
}

func (a api) addType(name string, t types.Type) {
	if fields, isStruct := t.Underlying().(*types.Struct); isStruct {
		a.add(name, "struct")
		a.addFields(name, fields)
	} else {
		a.add(name, a.text(t.Underlying()))
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		a.addFunc(name+"."+method.Obj().Name(), method.Type())
	}
}

func (a api) addFields(name string, fields *types.Struct) {
	for i := range fields.NumFields() {
		field := fields.Field(i)
		if !field.Exported() {
			continue
		}
		member := name + "." + field.Name()
		a.add(member, a.text(field.Type()))
		if field.Embedded() {
			a.add(member, "embedded")
		}
		if key, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ","); key != "" {
			a.add(member, "json="+key)
		}
	}
}

// text writes a type without the names of parameters, which no caller depends on.
func (a api) text(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, a.qualify)
	}
	list := func(tuple *types.Tuple) string {
		var all []string
		for v := range tuple.Variables() {
			all = append(all, a.text(v.Type()))
		}
		return strings.Join(all, ", ")
	}
	return strings.TrimSpace("func(" + list(signature.Params()) + ") " + list(signature.Results()))
}

func (a api) qualify(other *types.Package) string {
	if other == a.pkg {
		return ""
	}
	return other.Name()
}
