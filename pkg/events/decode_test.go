package events

import (
	"strings"
	"testing"

	"github.com/cloudevents/sdk-go/v2/event"
)

const goodSequence = "01767225600000000000"

// decodings are also the fuzzer's seed corpus.
var decodings = []struct{ name, eventType, subject, sequence, data, wantError string }{
	{"a service", TypeServiceRegistered, "my%20web", goodSequence, `{"name":"my web","instances":[{"id":"web-1","node":{"name":"n1"},"port":8080,"tags":["v1"],"health":"passing"}],"changes":[{"kind":"added"}]}`, ""},
	{"a removal", TypeServiceDeregistered, "web", goodSequence, `{"name":"web","instances":[]}`, ""},
	{"an unknown field", TypeServiceSynced, "web", goodSequence, `{"name":"web","instances":[],"later":1}`, ""},
	{"a part", TypeServiceSynced, "web", goodSequence, `{"name":"web","instances":[],"part":{"number":2,"count":2}}`, ""},
	{"a listing", TypeCatalogListed, "", goodSequence, `{"services":["a","b"],"resyncSeconds":60}`, ""},
	{"no instances", TypeServiceSynced, "web", goodSequence, `{"name":"web"}`, "no list of instances"},
	{"null instances", TypeServiceSynced, "web", goodSequence, `{"name":"web","instances":null}`, "no list of instances"},
	{"no services", TypeCatalogListed, "", goodSequence, `null`, "no list of services"},
	{"no data", TypeCatalogListed, "", goodSequence, ``, "isn't a valid list of services"},
	{"cut off", TypeServiceSynced, "web", goodSequence, `{"name":"web","inst`, "isn't a valid service"},
	{"another subject", TypeServiceSynced, "db", goodSequence, `{"name":"web","instances":[]}`, `subject "db"`},
	{"upper case", TypeServiceSynced, "Web", goodSequence, `{"name":"Web","instances":[]}`, "lower case"},
	{"no name", TypeServiceSynced, "", goodSequence, `{"instances":[]}`, "1 to 1024 bytes"},
	{"another type", TypeKeyPut, "", goodSequence, `{}`, "neither a service event nor"},
	{"a short sequence", TypeCatalogListed, "", "7", `{"services":[]}`, "20 digits"},
	{"a negative sequence", TypeCatalogListed, "", "-1767225600000000000", `{"services":[]}`, "20 digits"},
	{"too big a sequence", TypeCatalogListed, "", "09223372036854775808", `{"services":[]}`, "20 digits"},
	{"part 0", TypeCatalogListed, "", goodSequence, `{"services":[],"part":{"count":2}}`, "out of range"},
	{"part 3 of 2", TypeCatalogListed, "", goodSequence, `{"services":[],"part":{"number":3,"count":2}}`, "out of range"},
	{"257 parts", TypeCatalogListed, "", goodSequence, `{"services":[],"part":{"number":1,"count":257}}`, "out of range"},
}

func rawEvent(eventType, subject, sequence, data string) *event.Event {
	e := event.New()
	e.SetType(eventType)
	e.SetSubject(subject)
	e.SetExtension(ExtensionSequence, sequence)
	e.DataEncoded = []byte(data)
	return &e
}

func TestDecode(t *testing.T) {
	for _, test := range decodings {
		_, err := Decode(rawEvent(test.eventType, test.subject, test.sequence, test.data))
		if (err == nil) != (test.wantError == "") || err != nil && !strings.Contains(err.Error(), test.wantError) {
			t.Errorf("%s: got the error %v, want %q", test.name, err, test.wantError)
		}
	}
}

// FuzzDecode checks that whatever Decode accepts is what the sink takes for granted.
func FuzzDecode(f *testing.F) {
	for _, seed := range decodings {
		f.Add(seed.eventType, seed.subject, seed.sequence, seed.data)
	}
	f.Fuzz(func(t *testing.T, eventType, subject, sequence, data string) {
		e := rawEvent(eventType, subject, sequence, data)
		update, err := Decode(e)
		if err != nil {
			return
		}
		switch service, listing := update.Service, update.Listing; {
		case (service == nil) == (listing == nil), update.Sequence.String() != sequence:
			t.Fatalf("accepted %+v", update)
		case service != nil && (service.Instances == nil || service.Name == "" || Escape(service.Name) != e.Subject()):
			t.Fatalf("accepted the service %+v", service)
		case listing != nil && listing.Services == nil:
			t.Fatalf("accepted the listing %+v", listing)
		}
		if _, complete, err := new(Assembler).Add(moment, update, len(data)); err != nil || complete != (update.Part().Count <= 1) {
			t.Fatalf("%+v alone: complete %t, error %v", update.Part(), complete, err)
		}
	})
}
