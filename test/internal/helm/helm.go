// Package helm renders the chart with no cluster, and compares what it holds with other manifests.
package helm

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// Chart is the folder of the checkout's chart.
func Chart() string { return filepath.Join(tools.Root(), "charts", "eventing-consul") }

// Run runs Helm with some standard input, and with none of the user's clusters or settings.
func Run(ctx context.Context, input string, args ...string) (string, error) {
	program, err := tools.Helm.Path(ctx)
	if err != nil {
		return "", err
	}
	home, err := os.MkdirTemp("", "helm-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(home)
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdin, cmd.Stderr = []string{"HOME=" + home}, strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("helm %s: %w\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return string(out), nil
}

// Template gives a chart's manifest for some values in YAML. The namespace is eventing-consul, unless a flag names another.
func Template(ctx context.Context, chart, values string, flags ...string) (string, error) {
	return Run(ctx, values, append([]string{"template", chart, "--namespace", "eventing-consul", "--values", "-"}, flags...)...)
}

// Render gives the objects of that manifest.
func Render(ctx context.Context, chart, values string, flags ...string) ([]*kube.Object, error) {
	manifest, err := Template(ctx, chart, values, flags...)
	if err != nil {
		return nil, err
	}
	return kube.Parse(manifest)
}
