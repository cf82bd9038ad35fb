package outbox

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

func TestEachChangeOfHealthIsToldOnce(t *testing.T) {
	// A step in capitals is the service's instances: Passing or Critical. The others are what the sink does.
	for _, test := range []struct{ steps, want string }{
		{"C deliver P deliver", "passing>critical critical>passing"},
		{"PP deliver PC deliver CC deliver C deliver", "passing>warning warning>critical"},
		{"NONE deliver P deliver", "passing>critical critical>passing"},
		{"C deliver NONE deliver C deliver", "passing>critical"},
		{"PC CC C deliver", "passing>critical"},
		{"C PP deliver", ""},
		{"C send CC answer deliver", "passing>critical"},
		{"C send P answer deliver", "passing>critical critical>passing"},
		{"C send fail deliver", "passing>critical"},
		{"C send fail CC deliver", "passing>critical"},
		{"C send fail PP deliver", "critical>passing"},
		{"C send CC fail deliver", "passing>critical"},
		{"C send CC deliver fail deliver", "passing>critical"},
		{"C send PP CC fail deliver", "passing>critical"},
		{"CC deliver PC send fail PP deliver", "passing>critical critical>passing"},
		{"CC deliver PC send PP fail deliver", "passing>critical critical>passing"},
		{"C send P deliver fail deliver", "critical>passing"},
	} {
		f := settled(1)
		var told []string
		var underWay []*Message
		note := func(m *Message) {
			if m.Envelope.PreviousHealth != "" {
				told = append(told, fmt.Sprint(m.Envelope.PreviousHealth, ">", m.service.Health()))
			}
		}
		for step := range strings.FieldsSeq(test.steps) {
			switch step {
			case "deliver":
				for _, a := range f.play(70*time.Second, fast) {
					note(a.message)
				}
			case "send":
				underWay = f.take()
			case "answer":
				note(underWay[0])
				f.Done(f.now, underWay[0], delivered)
			case "fail":
				f.Done(f.now, underWay[0], failed)
			default:
				var all []events.Instance
				for i, letter := range strings.TrimPrefix(step, "NONE") {
					all = append(all, events.Instance{ID: fmt.Sprint(i), Health: map[rune]events.Health{'P': events.Passing, 'C': events.Critical}[letter]})
				}
				f.Observe(f.now, "s0", State{Instances: all})
			}
		}
		if got := strings.Join(told, " "); got != test.want {
			t.Errorf("%s: told %q, want %q", test.steps, got, test.want)
		}
	}
}
