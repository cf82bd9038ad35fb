package lease

import (
	"encoding/json"

	"github.com/eventingconsul/eventing-consul/internal/gzipped"
)

// Pack gives an annotation's value: base64 of a gzip of JSON. All annotations of a Lease can have 256 KiB together.
func Pack[T any](value T) (string, error) {
	packed, err := gzipped.PackJSON(value)
	return gzipped.Text(packed), err
}

// Unpack undoes Pack.
func Unpack[T any](packed string) (value T, err error) {
	content, err := gzipped.UnpackText(packed)
	if err != nil {
		return value, err
	}
	err = json.Unmarshal(content, &value)
	return value, err
}
