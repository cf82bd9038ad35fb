// Package dataplane runs Istio's real proxies on the machines of a LAN: Envoy under pilot-agent, and ztunnel.
package dataplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eventingconsul/eventing-consul/test/internal/calls"
	"github.com/eventingconsul/eventing-consul/test/internal/istiod"
	"github.com/eventingconsul/eventing-consul/test/internal/lan"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

const (
	// proxyUser is the user whose traffic isn't captured.
	proxyUser = "1337"
	adminURL  = "http://127.0.0.1:15000"
	readyURL  = "http://127.0.0.1:15021/healthz/ready"

	// Both proxies look for these in their working directory.
	rootFile  = "var/run/secrets/istio/root-cert.pem"
	tokenFile = "var/run/secrets/tokens/istio-token"
)

// Workload is who a proxy works for.
type Workload struct {
	Machine                         *lan.Machine
	Namespace, Name, ServiceAccount string
	Labels                          map[string]string
	// Token is the ServiceAccount's, for the audience istio-ca.
	Token  string
	Istiod *istiod.Proxies
}

// Proxy is a running Envoy or ztunnel. It ends with its machine.
type Proxy struct {
	*process.Process
	Log string

	machine *lan.Machine
	// inUse is the path on the admin port that shows the hosts for which the proxy takes calls.
	inUse string
}

// Capture says what a machine sends to its proxy. The zero value is all of TCP, as Istio's injection has it.
type Capture struct {
	DNS bool
	// IPRanges and ExcludedPorts are as in the annotations includeOutboundIPRanges and excludeOutboundPorts.
	IPRanges, ExcludedPorts string
}

// Apply installs Istio's own rules in a machine's network. From then on its connections fail until a proxy runs.
func (c Capture) Apply(ctx context.Context, machine *lan.Machine) error {
	agent, err := tools.PilotAgent.Path(ctx)
	if err != nil {
		return err
	}
	if c.IPRanges == "" {
		c.IPRanges = "*"
	}
	cmd := machine.Command(ctx, agent, "istio-iptables", "--native-nftables",
		"-p", "15001", "-z", "15006", "-u", proxyUser, "-m", "REDIRECT", "-b", "*", "-d", "15090,15021,15020",
		"-i", c.IPRanges, "-o", c.ExcludedPorts, fmt.Sprint("--redirect-dns=", c.DNS), fmt.Sprint("--dual-stack=", machine.IPv6))
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("capturing the traffic of %s: %w\n%s", machine.Name, err, out)
	}
	return nil
}

// start runs a program as the proxy's user, and waits until it is ready.
func (w Workload) start(ctx context.Context, command, env []string, inUse string) (*Proxy, error) {
	err := errors.Join(w.Machine.WriteFile(rootFile, string(w.Istiod.CA.Cert)), w.Machine.WriteFile(tokenFile, w.Token))
	if err != nil {
		return nil, err
	}
	// The capability lets that user reach programs and state in folders that are private to root.
	asProxy := []string{
		"--reuid=" + proxyUser, "--regid=" + proxyUser, "--clear-groups", "--pdeathsig=keep",
		"--inh-caps=+dac_override", "--ambient-caps=+dac_override",
	}
	identity := []string{"POD_NAMESPACE=" + w.Namespace, "POD_NAME=" + w.Name, "SERVICE_ACCOUNT=" + w.ServiceAccount, "INSTANCE_IP=" + w.Machine.Address.String()}
	p := &Proxy{Log: filepath.Join(w.Machine.Dir, "proxy.log"), machine: w.Machine, inUse: inUse}
	p.Process, err = w.Machine.Start(process.Spec{Path: "setpriv", Args: slices.Concat(asProxy, command), Env: slices.Concat(identity, env), Log: p.Log})
	if err != nil {
		return nil, err
	}
	return p, p.WaitReady(ctx, func(ctx context.Context) error {
		_, err := calls.Get(ctx, w.Machine, readyURL)
		return err
	})
}

// Admin returns a page of the proxy's admin port.
func (p *Proxy) Admin(ctx context.Context, path string) (string, error) {
	return calls.Get(ctx, p.machine, adminURL+path)
}

// Serves fails until the proxy has all that it needs to take calls for a TCP host.
func (p *Proxy) Serves(ctx context.Context, host string) error {
	config, err := p.Admin(ctx, p.inUse)
	if err != nil {
		return err
	}
	if !strings.Contains(config, host) || strings.Contains(config, "warming_state") {
		return fmt.Errorf("the proxy of %s doesn't serve %s yet", p.machine.Name, host)
	}
	return nil
}

// Rejections gives the lines of the proxy's log in which it refused something that istiod had sent.
func (p *Proxy) Rejections() ([]string, error) {
	log, err := os.ReadFile(p.Log)
	lines := strings.Split(string(log), "\n")
	return slices.DeleteFunc(lines, func(line string) bool {
		return !strings.Contains(line, " rejected: ") && !strings.Contains(line, "NACK")
	}), err
}
