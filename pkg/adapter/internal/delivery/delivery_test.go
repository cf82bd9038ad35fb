package delivery

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/program"
	"github.com/eventingconsul/eventing-consul/internal/wire"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

func TestSendTellsWhatWentWrong(t *testing.T) {
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		want   string
	}{
		"accepted":  {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) }, ""},
		"with text": {func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok") }, ""},
		"refused":   {func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no", http.StatusBadGateway) }, "the destination answers 502 Bad Gateway"},
		"redirect":  {func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login", http.StatusFound) }, "the destination answers 302 Found"},
		"hangs up": {func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			panic(http.ErrAbortHandler)
		}, "the destination can't be reached: EOF"},
		"silent": {func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}, "the destination doesn't answer within 1s"},
	} {
		t.Run(name, func(t *testing.T) {
			sink := httptest.NewServer(c.answer)
			defer sink.Close()
			t.Setenv(program.EnvSink, " "+sink.Listener.Addr().String()+"/hook?key=secret\n")
			t.Setenv(program.EnvTimeout, "60")
			if name == "silent" {
				t.Setenv(program.EnvTimeout, "1")
			}
			began := time.Now()
			sender, err := FromEnv()
			if err != nil {
				t.Fatal(err)
			}
			// The user's timeout wins over the one that is asked for.
			got := ""
			if err := sender.Send(WithTimeout(t.Context(), time.Nanosecond), wire.Envelope{Type: events.TypeKeyPut, Source: "/test"}.Wrap(nil, []byte("{}"))[0]); err != nil {
				got = err.Error()
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if waited := time.Since(began); name == "silent" && waited < time.Second {
				t.Errorf("gave up after %s", waited)
			}
		})
	}
}
