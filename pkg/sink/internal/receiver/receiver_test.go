package receiver

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cloudevents/sdk-go/v2/event"
	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
	"go.uber.org/goleak"

	"github.com/eventingconsul/eventing-consul/internal/wire"
	"github.com/eventingconsul/eventing-consul/pkg/events"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	testKey = "the key of mesh/consul"
	web     = `{"name": "web", "instances": []}`
)

// recorder lists every source of the namespace mesh, and keeps what it is given.
type recorder struct{ kept []events.Update }

func (*recorder) Lists(source string) bool { return strings.HasPrefix(source, "mesh/") }

func (n *recorder) Apply(_ string, update events.Update, _ output.Cause) Outcome {
	n.kept = append(n.kept, update)
	return Applied
}

func newTestReceiver(t *testing.T) (*Receiver, *recorder) {
	folders := map[string]string{"mesh/keyless": t.TempDir()}
	for _, source := range []string{"mesh/consul", "mesh/west"} {
		folders[source] = t.TempDir()
		if err := os.WriteFile(filepath.Join(folders[source], "key"), []byte("the key of "+source), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	n := &recorder{}
	return New(openGate(), folders, n), n
}

// signed makes an event of mesh/consul about web. The changes come before the signature.
func signed(data string, changes ...func(*wire.Envelope)) event.Event {
	envelope := wire.Envelope{
		Type: events.TypeServiceSynced, Source: events.Source("mesh", "consul"), Subject: "web",
		Sequence: events.SequenceAt(time.Now()), Time: time.Now(), Datacenter: "dc1",
	}
	for _, change := range changes {
		change(&envelope)
	}
	return envelope.Wrap(events.Keys{[]byte(testKey)}, []byte(data))[0]
}

func from(namespace, name string) func(*wire.Envelope) {
	return func(e *wire.Envelope) { e.Source = events.Source(namespace, name) }
}

func at(moment time.Time) func(*wire.Envelope) {
	return func(e *wire.Envelope) { e.Sequence = events.SequenceAt(moment) }
}

func requestOf(t *testing.T, e event.Event, headers ...string) *http.Request {
	request, err := cehttp.NewHTTPRequestFromEvent(t.Context(), "/", e)
	if err != nil {
		t.Fatal(err)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	return request
}

func answer(r *Receiver, request *http.Request) (int, string) {
	w := httptest.NewRecorder()
	r.ServeHTTP(w, request)
	return w.Code, w.Body.String()
}

func TestReceiverAnswers(t *testing.T) {
	structured := func(body string) *http.Request {
		request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
		request.Header.Set("Content-Type", event.ApplicationCloudEventsJSON)
		return request
	}
	whole, err := signed(`{"name":"web","instances":[]}`).MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	altered := signed(`{}`)
	altered.DataEncoded = []byte(web)
	later := events.SequenceAt(time.Now().Add(time.Minute))

	for name, test := range map[string]struct {
		request *http.Request
		status  int
		// cause is in the body, and shown is the reason for the status.
		cause, shown string
		kept         int
	}{
		"binary":            {request: requestOf(t, signed(web)), status: 202, kept: 1},
		"structured":        {request: structured(string(whole)), status: 202, kept: 1},
		"another type":      {request: requestOf(t, signed(web), "Ce-Type: other"), status: 202},
		"unlisted source":   {request: requestOf(t, signed(web, from("other", "consul"))), status: 202},
		"no source of ours": {request: requestOf(t, signed(web), "Ce-Source: /other"), status: 202},
		"GET":               {request: httptest.NewRequest(http.MethodGet, "/", nil), status: 405, cause: "POST"},
		"no event":          {request: httptest.NewRequest(http.MethodPost, "/", strings.NewReader(web)), status: 400, cause: "isn't a CloudEvent"},
		"broken JSON":       {request: structured(`{"specversion": "1.0", "id`), status: 400, cause: "isn't a CloudEvent"},
		"no attributes":     {request: structured(`{"specversion": "1.0"}`), status: 400, cause: "isn't a CloudEvent"},
		"null":              {request: structured(`null`), status: 400, cause: "isn't a CloudEvent"},
		"a long attribute":  {request: requestOf(t, signed(web), "Ce-Time: "+strings.Repeat("é", 5000)), status: 400, cause: "isn't a CloudEvent"},
		"too large":         {request: requestOf(t, signed(web+strings.Repeat(" ", events.MaxEventBytes))), status: 413, cause: "262144 bytes"},
		"unsigned":          {request: requestOf(t, signed(web), "Ce-Signature: "), status: 401, cause: "signature", shown: "BadSignature"},
		"altered data":      {request: requestOf(t, altered), status: 401, cause: "signature", shown: "BadSignature"},
		"altered sequence":  {request: requestOf(t, signed(web), "Ce-Sequence: "+later.String()), status: 401, cause: "signature", shown: "BadSignature"},
		"another's key":     {request: requestOf(t, signed(web, from("mesh", "west"))), status: 401, cause: "signature", shown: "BadSignature"},
		"empty Secret":      {request: requestOf(t, signed(web, from("mesh", "keyless"))), status: 401, cause: "no signing key", shown: "SigningKeyMissing"},
		"no Secret":         {request: requestOf(t, signed(web, from("mesh", "new"))), status: 401, cause: "no signing key"},
		"too old":           {request: requestOf(t, signed(web, at(time.Now().Add(-time.Hour)))), status: 400, cause: "clock", shown: "ClockSkew"},
		"too new":           {request: requestOf(t, signed(web, at(time.Now().Add(time.Hour)))), status: 400, cause: "clock", shown: "ClockSkew"},
		"no instances":      {request: requestOf(t, signed(`{"name": "web"}`)), status: 400, cause: "no list of instances"},
		"another subject":   {request: requestOf(t, signed(`{"name": "db", "instances": []}`)), status: 400, cause: "subject"},
	} {
		t.Run(name, func(t *testing.T) {
			r, n := newTestReceiver(t)
			status, body := answer(r, test.request)
			if status != test.status || !strings.Contains(body, test.cause) || len(body) >= 700 || test.cause == "" && body != "" {
				t.Errorf("got %d %q, want %d and a short body with %q", status, body, test.status, test.cause)
			}
			if shown := r.LastRefusal().Reason; len(n.kept) != test.kept || shown != test.shown {
				t.Errorf("kept %d and shows %q, want %d and %q", len(n.kept), shown, test.kept, test.shown)
			}
		})
	}
}

func TestReceiverJoinsPartsInBoundedRoom(t *testing.T) {
	r, n := newTestReceiver(t)
	began := time.Now()
	post := func(whole, number, count int) int {
		data := fmt.Sprintf(`{"name": "web", "instances": [{"id": "%d"}], "part": {"number": %d, "count": %d}}`, number, number, count)
		status, _ := answer(r, requestOf(t, signed(data, at(began.Add(time.Duration(whole))))))
		return status
	}
	if got := fmt.Sprint(post(0, 2, 2), post(0, 2, 2), post(0, 1, 3), post(0, 3, 2), len(n.kept)); got != "202 202 400 400 0" {
		t.Errorf("a part, its repeat, another count, a number out of range, and the wholes: %s", got)
	}
	post(0, 1, 2)
	if len(n.kept) != 1 || len(n.kept[0].Service.Instances) != 2 {
		t.Errorf("kept %+v, want one whole of two instances", n.kept)
	}
	for whole := 1; whole <= 128; whole++ {
		if status := post(whole, 1, 2); status != http.StatusAccepted {
			t.Fatalf("incomplete set %d got %d", whole, status)
		}
	}
	if status := post(129, 1, 2); status != http.StatusTooManyRequests {
		t.Errorf("one more got %d", status)
	}
	if status, _ := answer(r, requestOf(t, signed(web))); status != http.StatusAccepted || len(n.kept) != 2 {
		t.Errorf("a whole event then got %d", status)
	}
}

func TestSlowRequestsKeepNoSignedEventOut(t *testing.T) {
	r, _ := newTestReceiver(t)
	var open sync.WaitGroup
	var senders []*io.PipeWriter
	for i := range 1000 {
		body, sender := io.Pipe()
		senders = append(senders, sender)
		open.Go(func() {
			answer(r, httptest.NewRequest(http.MethodPost, "/", body))
			body.CloseWithError(io.ErrClosedPipe)
		})
		if _, err := sender.Write([]byte("{")); err != nil { // It returns once the receiver is reading.
			t.Errorf("request %d was answered unread", i+1)
			break
		}
	}
	if status, body := answer(r, requestOf(t, signed(web))); status != http.StatusAccepted {
		t.Errorf("a signed event got %d %q", status, body)
	}
	for _, sender := range senders {
		sender.CloseWithError(io.ErrUnexpectedEOF)
	}
	open.Wait()
}

// openGate demands nothing.
func openGate() *Gate {
	g := &Gate{}
	g.terms.Store(&terms{})
	return g
}
