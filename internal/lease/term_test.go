package lease

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

func TestATermThatHasEndedStaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var held term
		ctx := context.WithoutCancel(context.WithValue(t.Context(), termKey{}, &held))
		held.renew(time.Now())
		time.Sleep(Duration - time.Second)
		held.renew(time.Now().Add(-time.Second))
		time.Sleep(Duration - time.Second - time.Nanosecond)
		if err := Check(ctx); err != nil {
			t.Fatalf("within the Lease's time: %v", err)
		}
		time.Sleep(time.Nanosecond)
		held.renew(time.Now())
		if err := Check(ctx); !errors.Is(err, ErrExpired) {
			t.Errorf("after a renewal that came too late: %v", err)
		}
		_, err := Fence(nil).RoundTrip(httptest.NewRequestWithContext(ctx, http.MethodPost, "/", nil)) //nolint:bodyclose // There is no response.
		if !errors.Is(err, ErrExpired) {
			t.Errorf("a request gives %v", err)
		}
	})
}
