package v1alpha1

import (
	"path"
	"slices"
	"strings"
)

// Consul names may hold slashes and brackets, which path.Match would take for syntax.
var (
	literalPattern = strings.NewReplacer("/", "\x00", `\`, `\\`, "[", `\[`)
	literalName    = strings.NewReplacer("/", "\x00")
)

// Matches reports whether the glob matches the whole name.
func (g Glob) Matches(name string) bool {
	pattern := literalPattern.Replace(strings.ToLower(strings.TrimSpace(string(g))))
	matched, err := path.Match(pattern, literalName.Replace(strings.ToLower(name)))
	return err == nil && matched
}

// MatchesAny reports whether one of the globs matches the name.
func MatchesAny(globs []Glob, name string) bool {
	return slices.ContainsFunc(globs, func(g Glob) bool { return g.Matches(name) })
}
