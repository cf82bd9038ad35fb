package stack_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/certs"
)

func TestProxyReachesOnlyServices(t *testing.T) {
	t.Parallel()
	ctx, namespace := begin(t)
	hello := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") })

	ca, client := certs.NewCA(), viaProxy()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca.Cert)
	client.Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: roots}
	url, err := platform.Proxy.ExposeTLS(ctx, namespace, "secure", hello, ca)
	must(t, err)
	waitBody(ctx, t, client, url, "hello")

	outside := httptest.NewServer(hello)
	defer outside.Close()
	waitBody(ctx, t, client, outside.URL, "not the name of a Service")
}
