package stack

import (
	"context"
	"fmt"
	"path/filepath"

	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/test/internal/consul"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
	"github.com/eventingconsul/eventing-consul/test/internal/tools"
)

// SampleNamespace is where `make up` and the demo put the sample.
const SampleNamespace = "consul-mesh"

// RegistrarNode is the name that ApplyRegistrar gives the cluster.
const RegistrarNode = "k8s-east"

// Bridge is the quickstart sample in a namespace, with a default Broker.
type Bridge struct {
	Namespace string
	// Consul is what the source follows. It gets whatever Secrets that takes.
	Consul *consul.Agent
	// Token is the source's ACL token, if any.
	Token string
	// These are merge patches in YAML, such as `spec: {hosts: {suffix: example}}`.
	SourcePatches, SinkPatches, TriggerPatches []string
}

// Source names the ConsulSource.
func (b Bridge) Source() kube.Ref { return b.ref("consulsource", "consul") }

// Sink names the IstioSink.
func (b Bridge) Sink() kube.Ref { return b.ref("istiosink", "istio") }

// Registrar names the ConsulRegistrar, which only ApplyRegistrar makes.
func (b Bridge) Registrar() kube.Ref { return b.ref("consulregistrar", "pods") }

// Trigger names the sink's Trigger.
func (b Bridge) Trigger() kube.Ref { return b.ref("trigger", "consul-to-istio") }

func (b Bridge) ref(kind, name string) kube.Ref {
	return kube.Ref{Kind: kind, Namespace: b.Namespace, Name: name}
}

// ApplyBridge applies a bridge, or whatever is missing of it, and doesn't wait.
func (s *Stack) ApplyBridge(ctx context.Context, b Bridge) error {
	if err := s.ApplyBroker(ctx, b.Namespace); err != nil {
		return err
	}
	if err := s.ApplySink(ctx, b); err != nil {
		return err
	}
	if err := s.ApplyTrigger(ctx, b); err != nil {
		return err
	}
	return s.ApplySource(ctx, b.Namespace, b.Source().Name, b.Consul, b.Token, b.SourcePatches...)
}

// ApplyTrigger applies a bridge's Trigger, with what Knative's webhook would add to it.
func (s *Stack) ApplyTrigger(ctx context.Context, b Bridge) error {
	return s.applySample(ctx, b.Namespace, "Trigger", b.TriggerPatches)
}

// ApplySink applies a bridge's IstioSink.
func (s *Stack) ApplySink(ctx context.Context, b Bridge) error {
	return s.applySample(ctx, b.Namespace, "IstioSink", b.SinkPatches)
}

// WaitBridge waits until all of a bridge is Ready.
func (s *Stack) WaitBridge(ctx context.Context, b Bridge) error {
	return s.WaitReady(ctx, Broker(b.Namespace), b.Source(), b.Trigger(), b.Sink())
}

// ApplySource applies the sample's ConsulSource under a name, for an agent. As needed, it also
// applies the Secrets <name>-ca (key ca.crt), <name>-token (key token) and <name>-client.
func (s *Stack) ApplySource(ctx context.Context, namespace, name string, agent *consul.Agent, token string, patches ...string) error {
	settings, err := s.applyAccess(ctx, namespace, name, agent, token)
	if err != nil {
		return err
	}
	return s.applySample(ctx, namespace, "ConsulSource", append(settings, patches...))
}

// ApplyRegistrar applies a ConsulRegistrar for a bridge's sink and Consul, with Secrets as ApplySource has them.
func (s *Stack) ApplyRegistrar(ctx context.Context, b Bridge, token string, patches ...string) error {
	settings, err := s.applyAccess(ctx, b.Namespace, b.Registrar().Name, b.Consul, token)
	if err != nil {
		return err
	}
	manifest := fmt.Sprintf("{apiVersion: consul.knative.dev/v1alpha1, kind: ConsulRegistrar, spec: {sink: {name: %s}, cluster: %s}}", b.Sink().Name, RegistrarNode)
	return s.ApplyYAML(ctx, b.Namespace, manifest, append(settings, patches...)...)
}

// applyAccess applies the Secrets for an agent, and gives the merge patches that name a resource and have it use them.
func (s *Stack) applyAccess(ctx context.Context, namespace, name string, agent *consul.Agent, token string) ([]string, error) {
	settings := []string{fmt.Sprintf("{metadata: {name: %q}, spec: {consul: {address: %q}}}", name, agent.URL())}
	set := func(format, value string) {
		settings = append(settings, "spec: {consul: {"+fmt.Sprintf(format, value)+"}}")
	}
	secrets := map[string]map[string][]byte{}
	if token != "" {
		secrets[name+"-token"] = map[string][]byte{"token": []byte(token)}
		set("token: {name: %q, key: token}", name+"-token")
	}
	if agent.TLS {
		secrets[name+"-ca"] = map[string][]byte{"ca.crt": agent.CA.Cert}
		set("tls: {caCert: {name: %q, key: ca.crt}}", name+"-ca")
	}
	if agent.VerifyClients {
		client := agent.CA.Issue(name)
		secrets[name+"-client"] = map[string][]byte{"tls.crt": client.Cert, "tls.key": client.Key}
		set("tls: {clientCertSecret: %q}", name+"-client")
	}
	if agent.ServerName != "" {
		set("tls: {serverName: %q}", agent.ServerName)
	}
	for secret, data := range secrets {
		if err := s.ApplySecret(ctx, namespace, secret, data); err != nil {
			return nil, err
		}
	}
	return settings, nil
}

func (s *Stack) applySample(ctx context.Context, namespace, kind string, patches []string) error {
	objects, err := kube.ParseFile(filepath.Join(tools.Root(), "config", "samples", "quickstart.yaml"))
	if err != nil {
		return err
	}
	for _, object := range objects {
		if object.GetKind() == kind {
			object.SetNamespace(namespace)
			if err := kube.Merge(object, patches...); err != nil {
				return err
			}
			return s.Apply(ctx, namespace, object)
		}
	}
	return fmt.Errorf("the quickstart sample has no %s", kind)
}

// StartSample starts a Consul, applies a bridge for it in SampleNamespace, and waits until that is Ready.
// With the output MCP, it then restarts istiod with the sink among its configSources.
func (s *Stack) StartSample(ctx context.Context, options consul.Options, output sinks.Output) (Bridge, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	agent, err := s.StartConsul(ctx, options)
	if err != nil {
		return Bridge{}, err
	}
	bridge := Bridge{Namespace: SampleNamespace, Consul: agent}
	if output.Is(sinks.OutputMCP) {
		bridge.SinkPatches = []string{OverMCP}
	}
	if err := s.ApplyBridge(ctx, bridge); err != nil {
		return bridge, err
	}
	if err := s.WaitBridge(ctx, bridge); err != nil {
		return bridge, fmt.Errorf("%w\n%s", err, s.Pods.Tails(SampleNamespace, 20))
	}
	if output.Is(sinks.OutputMCP) {
		if err := s.RelaunchIstiod(ctx, bridge.Sink()); err != nil {
			return bridge, err
		}
		return bridge, s.Istiod.WaitReady(ctx)
	}
	return bridge, nil
}
