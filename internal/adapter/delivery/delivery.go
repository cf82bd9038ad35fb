// Package delivery sends events as Knative's variables say. It stands where knative.dev/eventing's
// adapter package would, and is all that would change if that were used.
package delivery

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	cloudevents "github.com/cloudevents/sdk-go/v2"
	"github.com/cloudevents/sdk-go/v2/binding"
	"github.com/cloudevents/sdk-go/v2/event"
	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"
	"golang.org/x/net/http/httpguts"
	"k8s.io/client-go/transport"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// The variables that say where and how to send.
const (
	EnvSink      = "K_SINK"
	EnvOverrides = "K_CE_OVERRIDES"
	EnvCACerts   = "K_CA_CERTS"
	EnvAudience  = "K_AUDIENCE"
	EnvTimeout   = "K_SINK_TIMEOUT"
	// EnvTrustBundle is a file of further certificates to trust.
	EnvTrustBundle = "TRUST_BUNDLE_FILE"
	// EnvTokenFile is a file with a ServiceAccount token for the audience.
	EnvTokenFile = "OIDC_TOKEN_FILE"
)

// defaultTokenFile is where a SinkBinding or a ContainerSource mounts the token.
const defaultTokenFile = "/oidc/token"

// defaultTimeout is short, since a Broker answers only when its slowest subscriber has.
const defaultTimeout = 3 * time.Second

// Sender posts events to one sink.
type Sender struct {
	protocol   *cehttp.Protocol
	timeout    time.Duration
	extensions map[string]string
}

// FromEnv makes the sender that the variables describe.
func FromEnv() (*Sender, error) {
	sink := strings.TrimSpace(os.Getenv(EnvSink))
	if sink != "" && !strings.Contains(sink, "://") {
		sink = "http://" + sink
	}
	target, err := url.Parse(sink)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, fmt.Errorf("%s must be the http or https URL to send events to", EnvSink)
	}
	sender := &Sender{timeout: defaultTimeout}
	if text := strings.TrimSpace(os.Getenv(EnvTimeout)); text != "" {
		seconds, err := strconv.Atoi(text)
		if err != nil {
			return nil, fmt.Errorf("%s must be a number of seconds, not %q", EnvTimeout, text)
		}
		if seconds > 0 {
			sender.timeout = time.Duration(seconds) * time.Second
		}
	}
	if text := os.Getenv(EnvOverrides); text != "" {
		var overrides duckv1.CloudEventOverrides
		if err := json.Unmarshal([]byte(text), &overrides); err != nil {
			return nil, fmt.Errorf("%s: %w", EnvOverrides, err)
		}
		if err := CheckOverrides(overrides); err != nil {
			return nil, fmt.Errorf("%s: %w", EnvOverrides, err)
		}
		sender.extensions = overrides.Extensions
	}
	roundTripper, err := newRoundTripper()
	if err != nil {
		return nil, err
	}
	sender.protocol, err = cehttp.New(cehttp.WithTarget(target.String()), cehttp.WithClient(http.Client{
		Transport: roundTripper,
		// A redirected POST turns into a GET, whose 200 would pass for a delivery.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}))
	return sender, err
}

func newRoundTripper() (http.RoundTripper, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("reading the system's certificates: %w", err)
	}
	if certificates := os.Getenv(EnvCACerts); certificates != "" && !roots.AppendCertsFromPEM([]byte(certificates)) {
		return nil, fmt.Errorf("%s holds no PEM certificate", EnvCACerts)
	}
	if file := os.Getenv(EnvTrustBundle); file != "" {
		bundle, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", EnvTrustBundle, err)
		}
		roots.AppendCertsFromPEM(bundle) // A broken bundle is the cluster's, and must not stop a source that doesn't need it.
	}
	base := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     &tls.Config{RootCAs: roots},
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 64,
		IdleConnTimeout:     30 * time.Second,
	}
	if os.Getenv(EnvAudience) == "" {
		return base, nil
	}
	withToken, err := transport.NewBearerAuthWithRefreshRoundTripper("", cmp.Or(os.Getenv(EnvTokenFile), defaultTokenFile), base)
	if err != nil {
		return nil, fmt.Errorf("%s is set, so a token is needed: %w", EnvAudience, err)
	}
	return withToken, nil
}

// Send posts one event, once. Its error reads the same for as long as the cause lasts.
func (s *Sender) Send(ctx context.Context, e event.Event) error {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	for name, value := range s.extensions {
		e.SetExtension(name, value)
	}
	trace := http.Header{}
	otel.GetTextMapPropagator().Inject(ctx, propagation.HeaderCarrier(trace))
	result := s.protocol.Send(cehttp.WithCustomHeader(ctx, trace), binding.ToMessage(&e))

	answer, answered := errors.AsType[*cehttp.Result](result)
	request, isRequest := errors.AsType[*url.Error](result)
	socket, isSocket := errors.AsType[*net.OpError](result)
	switch {
	case cloudevents.IsACK(result):
		return nil
	case answered:
		return fmt.Errorf("the sink answers %d %s", answer.StatusCode, http.StatusText(answer.StatusCode))
	case ctx.Err() != nil:
		return fmt.Errorf("the sink doesn't answer within %s", s.timeout)
	case isSocket:
		result = socket.Err
	case isRequest:
		result = request.Err // The rest is the URL, whose query may be a secret.
	}
	return fmt.Errorf("the sink can't be reached: %w", result)
}

// CheckOverrides refuses extensions that can't be sent, or would replace what the source sets.
func CheckOverrides(overrides duckv1.CloudEventOverrides) error {
	for _, name := range slices.Sorted(maps.Keys(overrides.Extensions)) {
		switch {
		case slices.Contains(reserved, strings.ToLower(name)):
			return fmt.Errorf("the attribute %q is the source's own", name)
		case !event.IsExtensionNameValid(name):
			return fmt.Errorf("the name %.64q must be letters and digits only", name)
		case !httpguts.ValidHeaderFieldValue(overrides.Extensions[name]) || len(overrides.Extensions[name]) > 1024:
			return fmt.Errorf("the value of %q must be one line of 1,024 bytes at most", name)
		}
	}
	return nil
}

var reserved = []string{
	"id", "source", "specversion", "type", "subject", "time", "data", "datacontenttype", "dataschema",
	events.ExtensionSequence, events.ExtensionSignature, events.ExtensionPartitionKey, events.ExtensionDatacenter, events.ExtensionHealth,
}
