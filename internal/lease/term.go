package lease

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"
)

// ErrExpired stops the work of a leader whose Lease may have run out.
var ErrExpired = errors.New("this pod's Lease may have expired, so another pod may be at work")

// term is the time for which a session surely has the Lease. The election learns of its end only some time after a
// frozen pod has thawed, so whatever changes the world looks at the clock itself.
//
// A term that has ended stays so. Its session knows nothing of what another leader has done since.
type term struct {
	mu   sync.Mutex
	ends time.Time
}

type termKey struct{}

// renew takes the time at which a renewal that has succeeded was sent. A standby counts from some later moment.
func (t *term) renew(sent time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ends.IsZero() || time.Now().Before(t.ends) {
		t.ends = sent.Add(Duration)
	}
}

func (t *term) left() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Until(t.ends)
}

func (t *term) hasEnded() bool { return t.left() <= 0 }

// awaitEnd also returns when the context ends.
func (t *term) awaitEnd(ctx context.Context) {
	for !t.hasEnded() && ctx.Err() == nil {
		select {
		case <-time.After(t.left()):
		case <-ctx.Done():
		}
	}
}

// Check fails for the context of a session whose Lease may have expired, and for any that derives from it.
func Check(ctx context.Context) error {
	t, inSession := ctx.Value(termKey{}).(*term)
	if inSession && t.hasEnded() {
		return ErrExpired
	}
	return nil
}

// Fence has a transport Check each request before it goes out.
func Fence(next http.RoundTripper) http.RoundTripper { return fenced{next} }

type fenced struct{ next http.RoundTripper }

func (f fenced) RoundTrip(request *http.Request) (*http.Response, error) {
	err := Check(request.Context())
	if err == nil {
		return f.next.RoundTrip(request)
	}
	if request.Body != nil {
		err = errors.Join(err, request.Body.Close())
	}
	return nil, err
}
