// Package delivery sends events as Knative's variables and mounts say. It stands where knative.dev/eventing's
// adapter package would, and is all that would change if that were used.
package delivery

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	cloudevents "github.com/cloudevents/sdk-go/v2"
	"github.com/cloudevents/sdk-go/v2/binding"
	"github.com/cloudevents/sdk-go/v2/event"
	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"
	duckv1 "knative.dev/pkg/apis/duck/v1"

	"github.com/eventingconsul/eventing-consul/internal/program"
)

// maxAnswerBytes is how much of an answer is read, which is only so that its connection can be used again.
const maxAnswerBytes = 64 << 10

// UnnamedDestination is for an adapter that no controller has told what its sink is.
const UnnamedDestination = "the destination"

type timeoutKey struct{}

// WithTimeout tells Send how long to wait, unless K_SINK_TIMEOUT does. It sets no deadline, since a program that
// sends the events itself has its own timeouts.
func WithTimeout(ctx context.Context, timeout time.Duration) context.Context {
	return context.WithValue(ctx, timeoutKey{}, timeout)
}

// Sender posts events to one sink.
type Sender struct {
	// Destination is what messages call the sink.
	Destination string

	protocol *cehttp.Protocol
	// timeout is zero unless the user has fixed it.
	timeout    time.Duration
	extensions map[string]string
}

// FromEnv makes the sender that the variables describe.
func FromEnv() (*Sender, error) { return fromEnv(knativeMounts) }

func fromEnv(mounted mounts) (*Sender, error) {
	sink := strings.TrimSpace(os.Getenv(program.EnvSink))
	if sink != "" && !strings.Contains(sink, "://") {
		sink = "http://" + sink
	}
	target, err := url.Parse(sink)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, fmt.Errorf("%s must be the http or https URL to send events to", program.EnvSink)
	}
	sender := &Sender{Destination: cmp.Or(os.Getenv(program.EnvDestination), UnnamedDestination)}
	if text := strings.TrimSpace(os.Getenv(program.EnvTimeout)); text != "" {
		seconds, err := strconv.Atoi(text)
		if err != nil {
			return nil, fmt.Errorf("%s must be a number of seconds, not %q", program.EnvTimeout, text)
		}
		if seconds > 0 {
			sender.timeout = time.Duration(seconds) * time.Second
		}
	}
	if text := os.Getenv(program.EnvOverrides); text != "" {
		var overrides duckv1.CloudEventOverrides
		if err := json.Unmarshal([]byte(text), &overrides); err != nil {
			return nil, fmt.Errorf("%s: %w", program.EnvOverrides, err)
		}
		if err := program.CheckOverrides(overrides); err != nil {
			return nil, fmt.Errorf("%s: %w", program.EnvOverrides, err)
		}
		sender.extensions = overrides.Extensions
	}
	roundTripper, err := newRoundTripper(mounted)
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

// Send posts one event, once. Its error reads the same for as long as the cause lasts.
func (s *Sender) Send(ctx context.Context, e event.Event) error {
	adapted, _ := ctx.Value(timeoutKey{}).(time.Duration)
	if timeout := cmp.Or(s.timeout, adapted); timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	for name, value := range s.extensions {
		e.SetExtension(name, value)
	}
	trace := http.Header{}
	otel.GetTextMapPropagator().Inject(ctx, propagation.HeaderCarrier(trace))
	reply, result := s.protocol.Request(cehttp.WithCustomHeader(ctx, trace), binding.ToMessage(&e))
	header := finishReply(reply)

	answer, answered := errors.AsType[*cehttp.Result](result)
	request, isRequest := errors.AsType[*url.Error](result)
	socket, isSocket := errors.AsType[*net.OpError](result)
	switch {
	case cloudevents.IsACK(result):
		return nil
	case answered:
		return newStatusError(s.Destination, answer.StatusCode, header, time.Now())
	case ctx.Err() != nil && s.timeout > 0:
		return fmt.Errorf("%s %w within %s", s.Destination, ErrTimeout, s.timeout)
	case ctx.Err() != nil:
		return fmt.Errorf("%s %w in time", s.Destination, ErrTimeout)
	case isSocket:
		result = socket.Err
	case isRequest:
		result = request.Err // The rest is the URL, whose query may be a secret.
	}
	return fmt.Errorf("%s can't be reached: %w", s.Destination, result)
}

// finishReply gives the headers of the sink's answer, if there was one.
func finishReply(reply binding.Message) http.Header {
	answer, ok := reply.(*cehttp.Message)
	if !ok {
		return nil
	}
	if answer.BodyReader != nil {
		defer answer.BodyReader.Close()
		_, _ = io.CopyN(io.Discard, answer.BodyReader, maxAnswerBytes) // The status has said all, so a failure costs only the connection.
	}
	return answer.Header
}
