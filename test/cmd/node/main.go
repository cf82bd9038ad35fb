// Command node starts and stops the one-node cluster, for `make cluster-up` and `make cluster-down`.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/eventingconsul/eventing-consul/test/internal/node"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

func main() {
	log.SetFlags(0)
	if err := run(strings.Join(os.Args[1:], " ")); err != nil {
		log.Fatal(err)
	}
}

func run(command string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cluster := node.Node{Dir: filepath.Join(tools.Root(), ".cluster")}
	switch command {
	case "up":
		self, err := os.Executable()
		if err != nil {
			return err
		}
		if err := cluster.Up(ctx, self, "serve"); err != nil {
			return err
		}
		fmt.Printf("The cluster is up, with its logs in %s. To test on it:\n\n", cluster.Logs())
		fmt.Printf("  make test-cluster CLUSTER_KUBECONFIG=%s KNATIVE_DIR=<folder>\n", cluster.Kubeconfig())
		return nil
	case "down":
		return cluster.Down(ctx)
	case "serve":
		return cluster.Serve(ctx)
	}
	return errors.New("usage: node up|down")
}
