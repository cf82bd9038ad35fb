package wire

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

func TestAQueryInPartsStaysOne(t *testing.T) {
	big := events.Instance{Meta: map[string]string{"filler": strings.Repeat("x", events.MaxDataBytes*2/3)}}
	parts, err := SplitService(events.Service{Name: "main" + events.QuerySuffix, Query: "main", Instances: []events.Instance{big, big}})
	if err != nil || len(parts) != 2 {
		t.Fatalf("got %d parts and %v, want 2", len(parts), err)
	}
	var assembler events.Assembler
	var whole events.Update
	for _, data := range parts {
		var part events.Service
		if err := json.Unmarshal(data, &part); err != nil || part.Query != "main" {
			t.Fatalf("a part has the query %q, with the error %v", part.Query, err)
		}
		if whole, _, err = assembler.Add(time.Now(), events.Update{Service: &part}, len(data)); err != nil {
			t.Fatal(err)
		}
	}
	if whole.Service == nil || whole.Service.Query != "main" {
		t.Error("the whole isn't the query main")
	}
}

func TestANamedNodeCountsTowardsTheSize(t *testing.T) {
	if Fits(events.Instance{AddressNode: &events.Node{Address: strings.Repeat("x", events.MaxDataBytes)}}) {
		t.Error("an instance fits whose named node alone fills an event")
	}
}
