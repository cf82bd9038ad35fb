package events

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"
)

// sendAndJoin passes parts through HTTP's form, in reverse and with a duplicate.
func sendAndJoin(t *testing.T, e Envelope, parts [][]byte) (whole Update) {
	t.Helper()
	wrapped := e.Wrap(goldenKey, parts...)
	if slices.Reverse(wrapped); len(wrapped) > 1 {
		wrapped = slices.Insert(wrapped, 0, wrapped[0])
	}
	var assembler Assembler
	for i, part := range wrapped {
		var wire bytes.Buffer
		if err := asRequest(t, part).Write(&wire); err != nil || wire.Len() > 256<<10 {
			t.Fatalf("%s has %d bytes on the wire: %v", part.ID(), wire.Len(), err)
		}
		received, err := cehttp.NewEventFromHTTPRequest(asRequest(t, part))
		if err != nil || !goldenKey.Verify(received) {
			t.Fatalf("%s doesn't verify: %v", part.ID(), err)
		}
		update, err := Decode(received)
		if err != nil {
			t.Fatal(err)
		}
		var complete bool
		if whole, complete, err = assembler.Add(moment, update, wire.Len()); err != nil || complete != (i == len(wrapped)-1) {
			t.Fatalf("event %d of %d: complete %t, error %v", i+1, len(wrapped), complete, err)
		}
	}
	return whole
}

func padded(count int, padding string) (instances []Instance) {
	for i := range count {
		instances = append(instances, Instance{ID: fmt.Sprintf("%04d", i), Tags: []string{padding}, Health: Passing})
	}
	return instances
}

func TestServiceInParts(t *testing.T) {
	biggest := strings.Repeat("x", maxItemsBytes-encodedSize(padded(1, "")[0]))
	if !padded(1, biggest)[0].Fits() || padded(1, biggest+"x")[0].Fits() || padded(1, strings.Repeat("<", 50_000))[0].Fits() {
		t.Error("Fits doesn't go by the encoded size")
	}
	for _, test := range []struct {
		name, service string
		instances     []Instance
		parts         int
	}{
		{"gone", "web", []Instance{}, 1},
		{"small", "web", padded(100, "v1"), 1},
		{"many instances", "web", padded(3000, "v1"), 3},
		{"text that grows when encoded", "web", padded(10, strings.Repeat("<", 10_000)), 4},
		{"the biggest instances under the longest name", strings.Repeat("\x01", MaxNameBytes), padded(2, biggest), 3},
	} {
		t.Run(test.name, func(t *testing.T) {
			service := Service{Name: test.service, Instances: test.instances, Changes: Diff(nil, test.instances), Catalog: Catalog{Size: 1, Filter: "f"}}
			parts, err := service.Split()
			if err != nil || len(parts) != test.parts {
				t.Fatalf("%d parts and the error %v, want %d", len(parts), err, test.parts)
			}
			if whole := sendAndJoin(t, envelope(TypeServiceUpdated, service.Name), parts); !reflect.DeepEqual(*whole.Service, service) {
				t.Error("the joined parts differ from the service")
			}
		})
	}
}

func TestListingInParts(t *testing.T) {
	for count, want := range map[int]int{0: 1, 5000: 3} {
		listing := Listing{Services: []string{}, ResyncSeconds: 60}
		for i := range count {
			listing.Services = append(listing.Services, fmt.Sprintf("%0100d", i))
		}
		parts, err := listing.Split()
		if err != nil || len(parts) != want {
			t.Fatalf("%d names: %d parts and the error %v, want %d", count, len(parts), err, want)
		}
		if whole := sendAndJoin(t, envelope(TypeCatalogListed, ""), parts); !reflect.DeepEqual(*whole.Listing, listing) {
			t.Errorf("%d names: the joined parts differ from the listing", count)
		}
	}
}

func TestSplitRefusesAnInstanceThatCannotFit(t *testing.T) {
	_, err := Service{Name: "web", Instances: padded(1, strings.Repeat("x", MaxDataBytes))}.Split()
	if err == nil || !strings.Contains(err.Error(), "the limit is 245760") {
		t.Errorf("got %v, want an error with the limit", err)
	}
}

func partOf(sequence, number, count int) Update {
	return Update{Sequence: Sequence(sequence), Service: &Service{Name: "web", Part: Part{number, count}}}
}

func TestAssemblerIsBounded(t *testing.T) {
	for size, room := range map[int]int{100: 128, 1 << 20: 64} {
		var a Assembler
		for i := range room + 1 {
			if _, complete, err := a.Add(moment, partOf(i, 1, 2), size); complete || errors.Is(err, ErrTooManyParts) != (i == room) {
				t.Fatalf("part %d of %d bytes: complete %t, error %v, want room for %d", i+1, size, complete, err, room)
			}
		}
		if _, complete, _ := a.Add(moment, partOf(0, 0, 0), size); !complete {
			t.Error("a full buffer stops an event that has no parts")
		}
		if _, complete, err := a.Add(moment.Add(61*time.Second), partOf(0, 2, 2), size); complete || err != nil {
			t.Errorf("after a minute: complete %t, error %v, want the old parts gone", complete, err)
		}
	}
}

func TestAssemblerKeepsSequencesApart(t *testing.T) {
	var a Assembler
	for i, step := range []struct {
		part             Update
		complete, refuse bool
	}{
		{part: partOf(1, 1, 2)},
		{part: partOf(2, 2, 2)},
		{part: partOf(2, 1, 3), refuse: true},
		{part: partOf(2, 1, 2), complete: true},
		{part: partOf(1, 2, 2)}, // Its other half was let go when the newer whole was complete.
	} {
		if _, complete, err := a.Add(moment, step.part, 1); complete != step.complete || (err != nil) != step.refuse {
			t.Errorf("step %d: complete %t, error %v", i+1, complete, err)
		}
	}
}
