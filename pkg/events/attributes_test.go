package events

import (
	"net/url"
	"strings"
	"testing"
)

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"web-1.a/b": "web-1.a/b", " a ": "%20a%20", "a\r\nX: y": "a%0D%0AX:%20y", "50%": "50%25", `"q"`: "%22q%22",
		"\x1b[2J\x7f\x00": "%1B[2J%7F%00", "é\xff": "%C3%A9%FF",
	} {
		if back, _ := url.PathUnescape(Escape(text)); Escape(text) != want || back != text {
			t.Errorf("Escape(%q) = %q, want %q", text, Escape(text), want)
		}
	}
	if got, want := Escape(strings.Repeat(" ", 5000)), strings.Repeat("%20", 342); got != want {
		t.Errorf("a long text gives %d bytes, want %d", len(got), len(want))
	}
}
