package manifest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/storage/names"
)

// admit prunes, defaults and validates an object, in the order of the API server on a strict create.
// An end-to-end test holds it to the API server's verdicts.
func (c *crd) admit(object *unstructured.Unstructured) error {
	// First, so that a status from a later release, with fields unknown here, is ignored too.
	delete(object.Object, "status")
	if err := c.prune(object); err != nil {
		return err
	}
	defaulting.Default(object.Object, c.structural)
	if object.GetName() == "" && object.GetGenerateName() != "" {
		object.SetName(names.SimpleNameGenerator.GenerateName(object.GetGenerateName()))
	}
	return describe(c.validate(withStandIns(object)))
}

// prune drops nulls, and refuses unknown fields and malformed metadata.
func (c *crd) prune(object *unstructured.Unstructured) error {
	meta, found, unknown, err := objectmeta.GetObjectMetaWithOptions(object.Object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return describeDecoding(field.NewPath("metadata"), err)
	}
	unknown = append(unknown, pruning.PruneWithOptions(object.Object, c.structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
	defaulting.PruneNonNullableNullsWithoutDefaults(object.Object, c.structural)
	var errs []error
	for _, path := range unknown {
		errs = append(errs, fmt.Errorf("unknown field %q", path))
	}
	if found {
		errs = append(errs, objectmeta.SetObjectMeta(object.Object, meta))
	}
	return utilerrors.NewAggregate(errs)
}

// withStandIns gives a copy to validate, with what a file may leave open filled in.
func withStandIns(object *unstructured.Unstructured) *unstructured.Unstructured {
	completed := object.DeepCopy()
	completed.SetNamespace(cmp.Or(object.GetNamespace(), metav1.NamespaceDefault))
	// The API server writes these itself.
	completed.SetGeneration(1)
	completed.SetManagedFields(nil)

	// The commands that read files send no events, so a source needs no sink. One that it has is checked.
	if spec, isObject := completed.Object["spec"].(map[string]any); isObject && completed.GetKind() == "ConsulSource" {
		if sink, isObject := spec["sink"].(map[string]any); spec["sink"] == nil || isObject && len(sink) == 0 {
			spec["sink"] = map[string]any{"uri": "http://sink.invalid"}
		}
	}
	return completed
}

func (c *crd) validate(object *unstructured.Unstructured) field.ErrorList {
	errs := slices.Concat(
		metavalidation.ValidateObjectMetaAccessor(object, true, metavalidation.NameIsDNSSubdomain, field.NewPath("metadata")),
		validation.ValidateCustomResource(nil, object.Object, c.schema),
		listtype.ValidateListSetsAndMaps(nil, c.structural, object.Object),
	)
	if slices.ContainsFunc(errs, blocksRules) {
		return errs
	}
	// The cost budget bounds the time that this takes.
	broken, _ := c.rules.Validate(context.Background(), nil, c.structural, object.Object, nil, celconfig.RuntimeCELCostBudget)
	return append(errs, broken...)
}

// blocksRules tells whether the API server would skip CEL, whose rules rely on the schema's types and sizes.
func blocksRules(err *field.Error) bool {
	return slices.Contains([]field.ErrorType{
		field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid,
	}, err.Type)
}
