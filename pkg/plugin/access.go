package plugin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/cloudevents/sdk-go/v2/event"
	"github.com/hashicorp/consul/api"
	"github.com/spf13/cobra"

	"github.com/eventingconsul/eventing-consul/pkg/adapter"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/cluster"
)

// access is the credentials for reading Consul from this machine. The flags are named as Consul's own.
type access struct {
	token, tokenFile, caFile, clientCert, clientKey string
}

func accessFlags(cmd *cobra.Command) *access {
	a := &access{}
	flags := cmd.Flags()
	flags.StringVar(&a.token, "token", "", "Consul's ACL `token`; other users of this machine can see command lines, so prefer $CONSUL_HTTP_TOKEN")
	flags.StringVar(&a.tokenFile, "token-file", "", "A `file` with the ACL token ($CONSUL_HTTP_TOKEN_FILE)")
	flags.StringVar(&a.caFile, "ca-file", "", "A `file` with Consul's CA ($CONSUL_CACERT)")
	flags.StringVar(&a.clientCert, "client-cert", "", "A `file` with the certificate to present to Consul ($CONSUL_CLIENT_CERT)")
	flags.StringVar(&a.clientKey, "client-key", "", "A `file` with the client certificate's private key ($CONSUL_CLIENT_KEY)")
	cmd.MarkFlagsMutuallyExclusive("token", "token-file")
	cmd.MarkFlagsRequiredTogether("client-cert", "client-key")
	return a
}

// secretReader gives an entry of a Secret. With no value and no error, Consul is read without it.
type secretReader func(name, key string) ([]byte, error)

// sendFunc takes an adapter's events. It is nil for one that only reads.
type sendFunc func(context.Context, event.Event) error

// newAdapter takes each credential from its flag, or else its variable, or else the source's Secret.
func (a *access) newAdapter(source *source, readSecret secretReader, send sendFunc) (*adapter.Adapter, error) {
	config := adapter.Config{Watches: *source.Spec.Watches.DeepCopy(), Source: events.Source(source.Namespace, source.Name), Send: send}
	spec := &config.Watches.Consul
	spec.Login = nil // Only the adapter's pod has its ServiceAccount's token.
	if anySet(api.HTTPTokenEnvName, api.HTTPTokenFileEnvName) {
		spec.Token = nil
	}
	if spec.TLS != nil && anySet(api.HTTPCAFile, api.HTTPCAPath) {
		spec.TLS.CACert = nil
	}
	if spec.TLS != nil && anySet(api.HTTPClientCert) {
		spec.TLS.ClientCertSecret = ""
	}
	fromFlags := a.referToFlags(spec)

	var failure error
	config.Secrets = func(name, key string) adapter.Credential {
		if name == flagSecret {
			return fromFlags[key]
		}
		value, err := readSecret(name, key)
		if failure == nil {
			failure = err
		}
		return adapter.Credential{Value: value, Origin: fmt.Sprintf("the entry %q of the Secret %q", key, name)}
	}
	made, err := adapter.New(config)
	return made, errors.Join(err, failure)
}

func (a *access) datacenters(ctx context.Context, s *source, readSecret secretReader) ([]string, error) {
	reader, err := a.newAdapter(s, readSecret, nil)
	if err != nil {
		return nil, err
	}
	return reader.Datacenters(ctx)
}

// secretsOf reads the Secrets of a namespace.
func secretsOf(ctx context.Context, c *cluster.Cluster, namespace string) secretReader {
	return func(name, key string) ([]byte, error) {
		secret, err := c.Secrets.Get(ctx, namespace, name)
		if err != nil {
			return nil, err
		}
		if len(secret.Data[key]) == 0 {
			return nil, fmt.Errorf("the Secret %q has no entry %q", name, key)
		}
		return secret.Data[key], nil
	}
}

// flagSecret stands for the flags where a spec names a Secret. No real one can have this name.
const flagSecret = "--"

// referToFlags makes a spec refer to the flags that are given, and returns their credentials by key.
func (a *access) referToFlags(spec *sources.Consul) map[string]adapter.Credential {
	file := func(path, flag string) adapter.Credential {
		return adapter.Credential{File: path, Origin: fmt.Sprintf("the file %q of %s", path, flag)}
	}
	token := file(a.tokenFile, "--token-file")
	if a.token != "" {
		token = adapter.Credential{Value: []byte(a.token), Origin: "--token"}
	}
	if a.token != "" || a.tokenFile != "" {
		spec.Token = &sources.SecretKey{Name: flagSecret, Key: "token"}
	}
	if a.caFile != "" {
		editTLS(spec, func(tls *sources.TLS) { tls.CACert = &sources.SecretKey{Name: flagSecret, Key: "ca.crt"} })
	}
	if a.clientCert != "" {
		editTLS(spec, func(tls *sources.TLS) { tls.ClientCertSecret = flagSecret })
	}
	return map[string]adapter.Credential{
		"token": token, "ca.crt": file(a.caFile, "--ca-file"),
		"tls.crt": file(a.clientCert, "--client-cert"), "tls.key": file(a.clientKey, "--client-key"),
	}
}

func anySet(variables ...string) bool {
	return slices.ContainsFunc(variables, func(variable string) bool { return os.Getenv(variable) != "" })
}

// hint adds what to do where Consul isn't where it was looked for.
func hint(err error) error {
	if adapter.ReasonOf(err) == adapter.ReasonUnreachable {
		return fmt.Errorf("%w (use --address to try another address)", err)
	}
	return err
}
