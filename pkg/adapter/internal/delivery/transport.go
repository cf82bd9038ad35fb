package delivery

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"time"

	"k8s.io/client-go/transport"

	"github.com/eventingconsul/eventing-consul/internal/program"
)

// dialTimeout bounds a connection's set-up, which goes on when the request that began it has timed out.
const dialTimeout = 30 * time.Second

// mounts is where a SinkBinding or a ContainerSource puts its files. No variable tells of them, and either may be missing.
type mounts struct{ tokenFile, trustFolder string }

var knativeMounts = mounts{tokenFile: "/oidc/token", trustFolder: "/knative-custom-certs"}

func newRoundTripper(mounted mounts) (http.RoundTripper, error) {
	roots, err := rootsFromEnv()
	if err != nil {
		return nil, err
	}
	return withToken(&trustingTransport{folder: mounted.trustFolder, roots: roots}, mounted.tokenFile)
}

func rootsFromEnv() (*x509.CertPool, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("reading the system's certificates: %w", err)
	}
	certificates := os.Getenv(program.EnvCACerts)
	foundAny := roots.AppendCertsFromPEM([]byte(certificates))
	if certificates != "" && !foundAny {
		return nil, fmt.Errorf("%s holds no PEM certificate", program.EnvCACerts)
	}
	if file := os.Getenv(program.EnvTrustBundle); file != "" {
		bundle, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", program.EnvTrustBundle, err)
		}
		roots.AppendCertsFromPEM(bundle) // A broken bundle is the cluster's, and must not stop a source that doesn't need it.
	}
	return roots, nil
}

func newTransport(roots *x509.CertPool) *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     &tls.Config{RootCAs: roots},
		DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSHandshakeTimeout: dialTimeout,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 64,
		IdleConnTimeout:     30 * time.Second,
	}
}

// withToken sends the token, where there is one. It is read again every minute, and as soon as the sink has refused it.
func withToken(base http.RoundTripper, mountedFile string) (http.RoundTripper, error) {
	file := cmp.Or(os.Getenv(program.EnvTokenFile), mountedFile)
	tokens := transport.NewCachedFileTokenSource(file)
	_, err := tokens.Token()
	if err == nil {
		return transport.ResettableTokenSourceWrapTransport(tokens)(base), nil
	}
	if os.Getenv(program.EnvAudience) != "" {
		return nil, fmt.Errorf("%s is set, so a token is needed: %w", program.EnvAudience, err)
	}
	if _, statErr := os.Stat(file); !errors.Is(statErr, fs.ErrNotExist) {
		return nil, fmt.Errorf("reading the OIDC token to send events with: %w", err)
	}
	return base, nil
}
