package chart

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/eventingconsul/eventing-consul/test/internal/helm"
)

type chartMetadata struct{ Version, AppVersion string }

func metadata(t *testing.T, chart string) (m chartMetadata) {
	t.Helper()
	shown, err := helm.Run(t.Context(), "", "show", "chart", chart)
	must(t, err)
	must(t, yaml.Unmarshal([]byte(shown), &m))
	return m
}

func pinnedIn(repository, tag string) func(string) string {
	return func(program string) string {
		return fmt.Sprintf("%s/%s:%s@sha256:%x", repository, program, tag, sha256.Sum256([]byte(program)))
	}
}

// packageChart packages it as a release does, and returns the folder.
func packageChart(t *testing.T, version string) string {
	t.Helper()
	must(t, watchInputs())
	dist := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dist, "release.yaml"), []byte(releaseYAML(t, pinnedIn("registry.example:5000/sink", version))), 0o600))
	run(t, "hack/package-chart.sh", version, dist)
	return dist
}

func TestEveryTagMakesAChartVersion(t *testing.T) {
	for tag, version := range map[string]string{
		"v1.2.3":                  "1.2.3",
		"1.2.3-rc.1":              "1.2.3-rc.1",
		"v1.2.3-4-g0e63597-dirty": "1.2.3-4-g0e63597-dirty",
		"0123456":                 "0.0.0-build-0123456",
		"1.10":                    "0.0.0-build-1-10",
		"v1.2.3-01":               "0.0.0-build-v1-2-3-01",
		"my_build":                "0.0.0-build-my-build",
	} {
		packaged := filepath.Join(packageChart(t, tag), "eventing-consul-"+version+".tgz")
		if got, want := metadata(t, packaged), (chartMetadata{version, tag}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestPackagedChartKnowsItsImages(t *testing.T) {
	packaged := filepath.Join(packageChart(t, "v1.2.3"), "eventing-consul-1.2.3.tgz")
	for values, image := range map[string]func(string) string{
		"{}":                                  pinnedIn("registry.example:5000/sink", "v1.2.3"),
		"image: {repository: mirror.example}": pinnedIn("mirror.example", "v1.2.3"),
		// The release's digests would override the tag unseen.
		"image: {tag: fix}": func(program string) string { return "registry.example:5000/sink/" + program + ":fix" },
	} {
		t.Run(values, func(t *testing.T) {
			rendered, err := helm.Render(t.Context(), packaged, values)
			must(t, err)
			checkEqual(t, parse(t, releaseYAML(t, image)), rendered)
		})
	}
}
