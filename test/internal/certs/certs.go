// Package certs makes throwaway certificates. It panics on failure, which only a bug can cause.
package certs

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// Pair is a certificate and its key, in PEM.
type Pair struct{ Cert, Key []byte }

// TLS returns the pair in the form that crypto/tls takes.
func (p Pair) TLS() tls.Certificate { return must(tls.X509KeyPair(p.Cert, p.Key)) }

// CA is a certificate authority.
type CA struct{ Pair }

// NewCA returns a new self-signed authority.
func NewCA() *CA {
	template, key := newTemplate("local stack CA"), newKey()
	template.IsCA, template.BasicConstraintsValid = true, true
	template.KeyUsage |= x509.KeyUsageCertSign
	return &CA{encode(must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)), key)}
}

// Issue returns a server and client certificate for the given DNS names and IP addresses.
func (ca *CA) Issue(host string, more ...string) Pair {
	key := newKey()
	return encode(ca.sign(key.Public(), host, more), key)
}

// IssueRSA is like Issue, with a key that makes each handshake cost the server more.
func (ca *CA) IssueRSA(host string, more ...string) Pair {
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	return newPair(ca.sign(key.Public(), host, more), &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
}

func (ca *CA) sign(key crypto.PublicKey, host string, more []string) []byte {
	template := newTemplate(host)
	template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}
	for _, name := range append([]string{host}, more...) {
		if ip := net.ParseIP(name); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	signer := ca.TLS()
	return must(x509.CreateCertificate(rand.Reader, template, signer.Leaf, key, signer.PrivateKey))
}

func newTemplate(name string) *x509.Certificate {
	return &x509.Certificate{
		Subject:   pkix.Name{CommonName: name},
		NotBefore: time.Now().Add(-time.Hour),
		NotAfter:  time.Now().AddDate(1, 0, 0),
		KeyUsage:  x509.KeyUsageDigitalSignature,
	}
}

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func encode(cert []byte, key *ecdsa.PrivateKey) Pair {
	return newPair(cert, &pem.Block{Type: "EC PRIVATE KEY", Bytes: must(x509.MarshalECPrivateKey(key))})
}

func newPair(cert []byte, key *pem.Block) Pair {
	return Pair{Cert: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), Key: pem.EncodeToMemory(key)}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
