package watch

import (
	"testing"

	"github.com/eventingconsul/eventing-consul/internal/consul"
)

func TestWhichRepliesAreBelieved(t *testing.T) {
	const lastIndex = 5
	last := map[string]int{"a": 1, "b": 1}
	for name, test := range map[string]struct {
		reply consul.Meta
		rows  map[string]int
		want  bool
	}{
		"nothing new":                 {consul.Meta{Index: 5}, last, true},
		"a newer row":                 {consul.Meta{Index: 6}, map[string]int{"a": 2, "b": 1}, true},
		"a row has left":              {consul.Meta{Index: 6}, map[string]int{"a": 1}, true},
		"a row has joined a stream":   {consul.Meta{Index: 6, Streamed: true}, map[string]int{"a": 1, "b": 1, "c": 1}, true},
		"a row has left a stream":     {consul.Meta{Index: 6, Streamed: true}, map[string]int{"a": 1, "c": 1}, false},
		"all rows have left":          {consul.Meta{Index: 6}, nil, false},
		"a difference with no index":  {consul.Meta{Index: 5}, map[string]int{"a": 1, "b": 1, "c": 1}, false},
		"the index has gone back":     {consul.Meta{Index: 4}, last, false},
		"the server has lost contact": {consul.Meta{Index: 6, Lagging: true}, last, false},
	} {
		how := compareRows(last, test.rows, func(a, b int) bool { return a == b })
		if got := believe(lastIndex, test.reply, how); got != test.want {
			t.Errorf("%s: believed is %t, want %t", name, got, test.want)
		}
	}
}
