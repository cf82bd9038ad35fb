//go:build release

// Package release tests `make release`. It compiles everything anew, so only `make test-release` runs it.
package release

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/helm"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/pods"
	"github.com/eventingconsul/eventing-consul/test/internal/registry"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
	"github.com/eventingconsul/eventing-consul/test/internal/xds"
)

const version = "v9.8.7-test"

func TestRelease(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir()) // Keeps the user's logins out of it.
	address, base := startRegistry(t)
	dist := t.TempDir()
	platforms := cmp.Or(os.Getenv("PLUGIN_PLATFORMS"), registry.Platform+",darwin/arm64,windows/amd64")
	run(t, "make", "release", "VERSION="+version, "DIST="+dist, "KO_DOCKER_REPO="+address+"/bridge",
		"KO_DEFAULTBASEIMAGE="+base, "IMAGE_PLATFORMS="+registry.Platform, "PLUGIN_PLATFORMS="+platforms)
	manifest := filepath.Join(dist, "release.yaml")

	t.Run("plugin", func(t *testing.T) {
		for platform := range strings.SplitSeq(platforms, ",") {
			checkPlugin(t, dist, platform)
		}
	})

	t.Run("checksums", func(t *testing.T) {
		checked := run(t, "env", "-C", dist, "sha256sum", "--check", "--strict", "checksums.txt")
		if got, want := strings.Count(checked, ": OK"), len(strings.Split(platforms, ","))+2; got != want {
			t.Errorf("%d files have a checksum, want %d:\n%s", got, want, checked)
		}
	})

	t.Run("chart", func(t *testing.T) { checkChart(t, dist, address) })

	entrypoints := map[string]string{}
	for program, image := range imagesOf(t, manifest) {
		pinned := regexp.MustCompile("^" + regexp.QuoteMeta(address+"/bridge/"+program+":"+version) + "@sha256:[0-9a-f]{64}$")
		if !pinned.MatchString(image) {
			t.Fatalf("the image of the %s is %q, want %s", program, image, pinned)
		}
		root, config := pull(t, image)
		if config.User != "65532" {
			t.Errorf("the %s runs as %q, want 65532", program, config.User)
		}
		entrypoints[image] = filepath.Join(root, config.Entrypoint[0])
		if got := run(t, entrypoints[image], "--version"); got != version {
			t.Errorf("the %s says that it is %q, want %s", program, got, version)
		}
	}

	t.Run("install", func(t *testing.T) { checkInstall(t, manifest, entrypoints) })
}

func TestReleaseNamesBadSettings(t *testing.T) {
	for setting, want := range map[string]string{
		"KO_DOCKER_REPO=":              "Set KO_DOCKER_REPO",
		"VERSION=v1.0.0+build":         "VERSION is the images' tag",
		"PLUGIN_PLATFORMS=macos/arm64": "'macos/arm64' is not a platform",
		"IMAGE_PLATFORMS=linux":        "'linux' is not a platform",
	} {
		// Should a check be missing, the release still stops before it reaches any registry.
		out, err := exec.Command("make", "-C", tools.Root(), "release", "KO_BIN=false", "KUBECTL_BIN=/missing",
			"KO_DOCKER_REPO=bridge.invalid", "VERSION="+version, setting).CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: got %v, want a failure that says %q:\n%s", setting, err, want, out)
		}
	}
}

func checkPlugin(t *testing.T, dist, platform string) {
	t.Helper()
	system, architecture, _ := strings.Cut(platform, "/")
	path := filepath.Join(dist, "kn-source-consul-"+system+"-"+architecture)
	if system == "windows" {
		path += ".exe"
	}
	info, err := buildinfo.ReadFile(path)
	must(t, err)
	for key, value := range map[string]string{"GOOS": system, "GOARCH": architecture} {
		if !slices.Contains(info.Settings, debug.BuildSetting{Key: key, Value: value}) {
			t.Errorf("%s was not built with %s=%s: %v", path, key, value, info.Settings)
		}
	}
	if system == runtime.GOOS && architecture == runtime.GOARCH {
		if got := run(t, path, "--version"); !strings.Contains(got, version) {
			t.Errorf("the plugin says that it is %q, want %s", got, version)
		}
	}
}

// checkChart takes the chart through a registry, as the release workflow does, and compares it with release.yaml.
func checkChart(t *testing.T, dist, address string) {
	chartVersion, charts := strings.TrimPrefix(version, "v"), "oci://"+address+"/bridge/charts"
	packaged := filepath.Join(dist, "eventing-consul-"+chartVersion+".tgz")
	_, err := helm.Run(t.Context(), "", "lint", "--strict", packaged)
	must(t, err)
	_, err = helm.Run(t.Context(), "", "push", packaged, charts, "--plain-http")
	must(t, err)
	pulled := t.TempDir()
	_, err = helm.Run(t.Context(), "", "pull", charts+"/eventing-consul", "--version", chartVersion, "--plain-http", "--destination", pulled)
	must(t, err)
	rendered, err := helm.Render(t.Context(), filepath.Join(pulled, filepath.Base(packaged)), "{}")
	must(t, err)
	want, err := kube.ParseFile(filepath.Join(dist, "release.yaml"))
	must(t, err)
	if diff := helm.Diff(want, rendered); diff != "" {
		t.Errorf("the chart differs (-release.yaml +chart):\n%s", diff)
	}
}

// imagesOf gives each program's image, as the controller's Deployment names it.
func imagesOf(t *testing.T, manifest string) map[string]string {
	t.Helper()
	objects, err := kube.ParseFile(manifest)
	must(t, err)
	i := slices.IndexFunc(objects, func(o *kube.Object) bool { return o.GetKind() == "Deployment" })
	if i < 0 {
		t.Fatal("release.yaml has no Deployment")
	}
	deployment, err := kube.Into[appsv1.Deployment](objects[i])
	must(t, err)
	container, env := deployment.Spec.Template.Spec.Containers[0], map[string]string{}
	for _, variable := range container.Env {
		env[variable.Name] = variable.Value
	}
	return map[string]string{"controller": container.Image, "adapter": env["ADAPTER_IMAGE"], "sink": env["SINK_IMAGE"], "registrar": env["REGISTRAR_IMAGE"]}
}

// checkInstall applies the manifest once, and has the programs from the images carry a service to a sidecar.
func checkInstall(t *testing.T, manifest string, entrypoints map[string]string) {
	s, err := stack.Start(t.Context(), stack.Options{StandIn: true})
	must(t, err)
	defer s.Stop()
	for image, path := range entrypoints {
		s.Pods.AddImage(image, pods.Image{Path: path})
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	_, err = s.Kubectl(ctx, "apply", "--validate=strict", "-f", manifest)
	must(t, err)
	must(t, s.WaitRollout(ctx, stack.SystemNamespace, stack.ControllerDeployment))

	bridge, err := s.StartSample(ctx, consul.Options{}, sinks.OutputKubernetes)
	must(t, err)
	sidecar, err := s.Sidecar(ctx, xds.Options{Namespace: bridge.Namespace})
	must(t, err)
	defer sidecar.Close()
	web := consul.Instance{Service: "web", Address: "192.0.2.1", Port: 8080}
	must(t, bridge.Consul.Register(ctx, web))
	_, err = sidecar.WaitUntil(ctx, xds.HasEndpoints("web.service.consul", web.Endpoint()))
	must(t, err)
}

// run runs a program at the top of the checkout, and returns its output.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = tools.Root(), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
