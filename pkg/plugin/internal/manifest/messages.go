package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var (
	// The schema's messages start with the field's path again.
	repeatedPath = regexp.MustCompile(`^.* in body `)
	// A CEL function that fails, such as url(), quotes its argument ahead of the rule's message.
	failedFunction = regexp.MustCompile(`(?s)^.* evaluating rule: `)
	wrongType      = regexp.MustCompile(`^must be of type (\S+): "(\w+)"$`)
	typeNames      = strings.NewReplacer(",", " or ", "int32", "integer", "int64", "integer", "float64", "number")
	// noField is the field of an error that has none.
	noField = (*field.Path)(nil).String()
)

// describe words each error as "field: rule", in a stable order.
func describe(errs field.ErrorList) error {
	var described []error
	for i, err := range errs {
		if !slices.ContainsFunc(errs[:i], func(earlier *field.Error) bool { return followsFrom(err, earlier) }) {
			described = append(described, errors.New(message(err)))
		}
	}
	slices.SortFunc(described, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return utilerrors.NewAggregate(described)
}

// followsFrom tells whether err only restates a wrong type, as the checks of formats and of anyOf do.
func followsFrom(err, earlier *field.Error) bool {
	if earlier.Type != field.ErrorTypeTypeInvalid {
		return false
	}
	return err.Field == earlier.Field || err.Field == noField && slices.Contains(strings.Fields(strings.ReplaceAll(err.Detail, `"`, "")), earlier.Field)
}

// message leaves out a spec's values, since an address or a URL can hold a password.
func message(err *field.Error) string {
	// Here the value is a name or a key, and tells which entry is meant.
	if strings.HasPrefix(err.Field, "metadata.") || err.Type == field.ErrorTypeDuplicate {
		return err.Error()
	}
	rule := failedFunction.ReplaceAllString(err.Detail, "")
	rule = repeatedPath.ReplaceAllString(rule, "")
	if types := wrongType.FindStringSubmatch(rule); types != nil {
		rule = fmt.Sprintf("must be of type %s, not %s", typeNames.Replace(types[1]), typeNames.Replace(types[2]))
	}
	if rule == "" {
		rule = err.Type.String()
	}
	if err.Field == noField {
		return rule
	}
	return err.Field + ": " + rule
}

// describeDecoding words a wrong type as describe does, for what the schema doesn't cover. Other errors pass through.
func describeDecoding(path *field.Path, err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	if mismatch.Field != "" {
		path = path.Child(mismatch.Field)
	}
	want := mismatch.Type.Kind().String()
	switch mismatch.Type.Kind() {
	case reflect.Map, reflect.Struct:
		want = "object"
	case reflect.Slice:
		want = "array"
	}
	return fmt.Errorf("%s: must be of type %s, not %s", path, want, mismatch.Value)
}
