package standin

import (
	"slices"
	"strings"
)

// filter is an entry of a Trigger's spec.filters.
type filter struct {
	Exact  map[string]string `json:"exact"`
	Prefix map[string]string `json:"prefix"`
	Suffix map[string]string `json:"suffix"`
	All    []filter          `json:"all"`
	Any    []filter          `json:"any"`
	Not    *filter           `json:"not"`
	CESQL  string            `json:"cesql"`
}

// attributesFilter converts spec.filter.attributes, in which an empty value matches any value.
func attributesFilter(attributes map[string]string) filter {
	f := filter{Exact: map[string]string{}, Prefix: map[string]string{}}
	for name, value := range attributes {
		if value == "" {
			f.Prefix[name] = ""
		} else {
			f.Exact[name] = value
		}
	}
	return f
}

func (f filter) matches(attributes map[string]string) bool {
	each := func(wanted map[string]string, test func(got, want string) bool) bool {
		for name, want := range wanted {
			if got, ok := attributes[name]; !ok || !test(got, want) {
				return false
			}
		}
		return true
	}
	passes := func(inner filter) bool { return inner.matches(attributes) }
	fails := func(inner filter) bool { return !passes(inner) }
	return each(f.Exact, func(got, want string) bool { return got == want }) &&
		each(f.Prefix, strings.HasPrefix) &&
		each(f.Suffix, strings.HasSuffix) &&
		!slices.ContainsFunc(f.All, fails) &&
		(len(f.Any) == 0 || slices.ContainsFunc(f.Any, passes)) &&
		(f.Not == nil || fails(*f.Not))
}

func (f filter) usesCESQL() bool {
	return f.CESQL != "" || f.Not != nil && f.Not.usesCESQL() ||
		slices.ContainsFunc(slices.Concat(f.All, f.Any), filter.usesCESQL)
}
