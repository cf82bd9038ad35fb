// Package gzipped packs what is stored in an annotation or a ConfigMap, where room is short.
package gzipped

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// maxBytes is far more than anything of ours that fits a ConfigMap unpacks to.
const maxBytes = 128 << 20

// Level says what packing saves first. Unpack reads both alike.
type Level int

// The levels.
const (
	Small Level = gzip.DefaultCompression
	Fast  Level = gzip.BestSpeed
)

// Pack gives a gzip of all that write writes. Equal content gives equal bytes.
func Pack(level Level, write func(io.Writer) error) ([]byte, error) {
	var packed bytes.Buffer
	zip, err := gzip.NewWriterLevel(&packed, int(level))
	if err != nil {
		return nil, err
	}
	if err := errors.Join(write(zip), zip.Close()); err != nil {
		return nil, err
	}
	return packed.Bytes(), nil
}

// PackJSON packs a value's JSON.
func PackJSON[T any](value T) ([]byte, error) {
	return Pack(Small, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) })
}

// Unpack undoes Pack.
func Unpack(packed []byte) ([]byte, error) {
	zip, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(zip, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxBytes {
		return nil, fmt.Errorf("it unpacks to more than %d MiB", maxBytes>>20)
	}
	return content, nil
}

// Text gives packed bytes as an annotation's value.
func Text(packed []byte) string { return base64.StdEncoding.EncodeToString(packed) }

// UnpackText undoes Text and Pack.
func UnpackText(text string) ([]byte, error) {
	packed, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, err
	}
	return Unpack(packed)
}
