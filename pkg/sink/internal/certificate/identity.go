package certificate

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"
)

// ErrNone means that no certificate has been issued, as is usual while transport encryption is off.
var ErrNone = errors.New("the sink has no certificate")

// Identity is what all pods of a sink present, and know each other by.
type Identity struct {
	Server tls.Certificate
	roots  *x509.CertPool
}

// Load reads the entries that Renew wrote.
func Load(entries map[string][]byte) (*Identity, error) {
	if len(entries[serverCert]) == 0 {
		return nil, ErrNone
	}
	server, err := tls.X509KeyPair(entries[serverCert], entries[serverKey])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", serverCert, err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(entries[CACerts]) || len(server.Leaf.DNSNames) == 0 {
		return nil, fmt.Errorf("%s holds no certificate, or %s names no host", CACerts, serverCert)
	}
	return &Identity{Server: server, roots: roots}, nil
}

// PeerConfig is for calling another pod of the same sink by its IP address.
func (i *Identity) PeerConfig() *tls.Config {
	return &tls.Config{RootCAs: i.roots, ServerName: i.Server.Leaf.DNSNames[0], MinVersion: tls.VersionTLS13}
}

// MutualConfig is for either end of a connection on which each pod proves that it is one of the same sink.
func (i *Identity) MutualConfig() *tls.Config {
	config := i.PeerConfig()
	config.Certificates = []tls.Certificate{i.Server}
	config.ClientAuth = tls.RequireAnyClientCert
	// The pods have one certificate, which is a server's. The usual check of a client would refuse it for that.
	config.VerifyConnection = func(state tls.ConnectionState) error {
		_, err := state.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: i.roots})
		return err
	}
	return config
}

func (i *Identity) serves(at time.Time, hosts []string) bool {
	_, err := i.Server.Leaf.Verify(x509.VerifyOptions{Roots: i.roots, CurrentTime: at})
	return err == nil && slices.Equal(i.Server.Leaf.DNSNames, hosts)
}
