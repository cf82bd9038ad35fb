package consul

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"os"

	"github.com/hashicorp/consul/api"
)

// Credential is a secret value, or a file that holds one and may change.
type Credential struct {
	Value []byte
	File  string
	// Origin tells the user where it comes from.
	Origin string
}

// Secrets finds an entry of a Kubernetes Secret.
type Secrets func(name, key string) Credential

// certificates are the PEM texts of one moment.
type certificates struct{ ca, clientCert, clientKey string }

func (c Config) readCredentials() (token string, _ certificates, _ error) {
	token, tokenErr := c.token.read()
	ca, caErr := c.caCert.read()
	clientCert, certErr := c.clientCert.read()
	clientKey, keyErr := c.clientKey.read()
	return token, certificates{ca, clientCert, clientKey}, cmp.Or(tokenErr, caErr, certErr, keyErr)
}

func (c Credential) read() (string, error) {
	value := c.Value
	if c.File == "" && value == nil {
		return "", nil
	}
	if c.File != "" {
		var err error
		if value, err = os.ReadFile(c.File); os.IsNotExist(err) {
			return "", Errorf(ReasonSecretMissing, "%s is missing", c.Origin)
		} else if err != nil {
			return "", Errorf(ReasonSecretMissing, "%s can't be read: %v", c.Origin, err)
		}
	}
	// To go on with no token would be to see an empty catalog.
	if value = bytes.TrimSpace(value); len(value) == 0 {
		return "", Errorf(ReasonSecretMissing, "%s is empty", c.Origin)
	}
	return string(value), nil
}

func (c Config) tlsConfig(certs certificates) (*tls.Config, error) {
	settings := c.tls
	settings.CAPem, settings.CertPEM, settings.KeyPEM = []byte(certs.ca), []byte(certs.clientCert), []byte(certs.clientKey)
	config, err := api.SetupTLSConfig(&settings)
	if err != nil {
		return nil, Errorf(ReasonBadCertificate, "the CA or the client certificate isn't valid PEM: %v", err)
	}
	return config, nil
}

// refreshCredentials takes up a rotated token or certificate. Open queries run to their end under the old one.
func (c *Client) refreshCredentials() {
	token, certs, err := c.config.readCredentials()
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil && c.pool != nil && certs != c.certs {
		var renewed *pool
		if renewed, err = newPool(c.config, c.pool.address, certs, c.pool.multiplexed); err == nil {
			c.usePool(renewed)
		}
	}
	if c.credentialsErr = err; err != nil {
		return
	}
	if c.certs = certs; c.config.login == nil {
		c.token = token
	}
}
