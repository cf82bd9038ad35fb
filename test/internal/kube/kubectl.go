package kube

import (
	"context"
	"fmt"
	"os/exec"
	"strings"

	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// Kubectl runs kubectl as the administrator and returns all that it printed.
func (c *Cluster) Kubectl(ctx context.Context, args ...string) (string, error) {
	path, err := tools.Kubectl.Path(ctx)
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Env = tools.Root(), []string{"KUBECONFIG=" + c.Kubeconfig, "HOME=" + c.dir}
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return string(out), err
}
