// Package consul is the client of Consul's HTTP API. It gives what it reads in the shapes of the event contract.
package consul

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/hashicorp/consul/api"

	"github.com/eventingconsul/eventing-consul/internal/telemetry"
	sources "github.com/eventingconsul/eventing-consul/pkg/apis/sources/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// Config says how to reach one datacenter.
type Config struct {
	// Addresses are in the order to try them.
	Addresses []*url.URL
	// Origin has no datacenter where the agent's own is meant.
	Origin         events.Origin
	MaxConnections int
	Redactor       Redactor
	// Errors counts the requests that fail, by reason.
	Errors telemetry.Counter
	// WarningsChanged, if set, is called when Client.Warnings may have changed. It must not block, or call the client.
	WarningsChanged func()
	// Transport replaces the network, for tests with a fake clock.
	Transport http.RoundTripper

	token, caCert, clientCert, clientKey Credential
	tls                                  api.TLSConfig
	login                                *sources.Login
	bearerToken                          Credential
	// assumedHTTPS holds the addresses that have that scheme only for the sake of the credentials.
	assumedHTTPS []*url.URL
}

// NewConfig reads a spec. What the spec leaves out comes from Consul's usual variables, such as CONSUL_HTTP_ADDR.
// The bearer token is the one to log in with, where the spec has a login.
func NewConfig(spec sources.Consul, secrets Secrets, bearerToken Credential) (Config, error) {
	env := api.DefaultNonPooledConfig()
	file := func(path, variable string) Credential {
		return Credential{File: path, Origin: "the file in " + variable}
	}
	c := Config{
		Origin: events.Origin{
			Datacenter: fold(spec.Datacenter),
			Namespace:  fold(cmp.Or(spec.Namespace, env.Namespace)),
			Partition:  fold(cmp.Or(spec.Partition, env.Partition)),
			Peer:       fold(spec.Peer),
		},
		MaxConnections: int(spec.MaxConnections),
		login:          spec.Login,
		bearerToken:    bearerToken,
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
	if spec.Login != nil {
		c.token = Credential{}
	}
	scheme := env.Scheme
	if spec.TLS != nil {
		scheme = "https"
		c.tls.Address = cmp.Or(strings.TrimSpace(spec.TLS.ServerName), c.tls.Address)
		if ca := spec.TLS.CACert; ca != nil {
			c.caCert = secrets(string(ca.Name), ca.Key)
		}
		if name := string(spec.TLS.ClientCertSecret); name != "" {
			c.clientCert = secrets(name, "tls.crt")
			c.clientKey = secrets(name, "tls.key")
		}
	}
	addresses := spec.AllAddresses()
	if len(addresses) == 0 {
		addresses = []string{env.Address}
	}
	for _, text := range addresses {
		address, err := parseAddress(text, scheme)
		if err != nil {
			return Config{}, err
		}
		if c.hasCredentials() && address.Scheme == "http" && !strings.Contains(text, "://") && !isLoopback(address.Hostname()) {
			address.Scheme = "https"
			c.assumedHTTPS = append(c.assumedHTTPS, address)
		}
		c.Addresses = append(c.Addresses, address)
	}
	return c, nil
}

func (c Config) hasCredentials() bool {
	return c.login != nil || c.token.File != "" || c.token.Value != nil
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// advise tells what to write, where an address can't be reached and may speak plain HTTP.
func (c Config) advise(address *url.URL, err error) error {
	if ReasonOf(err) != ReasonUnreachable || !slices.Contains(c.assumedHTTPS, address) {
		return err
	}
	return fmt.Errorf("%w; with credentials, an address with no scheme means HTTPS: to send them in clear, write http://%s%s", err, address.Host, address.Path)
}

func parseAddress(text, defaultScheme string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") {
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

func (c Config) readCredentials() (token string, certs certificates, err error) {
	token, err = c.token.read()
	if err == nil {
		certs.ca, err = c.caCert.read()
	}
	if err == nil {
		certs.clientCert, err = c.clientCert.read()
	}
	if err == nil {
		certs.clientKey, err = c.clientKey.read()
	}
	return token, certs, err
}

func (c Config) tlsConfig(certs certificates) (*tls.Config, error) {
	settings := c.tls
	settings.CAPem = []byte(certs.ca)
	settings.CertPEM = []byte(certs.clientCert)
	settings.KeyPEM = []byte(certs.clientKey)
	config, err := api.SetupTLSConfig(&settings)
	if err != nil {
		return nil, Errorf(ReasonBadCertificate, "the CA or the client certificate isn't valid PEM: %v", err)
	}
	return config, nil
}
