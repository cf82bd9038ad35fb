package tools

import (
	"context"
	"path/filepath"
)

// IstiodModuleDir returns the folder that holds one of istiod's Go dependencies.
func IstiodModuleDir(ctx context.Context, module string) (string, error) {
	dir := filepath.Join(Root(), "test", "istiod")
	if _, err := goCommand(ctx, dir, "mod", "download", module); err != nil {
		return "", err
	}
	return goCommand(ctx, dir, "list", "-m", "-f", "{{.Dir}}", module)
}
