//go:build cluster

package cluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

// address is an addressable's status.address.
type address struct {
	URL      string `json:"url"`
	CACerts  string `json:"CACerts"`
	Audience string `json:"audience"`
}

func (a address) isSecure() bool { return strings.HasPrefix(a.URL, "https://") && a.Audience != "" }
func (a address) isPlain() bool {
	return strings.HasPrefix(a.URL, "http://") && a.Audience == "" && a.CACerts == ""
}

// waitAddress waits until an object's address is as wanted, and returns it.
func (b *bridge) waitAddress(ref kube.Ref, wanted func(address) bool) (found address) {
	b.t.Helper()
	type addressable struct {
		Status struct {
			Address address `json:"address"`
		} `json:"status"`
	}
	eventually(b.t, func(ctx context.Context) error {
		object, err := cluster.Get(ctx, ref)
		if err != nil {
			return err
		}
		typed, err := kube.Into[addressable](object)
		if err != nil {
			return err
		}
		if found = typed.Status.Address; !wanted(found) {
			return fmt.Errorf("%s has the address %+v", ref, found)
		}
		return nil
	})
	return found
}

// request is an event of the bridge's source that has no signature, so the sink never obeys it.
type request struct {
	// to gives the URL and the CA. The connection goes to the pod's port.
	to    address
	pod   string
	port  int
	token string
}

// waitAnswer sends a request until the answer has a status, and some text in its body.
func (b *bridge) waitAnswer(r request, status int, text string) {
	b.t.Helper()
	port, err := forward(step(b.t), b.namespace, "pod/"+r.pod, r.port)
	defer port.close()
	must(b.t, err)
	target, err := url.Parse(r.to.URL)
	must(b.t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(r.to.CACerts))
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: target.Hostname()}}}
	defer client.CloseIdleConnections()
	target.Host = port.address

	eventually(b.t, func(ctx context.Context) error {
		post, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), strings.NewReader("{}"))
		if err != nil {
			return err
		}
		post.Header = http.Header{
			"Content-Type": {"application/json"}, "Ce-Specversion": {"1.0"}, "Ce-Id": {"1"},
			"Ce-Type": {events.TypeCatalogListed}, "Ce-Source": {events.Source(b.namespace, b.source.Name)},
		}
		if r.token != "" {
			post.Header.Set("Authorization", "Bearer "+r.token)
		}
		answer, err := client.Do(post)
		if err != nil {
			return err
		}
		defer answer.Body.Close()
		body, err := io.ReadAll(answer.Body)
		if err == nil && (answer.StatusCode != status || !strings.Contains(string(body), text)) {
			err = fmt.Errorf("%s:%d answers %d %q, want %d with %q", r.pod, r.port, answer.StatusCode, body, status, text)
		}
		return err
	})
}
