package events

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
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

// Verify reports whether one of the keys signed the event as it is.
func (keys Keys) Verify(e *event.Event) bool {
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
