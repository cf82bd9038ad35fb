package delivery

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/internal/wire"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// project fills a folder as the kubelet does: each file is a link into a hidden folder, which is swapped as a whole.
func project(t *testing.T, folder string, files map[string]string) {
	t.Helper()
	content, err := os.MkdirTemp(folder, "..")
	must(t, err)
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(content, name), []byte(text), 0o600))
		if err := os.Symlink(filepath.Join("..data", name), filepath.Join(folder, name)); !errors.Is(err, os.ErrExist) {
			must(t, err)
		}
	}
	must(t, os.Symlink(content, filepath.Join(folder, "..next")))
	must(t, os.Rename(filepath.Join(folder, "..next"), filepath.Join(folder, "..data")))
}

// startHTTPS serves with a certificate of its own, which it returns as PEM.
func startHTTPS(t *testing.T, handler http.HandlerFunc) (url, certificate string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{signed}, PrivateKey: private}}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}))
}

func sendOne(t *testing.T, sender *Sender) error {
	return sender.Send(t.Context(), wire.Envelope{Type: events.TypeKeyPut, Source: "/test"}.Wrap(nil, []byte("{}"))[0])
}

func TestWhatKnativeMountsIsUsedWithNoVariable(t *testing.T) {
	var valid atomic.Value
	url, certificate := startHTTPS(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != valid.Load() {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	t.Setenv(program.EnvSink, url)
	oidc, trust := t.TempDir(), t.TempDir()
	project(t, oidc, map[string]string{"token": "first"})
	project(t, trust, map[string]string{"a.txt": "no certificate", "b.pem": certificate})
	sender, err := fromEnv(mounts{tokenFile: filepath.Join(oidc, "token"), trustFolder: trust})
	must(t, err)
	valid.Store("Bearer first")
	must(t, sendOne(t, sender))

	project(t, oidc, map[string]string{"token": "second"})
	valid.Store("Bearer second")
	if first, retry := sendOne(t, sender), sendOne(t, sender); retry != nil {
		t.Errorf("after a rotation, a send gave %v and its retry %v", first, retry)
	}
}

func TestATokenIsOptionalUnlessThereIsAnAudienceOrAFile(t *testing.T) {
	folder := t.TempDir()
	project(t, folder, map[string]string{"empty": ""})
	for _, c := range []struct{ audience, file, want string }{
		{"", "missing", ""},
		{"broker", "missing", "K_AUDIENCE is set, so a token is needed"},
		{"", "empty", "reading the OIDC token"},
	} {
		t.Setenv(program.EnvAudience, c.audience)
		got, err := withToken(http.DefaultTransport, filepath.Join(folder, c.file))
		if c.want == "" && got != http.DefaultTransport || c.want != "" && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%+v: got a %T and %v", c, got, err)
		}
	}
}

func TestTrustFollowsTheMountedBundles(t *testing.T) {
	accept := func(http.ResponseWriter, *http.Request) {}
	oldURL, oldCertificate := startHTTPS(t, accept)
	newURL, newCertificate := startHTTPS(t, accept)
	trusting := &trustingTransport{folder: t.TempDir(), roots: x509.NewCertPool()}
	reach := func(url string) error {
		trusting.readAt = trusting.readAt.Add(-rereadTrustAfter)
		response, err := (&http.Client{Transport: trusting}).Get(url)
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	project(t, trusting.folder, map[string]string{"ca.pem": oldCertificate})
	if oldErr, newErr := reach(oldURL), reach(newURL); oldErr != nil || newErr == nil {
		t.Errorf("before the rotation, the old sink gives %v and the new one %v", oldErr, newErr)
	}
	project(t, trusting.folder, map[string]string{"ca.pem": newCertificate})
	if oldErr, newErr := reach(oldURL), reach(newURL); oldErr == nil || newErr != nil {
		t.Errorf("after the rotation, the old sink gives %v and the new one %v", oldErr, newErr)
	}
	must(t, os.Mkdir(filepath.Join(trusting.folder, "broken"), 0o700))
	if oldErr, newErr := reach(oldURL), reach(newURL); oldErr == nil || !strings.Contains(oldErr.Error(), "broken") || newErr != nil {
		t.Errorf("beside an unreadable bundle, the old sink gives %v and the new one %v", oldErr, newErr)
	}
}
