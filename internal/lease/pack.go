package lease

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
)

// Pack gives an annotation's value: base64 of a gzip of JSON. All annotations of a Lease can have 256 KiB together.
func Pack[T any](value T) (string, error) {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	err := errors.Join(json.NewEncoder(zip).Encode(value), zip.Close())
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}

// Unpack undoes Pack.
func Unpack[T any](packed string) (value T, err error) {
	zip, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(packed)))
	if err != nil {
		return value, err
	}
	err = json.NewDecoder(zip).Decode(&value)
	return value, err
}
