// Package certificate issues and renews a sink's certificate, under a CA that is that sink's alone.
package certificate

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"
)

// The entries of a Secret that hold the certificates. The CAs' are lists in the same order, the oldest first.
const (
	CACerts    = "ca.crt"
	caKeys     = "ca.key"
	serverCert = "tls.crt"
	serverKey  = "tls.key"
)

const (
	day = 24 * time.Hour

	serverLife, serverRenewedBefore = 90 * day, 30 * day
	// A new CA is stated beside the old one for nine months before it signs, so senders have it in time.
	caLife, caRenewedBefore = 3650 * day, 365 * day
	// backdated allows for senders whose clocks are behind.
	backdated = time.Hour
)

// pair is a certificate and its key, parsed and as PEM.
type pair struct {
	tls.Certificate
	certPEM, keyPEM []byte
}

// Renew brings a Secret's entries up to date for the hosts: it replaces what is missing, damaged or due.
func Renew(now time.Time, entries map[string][]byte, hosts []string) error {
	authorities := slices.DeleteFunc(parsePairs(entries[CACerts], entries[caKeys]), func(ca pair) bool {
		return !ca.Leaf.IsCA || !lasts(ca, now, 0) || !slices.Equal(ca.Leaf.PermittedDNSDomains, hosts)
	})
	if !slices.ContainsFunc(authorities, func(ca pair) bool { return lasts(ca, now, caRenewedBefore) }) {
		ca, err := issue(caTemplate(now, hosts), nil)
		if err != nil {
			return fmt.Errorf("making a CA: %w", err)
		}
		authorities = append(authorities, ca)
	}
	entries[CACerts] = nil
	entries[caKeys] = nil
	for _, ca := range authorities {
		entries[CACerts] = append(entries[CACerts], ca.certPEM...)
		entries[caKeys] = append(entries[caKeys], ca.keyPEM...)
	}

	if current, err := Load(entries); err == nil && current.serves(now, hosts) && current.serves(now.Add(serverRenewedBefore), hosts) {
		return nil
	}
	signer := authorities[slices.IndexFunc(authorities, func(ca pair) bool { return lasts(ca, now, serverLife) })]
	server, err := issue(serverTemplate(now, hosts), &signer)
	if err != nil {
		return fmt.Errorf("issuing a certificate: %w", err)
	}
	entries[serverCert] = server.certPEM
	entries[serverKey] = server.keyPEM
	return nil
}

func lasts(p pair, now time.Time, span time.Duration) bool {
	return now.Add(span).Before(p.Leaf.NotAfter)
}

// caTemplate limits the CA to the hosts, so that trusting it means trusting this sink and nothing else.
func caTemplate(now time.Time, hosts []string) *x509.Certificate {
	return &x509.Certificate{
		Subject:   pkix.Name{CommonName: "eventing-consul sink CA " + now.UTC().Format(time.DateOnly)},
		NotBefore: now.Add(-backdated), NotAfter: now.Add(caLife),
		KeyUsage: x509.KeyUsageCertSign, IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true,
		PermittedDNSDomains: hosts,
		ExcludedIPRanges:    []*net.IPNet{{IP: net.IPv4zero.To4(), Mask: net.CIDRMask(0, 32)}, {IP: net.IPv6zero, Mask: net.CIDRMask(0, 128)}},
	}
}

func serverTemplate(now time.Time, hosts []string) *x509.Certificate {
	return &x509.Certificate{
		Subject:   pkix.Name{CommonName: "eventing-consul sink"},
		NotBefore: now.Add(-backdated), NotAfter: now.Add(serverLife),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames: hosts,
	}
}

// issue makes a key and its certificate, which with no signer signs itself.
func issue(template *x509.Certificate, signer *pair) (pair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return pair{}, err
	}
	if signer == nil {
		signer = &pair{Certificate: tls.Certificate{Leaf: template, PrivateKey: key}}
	}
	certDER, certErr := x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(certErr, keyErr); err != nil {
		return pair{}, err
	}
	return newPair(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}, &pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})
}

func newPair(cert, key *pem.Block) (p pair, err error) {
	p.certPEM = pem.EncodeToMemory(cert)
	p.keyPEM = pem.EncodeToMemory(key)
	p.Certificate, err = tls.X509KeyPair(p.certPEM, p.keyPEM)
	return p, err
}

// parsePairs leaves out what is damaged, which Renew then replaces.
func parsePairs(certs, keys []byte) (pairs []pair) {
	for {
		var cert, key *pem.Block
		cert, certs = pem.Decode(certs)
		key, keys = pem.Decode(keys)
		if cert == nil || key == nil {
			return pairs
		}
		if p, err := newPair(cert, key); err == nil {
			pairs = append(pairs, p)
		}
	}
}
