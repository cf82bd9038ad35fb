package events

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

func TestAQueryInPartsStaysOne(t *testing.T) {
	big := Instance{Meta: map[string]string{"filler": strings.Repeat("x", MaxDataBytes*2/3)}}
	parts, err := Service{Name: "main" + QuerySuffix, Query: "main", Instances: []Instance{big, big}}.Split()
	if err != nil || len(parts) != 2 {
		t.Fatalf("got %d parts and %v, want 2", len(parts), err)
	}
	var assembler Assembler
	var whole Update
	for _, data := range parts {
		var part Service
		if err := json.Unmarshal(data, &part); err != nil || part.Query != "main" {
			t.Fatalf("a part has the query %q, with the error %v", part.Query, err)
		}
		if whole, _, err = assembler.Add(time.Now(), Update{Service: &part}, len(data)); err != nil {
			t.Fatal(err)
		}
	}
	if whole.Service == nil || whole.Service.Query != "main" {
		t.Error("the whole isn't the query main")
	}
}

func TestANamedNodeCountsTowardsTheSize(t *testing.T) {
	if (Instance{AddressNode: &Node{Address: strings.Repeat("x", MaxDataBytes)}}).Fits() {
		t.Error("an instance fits whose named node alone fills an event")
	}
}
