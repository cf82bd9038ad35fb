package events

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cloudevents/sdk-go/v2/event"
)

// Keys are a source's signing keys. An event is signed with each and is good if one matches,
// so the two ends can take up a new key at different times.
type Keys [][]byte

// Sign sets the signature of an event whose type, source, subject, sequence and data are final.
// With no keys it leaves the event unsigned.
func (keys Keys) Sign(e *event.Event) {
	if len(keys) == 0 {
		return
	}
	signatures := make([]string, len(keys))
	for i, key := range keys {
		signatures[i] = signature(key, e)
	}
	e.SetExtension(ExtensionSignature, strings.Join(signatures, "."))
}

// Verify reports whether one of the keys signed the event as it is, its attributes health and previoushealth included.
func (keys Keys) Verify(e *event.Event) bool { return keys.VerifyData(e) && healthMatchesData(e) }

// VerifyData is Verify without those two attributes. It spares a subscriber that never reads them a pass over the data.
func (keys Keys) VerifyData(e *event.Event) bool {
	given := strings.Split(extension(e, ExtensionSignature), ".")
	return slices.ContainsFunc(keys, func(key []byte) bool {
		want := []byte(signature(key, e))
		return slices.ContainsFunc(given, func(got string) bool { return hmac.Equal([]byte(got), want) })
	})
}

func signature(key []byte, e *event.Event) string {
	mac := hmac.New(sha256.New, key)
	for _, field := range [][]byte{
		[]byte(e.Type()), []byte(e.Source()), []byte(e.Subject()), []byte(extension(e, ExtensionSequence)), e.Data(),
	} {
		// With its length in front, no field can borrow bytes from the next.
		mac.Write(binary.BigEndian.AppendUint64(nil, uint64(len(field))))
		mac.Write(field)
	}
	return "v1-" + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func healthMatchesData(e *event.Event) bool {
	var data struct {
		Health, PreviousHealth, To Health
		Part                       Part
	}
	if (IsServiceType(e.Type()) || e.Type() == TypeCheckChanged) && json.Unmarshal(e.Data(), &data) != nil {
		return false
	}
	if IsServiceType(e.Type()) && data.Health == "" { // Its sender put neither into the data, which nobody can take out.
		return true
	}
	if data.Part.Number > 1 {
		data.PreviousHealth = ""
	}
	return hasExtension(e, ExtensionHealth, cmp.Or(data.Health, data.To)) && hasExtension(e, ExtensionPreviousHealth, data.PreviousHealth)
}

// hasExtension takes no value for an attribute that is absent.
func hasExtension(e *event.Event, name string, want Health) bool {
	value, isSet := e.Extensions()[name]
	return !isSet && want == "" || value == string(want)
}
