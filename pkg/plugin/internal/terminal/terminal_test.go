package terminal

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

const hostile = "é\x1b[2J\n\t\x7f\u009b\u202e\U000e0001"

func TestTableIsInert(t *testing.T) {
	var out strings.Builder
	Table{{"a", hostile + "\xff"}, {"longer", ""}}.Print(&out, "X", "Y")
	if want := "X        Y\n" + `a        é\x1b[2J\n\t\x7f\u009b\u202e\U000e0001` + "\ufffd\nlonger\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestEncodingsAreInertAndExact(t *testing.T) {
	data, err := JSON(hostile)
	if want := `"é\u001b[2J\n\t\u007f\u009b\u202e\udb40\udc01"`; err != nil || string(data) != want {
		t.Errorf("JSON gives %s (%v), want %s", data, err, want)
	}
	data, err = YAML(map[string]string{"key": hostile})
	if text := strings.TrimSpace(string(data)); err != nil || Inert(text) != text {
		t.Errorf("YAML gives %q (%v)", data, err)
	}
	var back map[string]string
	if err := yaml.Unmarshal(data, &back); err != nil || back["key"] != hostile {
		t.Errorf("it reads back as %q (%v)", back, err)
	}
}
