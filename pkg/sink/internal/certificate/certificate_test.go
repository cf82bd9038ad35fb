package certificate

import (
	"bytes"
	"crypto/x509"
	"errors"
	"maps"
	"net"
	"testing"
	"time"
)

var (
	hosts = []string{"istiosink-istio.mesh.svc.cluster.local", "istiosink-istio.mesh.svc"}
	began = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
)

func renewed(t *testing.T, now time.Time, before map[string][]byte, hosts []string) map[string][]byte {
	t.Helper()
	after := map[string][]byte{}
	maps.Copy(after, before)
	if err := Renew(now, after, hosts); err != nil {
		t.Fatal(err)
	}
	return after
}

// verify judges a sink's certificate as a sender would that has these CAs.
func verify(entries map[string][]byte, caCerts []byte, host string, at time.Time) error {
	identity, err := Load(entries)
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(caCerts)
	_, err = identity.Server.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host, CurrentTime: at})
	return err
}

func TestRenewalsLeaveNoGap(t *testing.T) {
	const step, lag = 5 * day, 180 * day
	entries := renewed(t, began, nil, hosts)
	stated := [][]byte{entries[CACerts]}
	certificates, caChanges := 0, 0
	for now := began.Add(step); now.Before(began.Add(12 * 365 * day)); now = now.Add(step) {
		next := renewed(t, now, entries, hosts)
		if !bytes.Equal(next[serverCert], entries[serverCert]) {
			certificates++
		}
		if !bytes.Equal(next[CACerts], entries[CACerts]) {
			caChanges++
		}
		entries, stated = next, append(stated, next[CACerts])
		halfAYearOld := stated[max(0, len(stated)-int(lag/step))]
		for _, at := range []time.Time{now.Add(-time.Minute), now.Add(29 * day)} {
			if err := verify(entries, halfAYearOld, hosts[0], at); err != nil {
				t.Fatalf("renewed on %s, and judged on %s: %v", now, at, err)
			}
		}
	}
	if certificates < 60 || certificates > 75 || caChanges != 2 {
		t.Errorf("12 years took %d certificates and %d changes of the CAs, want one in two months, and a CA added and one dropped", certificates, caChanges)
	}
}

func TestDamageIsRepaired(t *testing.T) {
	good, other := renewed(t, began, nil, hosts), renewed(t, began, nil, hosts)
	for entry, keepsCA := range map[string]bool{serverCert: true, serverKey: true, CACerts: false, caKeys: false} {
		for _, damage := range [][]byte{nil, []byte("junk"), other[entry]} {
			damaged := maps.Clone(good)
			damaged[entry] = damage
			repaired := renewed(t, began, damaged, hosts)
			if err := verify(repaired, repaired[CACerts], hosts[1], began); err != nil || bytes.Equal(repaired[CACerts], good[CACerts]) != keepsCA {
				t.Errorf("%s of %d bytes: want the CA kept to be %t, and no error: %v", entry, len(damage), keepsCA, err)
			}
		}
	}
	moved := renewed(t, began, good, []string{"istiosink-istio.mesh.svc.example"})
	if err := verify(moved, moved[CACerts], "istiosink-istio.mesh.svc.example", began); err != nil {
		t.Errorf("under a new cluster domain: %v", err)
	}
}

func TestCAVouchesForItsSinkAlone(t *testing.T) {
	entries := renewed(t, began, nil, hosts)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(entries[CACerts])
	for _, other := range []string{"broker-ingress.knative-eventing.svc.cluster.local", "192.0.2.1", "2001:db8::1"} {
		template := serverTemplate(began, []string{other})
		if ip := net.ParseIP(other); ip != nil {
			template.DNSNames, template.IPAddresses = nil, []net.IP{ip}
		}
		issued, err := issue(template, &parsePairs(entries[CACerts], entries[caKeys])[0])
		if err != nil {
			t.Fatal(err)
		}
		_, err = issued.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: other, CurrentTime: began})
		if invalid, _ := errors.AsType[x509.CertificateInvalidError](err); invalid.Reason != x509.CANotAuthorizedForThisName {
			t.Errorf("for %s, got %v, want that the CA may not vouch for it", other, err)
		}
	}
}
