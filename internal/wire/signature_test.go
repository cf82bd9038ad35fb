package wire

import (
	"testing"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

func TestHealthCanBeVerified(t *testing.T) {
	keys := events.Keys{[]byte("a key of 16 bytes")}
	service := Envelope{Type: events.TypeServiceUpdated, Subject: "web", Health: events.Critical, PreviousHealth: events.Passing}.Wrap(keys,
		[]byte(`{"health":"critical","previousHealth":"passing","part":{"number":1,"count":2}}`),
		[]byte(`{"health":"critical","previousHealth":"passing","part":{"number":2,"count":2}}`))
	for name, signed := range map[string]event.Event{
		"a first part":  service[0],
		"a second part": service[1],
		"a resync":      Envelope{Type: events.TypeServiceSynced, Health: events.Passing}.Wrap(keys, []byte(`{"health":"passing"}`))[0],
		"a check":       Envelope{Type: events.TypeCheckChanged, Health: events.Critical}.Wrap(keys, []byte(`{"from":"passing","to":"critical"}`))[0],
		"a listing":     Envelope{Type: events.TypeCatalogListed}.Wrap(keys, []byte(`{}`))[0],
	} {
		if !keys.Verify(&signed) {
			t.Errorf("%s is refused as it was sent", name)
		}
		for _, attribute := range []string{events.ExtensionHealth, events.ExtensionPreviousHealth} {
			altered := signed.Clone()
			altered.SetExtension(attribute, string(events.Warning))
			if keys.Verify(&altered) || !keys.VerifyData(&altered) {
				t.Errorf("%s with another %s: Verify is %t, and VerifyData %t", name, attribute, keys.Verify(&altered), keys.VerifyData(&altered))
			}
			altered.SetExtension(attribute, nil)
			if _, had := signed.Extensions()[attribute]; keys.Verify(&altered) == had {
				t.Errorf("%s without %s: Verify is %t", name, attribute, had)
			}
		}
	}
}
