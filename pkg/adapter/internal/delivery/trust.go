package delivery

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// rereadTrustAfter is short beside the minute that the kubelet takes to update a volume.
const rereadTrustAfter = 10 * time.Second

// trustingTransport also trusts the bundles in a folder. Knative changes those without restarting the pod.
type trustingTransport struct {
	folder string
	roots  *x509.CertPool

	mu      sync.Mutex
	current *http.Transport
	bundles []byte
	readAt  time.Time
	readErr error
}

// RoundTrip implements http.RoundTripper. A bundle that can't be read fails only the requests that may have needed it.
func (t *trustingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	current, readErr := t.transport(time.Now())
	response, err := current.RoundTrip(request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted && readErr != nil {
		err = fmt.Errorf("%w; a trust bundle can't be read: %w", err, readErr)
	}
	return response, err
}

func (t *trustingTransport) transport(now time.Time) (*http.Transport, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now.Sub(t.readAt) < rereadTrustAfter {
		return t.current, t.readErr
	}
	bundles, err := readBundles(t.folder)
	if t.current == nil || !bytes.Equal(bundles, t.bundles) {
		if t.current != nil {
			t.current.CloseIdleConnections()
		}
		roots := t.roots.Clone()
		roots.AppendCertsFromPEM(bundles) // A ConfigMap may have other entries too.
		t.current = newTransport(roots)
	}
	t.bundles = bundles
	t.readAt = now
	t.readErr = err
	return t.current, err
}

// readBundles joins the files of a folder, as far as they can be read. A missing folder has none.
func readBundles(folder string) (bundles []byte, err error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "..") { // the kubelet's own files
			continue
		}
		bundle, readErr := os.ReadFile(filepath.Join(folder, entry.Name()))
		if readErr != nil && err == nil {
			err = readErr
		}
		bundles = append(append(bundles, bundle...), '\n')
	}
	return bundles, err
}
