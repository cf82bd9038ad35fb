package gzipped

import (
	"io"
	"strings"
	"testing"
)

func TestWhatIsCutShortIsNotTakenForWhole(t *testing.T) {
	packed, err := PackJSON([]string{"web", "db"})
	if err != nil {
		t.Fatal(err)
	}
	if content, err := UnpackText(Text(packed)); err != nil || string(content) != `["web","db"]`+"\n" {
		t.Errorf("got %q and %v", content, err)
	}
	for length := range len(packed) {
		if content, err := Unpack(packed[:length]); err == nil {
			t.Errorf("the first %d bytes give %q", length, content)
		}
	}
}

func TestTooMuchIsRefused(t *testing.T) {
	megabyte, err := Pack(Fast, func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1<<20))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	// A gzip may have several members.
	if _, err := Unpack([]byte(strings.Repeat(string(megabyte), maxBytes>>20+1))); err == nil || !strings.Contains(err.Error(), "more than") {
		t.Errorf("got %v", err)
	}
}
