package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strconv"
	"strings"
)

// source is what the schemas need of a Go package.
type source struct {
	types map[string]*ast.TypeSpec
	// enums holds the string constants of each named type.
	enums      map[string][]string
	typePrefix string
	eventTypes []eventType
}

// eventType is a constant of the form: TypePrefix + "name" // Payload
type eventType struct{ name, payload string }

func readPackage(folder string) (*source, error) {
	paths, err := filepath.Glob(filepath.Join(folder, "*.go"))
	if err != nil {
		return nil, err
	}
	s := &source{types: map[string]*ast.TypeSpec{}, enums: map[string][]string{}}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok {
				s.add(group)
			}
		}
	}
	return s, nil
}

func (s *source) add(group *ast.GenDecl) {
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			if spec.Doc == nil {
				spec.Doc = group.Doc
			}
			s.types[spec.Name.Name] = spec
		case *ast.ValueSpec:
			if group.Tok == token.CONST && len(spec.Values) == 1 {
				s.addConstant(spec)
			}
		}
	}
}

func (s *source) addConstant(spec *ast.ValueSpec) {
	value := spec.Values[0]
	sum, isSum := value.(*ast.BinaryExpr)
	switch {
	case spec.Names[0].Name == "TypePrefix":
		s.typePrefix = literal(value)
	case isSum && identifier(sum.X) == "TypePrefix":
		s.eventTypes = append(s.eventTypes, eventType{name: literal(sum.Y), payload: oneLine(spec.Comment)})
	case literal(value) != "":
		s.enums[identifier(spec.Type)] = append(s.enums[identifier(spec.Type)], literal(value))
	}
}

// literal gives a string literal's value, and "" for anything else.
func literal(expression ast.Expr) (text string) {
	if basic, ok := expression.(*ast.BasicLit); ok && basic != nil {
		text, _ = strconv.Unquote(basic.Value)
	}
	return text
}

// identifier gives a plain name, and "" for anything else.
func identifier(expression ast.Expr) string {
	if name, ok := expression.(*ast.Ident); ok {
		return name.Name
	}
	return ""
}

func oneLine(comment *ast.CommentGroup) string {
	return strings.Join(strings.Fields(comment.Text()), " ")
}
