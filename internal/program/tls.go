package program

import (
	"context"
	"crypto/tls"
	"log"
	"net"
	"net/http"
	"strings"

	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/logonce"
	"github.com/eventingconsul/eventing-consul/internal/telemetry"
)

var handshakesMetric = telemetry.NewCounter("connections.failed_handshakes", "Connections whose TLS handshake failed.")

// ServeTLS is Serve for HTTPS. It asks for the certificate at each handshake, so a new one needs no restart.
// It speaks HTTP/1.1 alone, where the limit on connections also bounds the requests.
func ServeTLS(ctx context.Context, port int, handler http.Handler, certificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)) error {
	handshakesMetric.Add(ctx, 0)
	return listenAndServe(ctx, port, handler, func(listener net.Listener) net.Listener {
		return tls.NewListener(listener, &tls.Config{GetCertificate: certificate, MinVersion: tls.VersionTLS12})
	})
}

// serverLog takes what an HTTP server logs. Anyone can fail a handshake, so those are counted, and logged only after a calm.
type serverLog struct {
	ctx    context.Context
	logged logonce.Recurring[string]
}

func newServerLog(ctx context.Context) *log.Logger { return log.New(&serverLog{ctx: ctx}, "", 0) }

func (l *serverLog) Write(line []byte) (int, error) {
	text := strings.TrimSpace(string(line))
	cause, isHandshake := strings.CutPrefix(text, "http: TLS handshake error ")
	if !isHandshake {
		logging.FromContext(l.ctx).Info(text)
		return len(line), nil
	}
	handshakesMetric.Add(l.ctx, 1)
	if l.logged.Begin("handshake") {
		logging.FromContext(l.ctx).Warnw("A TLS handshake failed", "cause", cause)
	}
	return len(line), nil
}
