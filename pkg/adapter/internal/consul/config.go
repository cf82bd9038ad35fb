// Package consul reads from Consul's HTTP API, and gives what it reads in the shapes of the event contract.
package consul

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/hashicorp/consul/api"

	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Config says how to reach one datacenter.
type Config struct {
	Address *url.URL
	// Origin has no datacenter where the agent's own is meant.
	Origin         events.Origin
	MaxConnections int
	// Transport replaces the network, for tests with a fake clock.
	Transport http.RoundTripper

	token, caCert, clientCert, clientKey Credential
	tls                                  api.TLSConfig
}

// Credential is a secret value, or a file that holds one and may change.
type Credential struct {
	Value []byte
	File  string
	// Origin tells the user where it comes from.
	Origin string
}

// Secrets finds an entry of a Kubernetes Secret.
type Secrets func(name, key string) Credential

// NewConfig reads a spec. What the spec leaves out comes from Consul's usual variables, such as CONSUL_HTTP_ADDR.
func NewConfig(spec sources.Consul, secrets Secrets) (Config, error) {
	env := api.DefaultNonPooledConfig()
	file := func(path, variable string) Credential {
		return Credential{File: path, Origin: "the file in " + variable}
	}
	c := Config{
		Origin: events.Origin{
			Datacenter: fold(spec.Datacenter),
			Namespace:  fold(cmp.Or(spec.Namespace, env.Namespace)),
			Partition:  fold(cmp.Or(spec.Partition, env.Partition)),
		},
		MaxConnections: int(spec.MaxConnections),
		token:          file(env.TokenFile, api.HTTPTokenFileEnvName),
		caCert:         file(env.TLSConfig.CAFile, api.HTTPCAFile),
		clientCert:     file(env.TLSConfig.CertFile, api.HTTPClientCert),
		clientKey:      file(env.TLSConfig.KeyFile, api.HTTPClientKey),
		tls:            api.TLSConfig{Address: env.TLSConfig.Address, CAPath: env.TLSConfig.CAPath, InsecureSkipVerify: env.TLSConfig.InsecureSkipVerify},
	}
	if env.Token != "" && env.TokenFile == "" {
		c.token = Credential{Value: []byte(env.Token), Origin: api.HTTPTokenEnvName}
	}
	if spec.Token != nil {
		c.token = secrets(string(spec.Token.Name), spec.Token.Key)
	}
	scheme := env.Scheme
	if spec.TLS != nil {
		scheme = "https"
		c.tls.Address = cmp.Or(strings.TrimSpace(spec.TLS.ServerName), c.tls.Address)
		if ca := spec.TLS.CACert; ca != nil {
			c.caCert = secrets(string(ca.Name), ca.Key)
		}
		if name := string(spec.TLS.ClientCertSecret); name != "" {
			c.clientCert, c.clientKey = secrets(name, "tls.crt"), secrets(name, "tls.key")
		}
	}
	var err error
	c.Address, err = parseAddress(cmp.Or(spec.Address, env.Address), scheme)
	return c, err
}

func parseAddress(text, defaultScheme string) (*url.URL, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = defaultScheme + "://" + text
	}
	address, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || address.Hostname() == "" || address.User != nil || address.RawQuery != "" || address.Scheme != "http" && address.Scheme != "https" {
		// The address isn't repeated, in case there is a password in it.
		return nil, errors.New("the address of Consul must be [http:// or https://]host[:port][/path]")
	}
	return address, nil
}

func fold(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// credentials are the secrets at one moment.
type credentials struct{ token, caCert, clientCert, clientKey string }

func (c Config) readCredentials() (credentials, error) {
	token, tokenErr := c.token.read()
	caCert, caErr := c.caCert.read()
	clientCert, certErr := c.clientCert.read()
	clientKey, keyErr := c.clientKey.read()
	return credentials{token, caCert, clientCert, clientKey}, cmp.Or(tokenErr, caErr, certErr, keyErr)
}

func (c Credential) read() (string, error) {
	value := c.Value
	if c.File == "" && value == nil {
		return "", nil
	}
	if c.File != "" {
		var err error
		if value, err = os.ReadFile(c.File); os.IsNotExist(err) {
			return "", errorf(ReasonSecretMissing, "%s is missing", c.Origin)
		} else if err != nil {
			return "", errorf(ReasonSecretMissing, "%s can't be read: %v", c.Origin, err)
		}
	}
	// To go on with no token would be to see an empty catalog.
	if value = bytes.TrimSpace(value); len(value) == 0 {
		return "", errorf(ReasonSecretMissing, "%s is empty", c.Origin)
	}
	return string(value), nil
}

func (c Config) tlsConfig(secret credentials) (*tls.Config, error) {
	settings := c.tls
	settings.CAPem, settings.CertPEM, settings.KeyPEM = []byte(secret.caCert), []byte(secret.clientCert), []byte(secret.clientKey)
	config, err := api.SetupTLSConfig(&settings)
	if err != nil {
		return nil, &Error{ReasonBadCertificate, fmt.Sprintf("the CA or the client certificate is no valid PEM: %v", err)}
	}
	return config, nil
}
