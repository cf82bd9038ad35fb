package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/stack"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// serve runs the stack until ctx ends. It closes its standard output once all is Ready.
func serve(ctx context.Context) error {
	options, err := consulOptions()
	if err != nil {
		return err
	}
	output, err := chosenOutput()
	if err != nil {
		return err
	}
	lock, err := os.Create(lockFile)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.FcntlFlock(lock.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_WRLCK}); err != nil {
		return fmt.Errorf("another stack holds %s: %w", lockFile, err)
	}

	start := time.Now()
	fmt.Println("Building the product, and starting Kubernetes, istiod and a Broker")
	s, err := stack.StartWithProduct(ctx, stack.Options{Dir: filepath.Join(stateDir, "stack")})
	if err != nil {
		return err
	}
	defer s.Stop()
	go s.ReachLoopbackSubscribers(ctx, func(err error) { log.Print(err) })
	fmt.Printf("Starting Consul and the sample in namespace %s, with %s\n", stack.SampleNamespace, s.BrokerKind())
	bridge, err := s.StartSample(ctx, options, output)
	if err != nil {
		return err
	}
	if err := writeEnv(ctx, s, bridge.Consul); err != nil {
		return err
	}
	fmt.Printf("Ready in %s. Logs are in .local/stack. To use it:\n", time.Since(start).Round(time.Second))
	fmt.Printf("  . .local/env && $TOOLS_BIN/kubectl -n %s get consulsources,istiosinks\n", stack.SampleNamespace)
	os.Stdout.Close()
	<-ctx.Done()
	return nil
}

func consulOptions() (consul.Options, error) {
	switch scheme := os.Getenv("CONSUL_SCHEME"); scheme {
	case "", "https":
		return consul.Options{TLS: true}, nil
	case "http":
		return consul.Options{}, nil
	default:
		return consul.Options{}, fmt.Errorf("CONSUL_SCHEME is %q: use http or https", scheme)
	}
}

func chosenOutput() (sinks.Output, error) {
	output := sinks.Output(cmp.Or(os.Getenv("OUTPUT"), string(sinks.OutputKubernetes)))
	if !output.Is(sinks.OutputKubernetes) && !output.Is(sinks.OutputMCP) {
		return "", fmt.Errorf("OUTPUT is %q: use Kubernetes or MCP", output)
	}
	return output, nil
}

func writeEnv(ctx context.Context, s *stack.Stack, agent *consul.Agent) error {
	bin := filepath.Join(stateDir, "bin")
	if err := os.Mkdir(bin, 0o700); err != nil {
		return err
	}
	for _, tool := range []tools.Tool{tools.Kubectl, tools.Consul} {
		path, err := tool.Path(ctx)
		if err != nil {
			return err
		}
		if err := os.Symlink(path, filepath.Join(bin, tool.Name)); err != nil {
			return err
		}
	}
	env := export("KUBECONFIG", s.Kubeconfig) +
		export("CONSUL_HTTP_ADDR", agent.HTTPAddress) +
		export("XDS_ADDR", s.Istiod.XDSAddress) +
		export("CLUSTER_PROXY", s.Proxy.Address) +
		export("TOOLS_BIN", bin)
	return os.WriteFile(envFile, []byte(env), 0o600)
}

var plainWord = regexp.MustCompile(`^[\w./:-]+$`)

func export(name, value string) string {
	if !plainWord.MatchString(value) {
		value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
	}
	return "export " + name + "=" + value + "\n"
}
