package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"reflect"
	"strings"
)

// schema leaves objects open, so that a new field breaks no subscriber.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        string             `json:"type"`
	Encoding    string             `json:"contentEncoding,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Values      *schema            `json:"additionalProperties,omitempty"`
	Items       *schema            `json:"items,omitempty"`
}

var basicTypes = map[string]string{"string": "string", "bool": "boolean", "int": "integer", "int64": "integer", "uint64": "integer"}

func (s *source) named(name string) (*schema, error) {
	if basic, ok := basicTypes[name]; ok {
		return &schema{Type: basic}, nil
	}
	spec, ok := s.types[name]
	if !ok {
		return nil, fmt.Errorf("the type %q is unknown", name)
	}
	result, err := s.schemaOf(spec.Type)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	result.Description, result.Enum = oneLine(spec.Doc), s.enums[name]
	return result, nil
}

func (s *source) schemaOf(goType ast.Expr) (*schema, error) {
	switch goType := goType.(type) {
	case *ast.Ident:
		return s.named(goType.Name)
	case *ast.StarExpr:
		return s.schemaOf(goType.X)
	case *ast.StructType:
		return s.object(goType)
	case *ast.MapType:
		values, err := s.schemaOf(goType.Value)
		return &schema{Type: "object", Values: values}, err
	case *ast.ArrayType:
		if identifier(goType.Elt) == "byte" {
			return &schema{Type: "string", Encoding: "base64"}, nil
		}
		items, err := s.schemaOf(goType.Elt)
		return &schema{Type: "array", Items: items}, err
	}
	return nil, fmt.Errorf("%s has no schema", types.ExprString(goType))
}

func (s *source) object(goType *ast.StructType) (*schema, error) {
	object := &schema{Type: "object", Properties: map[string]*schema{}}
	for _, field := range goType.Fields.List {
		property, err := s.schemaOf(field.Type)
		if err != nil {
			return nil, err
		}
		name, options, _ := strings.Cut(reflect.StructTag(literal(field.Tag)).Get("json"), ",")
		switch {
		case name != "":
			property.Description = cmp.Or(oneLine(field.Doc), property.Description)
			object.Properties[name] = property
			if !strings.Contains(options, "omit") {
				object.Required = append(object.Required, name)
			}
		case len(field.Names) == 0:
			maps.Copy(object.Properties, property.Properties)
			object.Required = append(object.Required, property.Required...)
		default:
			return nil, fmt.Errorf("the field %s has no JSON name", field.Names[0])
		}
	}
	return object, nil
}
