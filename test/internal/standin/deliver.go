package standin

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

var retriedClientErrors = []int{http.StatusNotFound, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}

// policy is a delivery spec, with its durations parsed and its dead-letter sink resolved.
type policy struct {
	retries        int
	linear         bool
	delay, timeout time.Duration
	deadLetter     string
}

func (p policy) backoff(attempt int) time.Duration {
	if p.linear {
		return p.delay * time.Duration(attempt+1)
	}
	return p.delay << attempt
}

// parseDuration reads the time part of ISO 8601, such as PT0.2S.
func parseDuration(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	clock, ok := strings.CutPrefix(text, "PT")
	if !ok {
		return 0, fmt.Errorf("duration %q does not start with PT", text)
	}
	return time.ParseDuration(strings.ToLower(clock))
}

// deliver reports whether the event reached the Trigger's subscriber or its dead-letter sink.
func (b *Broker) deliver(broker types.NamespacedName, trigger string, e event) bool {
	for attempt := 0; ; attempt++ {
		// Look again each time, so that retries stop when the Trigger goes.
		route, ok := (*b.routes.Load())[broker][trigger]
		if !ok {
			return false
		}
		status := b.post(route.subscriber, e, route.policy.timeout)
		if status < http.StatusMultipleChoices {
			return true
		}
		retriable := status >= http.StatusInternalServerError || slices.Contains(retriedClientErrors, status)
		if !retriable || attempt >= route.policy.retries {
			return b.deadLetter(route, e, status)
		}
		if !b.sleep(route.policy.backoff(attempt)) {
			return false
		}
	}
}

func (b *Broker) deadLetter(route route, e event, status int) bool {
	if route.policy.deadLetter == "" {
		return false
	}
	e.header = e.header.Clone()
	e.header.Set("Ce-Knativeerrordest", route.subscriber)
	e.header.Set("Ce-Knativeerrorcode", strconv.Itoa(status))
	return b.post(route.policy.deadLetter, e, route.policy.timeout) < http.StatusMultipleChoices
}

// post returns the status of the answer, or 502 where there was no usable answer.
func (b *Broker) post(url string, e event, timeout time.Duration) int {
	ctx := b.ctx
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(e.body))
	if err != nil {
		return http.StatusBadGateway
	}
	request.Header = e.header
	response, err := b.client.Do(request)
	if err != nil {
		return http.StatusBadGateway
	}
	defer response.Body.Close()
	size, err := io.Copy(io.Discard, response.Body)
	isEvent := response.Header.Get("Ce-Specversion") != "" || isStructured(response.Header)
	if err != nil || response.StatusCode < http.StatusMultipleChoices && size > 0 && !isEvent {
		return http.StatusBadGateway
	}
	return response.StatusCode
}

// sleep reports whether the Broker is still running afterwards.
func (b *Broker) sleep(pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-b.ctx.Done():
		return false
	}
}
