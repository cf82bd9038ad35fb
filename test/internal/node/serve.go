package node

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/loopback"
	"github.com/eventingconsul/eventing-consul/test/internal/poll"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/registry"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// readyFile tells Up that the cluster takes pods.
const readyFile = "ready"

// server runs the node's programs.
type server struct {
	Node
	record
	runtime string
	env     []string
	cluster *kube.Cluster
	fail    context.CancelCauseFunc
}

// Serve is the inside of the node. It returns when one of the node's programs ends.
func (n Node) Serve(ctx context.Context) (err error) {
	s := &server{Node: n}
	ctx, s.fail = context.WithCancelCause(ctx)
	if s.record, err = n.load(); err != nil {
		return err
	}
	if err := n.isolate(ctx, s.Cgroups); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{s.publishPorts, s.configure, s.startAPIServer, s.startTheRest, s.announce} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	<-ctx.Done()
	return context.Cause(ctx)
}

// publishPorts forwards the connections of the sockets from outside to the same ports in here.
func (s *server) publishPorts(context.Context) error {
	for i, port := range s.ports() {
		socket := os.NewFile(uintptr(syscall.Stderr+1+i), strconv.Itoa(port))
		listener, err := net.FileListener(socket)
		if err != nil {
			return err
		}
		socket.Close()
		go func() { s.fail(forward(listener, loopback.Address(port))) }()
	}
	return nil
}

func forward(listener net.Listener, address string) error {
	for {
		client, err := listener.Accept()
		if err != nil {
			return err
		}
		server, err := net.Dial("tcp", address)
		if err != nil {
			log.Print(err)
			client.Close()
			continue
		}
		go loopback.Splice(client, server)
	}
}

// configure starts the registry, as containerd's configuration names an image in it, and writes every program's files.
func (s *server) configure(ctx context.Context) (err error) {
	if s.runtime, err = tools.ContainerRuntime(ctx); err != nil {
		return err
	}
	libraries, err := filepath.Glob(filepath.Join(s.runtime, "usr/lib/*-linux-gnu*"))
	if err != nil {
		return err
	}
	// The machine's sbin is left out, and so its modprobe and iptables.
	s.env = []string{
		fmt.Sprintf("PATH=%[1]s/usr/bin:%[1]s/usr/sbin:/usr/bin:/bin", s.runtime),
		"LD_LIBRARY_PATH=" + strings.Join(libraries, ":"),
	}

	address := loopback.Address(s.RegistryPort)
	images, err := registry.Serve(ctx, s.path("registry"), address)
	if err != nil {
		return err
	}
	s.watch(images, s.path("registry", "registry.log"))
	sleep, err := exec.LookPath("sleep")
	if err != nil {
		return err
	}
	pause, err := registry.Registry(address).PushProgram(ctx, sleep, "infinity")
	if err != nil {
		return err
	}

	if err := os.Mkdir(configDir, 0o700); err != nil {
		return err
	}
	if err := writeCredentials(s.Kubeconfig(), s.APIPort); err != nil {
		return err
	}
	return writeConfig(settings{
		Kubeconfig: s.Kubeconfig(), Runtime: s.runtime, PauseImage: pause,
		Bridge: bridge, NodeIP: nodeIP, PodRange: podRange, ServiceRange: serviceRange,
	})
}

func (s *server) startAPIServer(ctx context.Context) (err error) {
	if err := s.start(ctx, tools.Etcd, "--data-dir=/var/lib/etcd"); err != nil {
		return err
	}
	if err := s.start(ctx, tools.APIServer,
		"--etcd-servers=http://127.0.0.1:2379",
		"--advertise-address="+nodeIP,
		"--secure-port="+strconv.Itoa(s.APIPort),
		"--service-cluster-ip-range="+serviceRange,
		"--tls-cert-file="+configPath("node.crt"),
		"--tls-private-key-file="+configPath("node.key"),
		"--kubelet-client-certificate="+configPath("node.crt"),
		"--kubelet-client-key="+configPath("node.key"),
		"--kubelet-certificate-authority="+configPath("ca.crt"),
		"--kubelet-preferred-address-types=InternalIP",
		"--token-auth-file="+configPath("tokens.csv"),
		"--authorization-mode=RBAC",
		"--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
		"--service-account-issuer=https://kubernetes.default.svc.cluster.local",
		"--service-account-key-file="+configPath("accounts.key"),
		"--service-account-signing-key-file="+configPath("accounts.key"),
	); err != nil {
		return err
	}
	if s.cluster, err = kube.Connect(ctx, s.Kubeconfig(), s.Dir); err != nil {
		return err
	}
	return poll.Until(ctx, func() error {
		return s.cluster.Client.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	})
}

func (s *server) startTheRest(ctx context.Context) error {
	if err := s.run(filepath.Join(s.runtime, "usr/bin/containerd"), "--config="+configPath("containerd.toml")); err != nil {
		return err
	}
	// The kubelet ends unless containerd answers.
	if err := poll.Until(ctx, func() error {
		_, err := os.Stat("/run/containerd/containerd.sock")
		return err
	}); err != nil {
		return err
	}
	kubeconfig := "--kubeconfig=" + s.Kubeconfig()
	for _, program := range []struct {
		tool tools.Tool
		args []string
	}{
		{tools.ControllerManager, []string{
			kubeconfig, "--secure-port=0", "--leader-elect=false", "--root-ca-file=" + configPath("ca.crt"),
			"--flex-volume-plugin-dir=/var/lib/kubelet/volume-plugins",
		}},
		{tools.Scheduler, []string{kubeconfig, "--secure-port=0", "--leader-elect=false"}},
		{tools.Kubelet, []string{kubeconfig, "--config=" + configPath("kubelet.yaml"), "--node-ip=" + nodeIP}},
		{tools.KubeProxy, []string{"--config=" + configPath("kube-proxy.yaml")}},
		{tools.CoreDNS, []string{"-conf", configPath("Corefile")}},
	} {
		if err := s.start(ctx, program.tool, program.args...); err != nil {
			return err
		}
	}
	return nil
}

// announce names the registry where Kubernetes' tools look for a local one, and waits until the node takes pods.
func (s *server) announce(ctx context.Context) error {
	if err := poll.Until(ctx, func() error {
		node, err := s.cluster.Client.CoreV1().Nodes().Get(ctx, nodeName, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if len(node.Spec.Taints) > 0 {
			return fmt.Errorf("the node has the taints %v", node.Spec.Taints)
		}
		return registry.Registry(loopback.Address(s.RegistryPort)).Announce(ctx, s.cluster.Client)
	}); err != nil {
		return err
	}
	return os.WriteFile(s.path(readyFile), nil, 0o600)
}

func (s *server) start(ctx context.Context, tool tools.Tool, args ...string) error {
	path, err := tool.Path(ctx)
	if err != nil {
		return err
	}
	return s.run(path, args...)
}

func (s *server) run(path string, args ...string) error {
	logPath := filepath.Join(s.Logs(), filepath.Base(path)+".log")
	started, err := process.Start(process.Spec{Path: path, Args: args, Env: s.env, Log: logPath})
	if err == nil {
		s.watch(started, logPath)
	}
	return err
}

// watch ends the node with the program, since half a cluster would only make tests time out.
func (s *server) watch(program *process.Process, logPath string) {
	go func() {
		code := program.ExitCode()
		s.fail(fmt.Errorf("a program ended with the code %d. This is the end of %s:\n%s", code, logPath, process.Tail(logPath, 15)))
	}()
}
