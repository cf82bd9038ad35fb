package compat

import (
	"encoding/json"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"path"
	"reflect"
	"regexp"
	"strings"
	"testing"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/pins"
)

var (
	// growing has the interfaces that only the generated code implements. A new kind adds methods to them.
	growing    = regexp.MustCompile(`/pkg/client/(clientset|informers|listers)/`)
	apiVersion = regexp.MustCompile(`^v\d`)
)

func TestGoAPI(t *testing.T) {
	t.Parallel()
	dependOn(t, "./pkg/...")
	exports := map[string]string{}
	for _, line := range goList(t, "-export", "-f", "{{if .Export}}{{.ImportPath}}={{.Export}}{{end}}", "./pkg/...") {
		name, file, _ := strings.Cut(line, "=")
		exports[name] = file
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(name string) (io.ReadCloser, error) { return os.Open(exports[name]) })
	facts := pins.Facts{}
	for name := range exports {
		if strings.Contains(name+"/", "/internal/") {
			continue
		}
		pkg, err := compiled.Import(name)
		must(t, err)
		api{pkg, facts}.addPackage()
	}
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

// api describes what a package exports.
type api struct {
	pkg   *types.Package
	facts pins.Facts
}

func (a api) add(name string, properties ...string) {
	a.facts.Add(strings.TrimPrefix(a.pkg.Path(), module), name, properties...)
}

func (a api) addPackage() {
	a.add("package", a.pkg.Name())
	for _, name := range a.pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch object := a.pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			a.add(name, "const "+a.text(object.Type()), object.Val().ExactString())
		case *types.Var:
			a.add(name, "var "+a.text(object.Type()))
		case *types.Func:
			a.add(name, a.text(object.Type()))
		case *types.TypeName:
			a.addType(name, object.Type())
		}
	}
}

func (a api) addType(name string, t types.Type) {
	switch underlying := t.Underlying().(type) {
	case *types.Interface:
		a.add(name, "interface")
		for method := range underlying.Methods() {
			if !growing.MatchString(a.pkg.Path() + "/") {
				a.add(name, "!needs="+method.Name())
			}
			if method.Exported() {
				a.add(name+"."+method.Name(), a.text(method.Type()))
			}
		}
		return
	case *types.Struct:
		a.add(name, "struct")
		a.addFields(name, underlying)
	default:
		a.add(name, a.text(underlying))
	}
	if types.Comparable(t) && !growing.MatchString(a.pkg.Path()+"/") {
		a.add(name, "comparable")
	}
	onValue := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		// An exported embedded field stands for the methods that it brings.
		if index := method.Index(); !method.Obj().Exported() || len(index) > 1 && t.Underlying().(*types.Struct).Field(index[0]).Exported() {
			continue
		}
		a.add(name+"."+method.Obj().Name(), a.text(method.Type()))
		if onValue.Lookup(a.pkg, method.Obj().Name()) != nil {
			a.add(name+"."+method.Obj().Name(), "by value")
		}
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
		return strings.ReplaceAll(types.TypeString(t, a.qualify), "interface{}", "any")
	}
	list := func(tuple *types.Tuple) (all []string) {
		for v := range tuple.Variables() {
			all = append(all, a.text(v.Type()))
		}
		return all
	}
	params := list(signature.Params())
	if last := len(params) - 1; signature.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	return strings.TrimSpace("func(" + strings.Join(params, ", ") + ") " + strings.Join(list(signature.Results()), ", "))
}

// qualify keeps a package's name short, but tells one v1 from another.
func (a api) qualify(other *types.Package) string {
	if other == a.pkg {
		return ""
	}
	parts := strings.Split(other.Path(), "/")
	if apiVersion.MatchString(parts[len(parts)-1]) {
		return path.Join(parts[max(0, len(parts)-3):]...)
	}
	return other.Name()
}
