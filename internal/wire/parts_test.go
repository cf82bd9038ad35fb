package wire

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	cehttp "github.com/cloudevents/sdk-go/v2/protocol/http"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// sendAndJoin passes parts through HTTP's form, in reverse and with a duplicate.
func sendAndJoin(t *testing.T, e Envelope, parts [][]byte) (whole events.Update) {
	t.Helper()
	wrapped := e.Wrap(goldenKey, parts...)
	if slices.Reverse(wrapped); len(wrapped) > 1 {
		wrapped = slices.Insert(wrapped, 0, wrapped[0])
	}
	var assembler events.Assembler
	for i, part := range wrapped {
		var wire bytes.Buffer
		if err := asRequest(t, part).Write(&wire); err != nil || wire.Len() > 256<<10 {
			t.Fatalf("%s has %d bytes on the wire: %v", part.ID(), wire.Len(), err)
		}
		received, err := cehttp.NewEventFromHTTPRequest(asRequest(t, part))
		if err != nil || !goldenKey.Verify(received) {
			t.Fatalf("%s doesn't verify: %v", part.ID(), err)
		}
		update, err := events.Decode(received)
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

func padded(count int, padding string) (instances []events.Instance) {
	for i := range count {
		instances = append(instances, events.Instance{ID: fmt.Sprintf("%04d", i), Tags: []string{padding}, Health: events.Passing})
	}
	return instances
}

func TestServiceInParts(t *testing.T) {
	biggest := strings.Repeat("x", maxItemsBytes-encodedSize(padded(1, "")[0]))
	if !Fits(padded(1, biggest)[0]) || Fits(padded(1, biggest+"x")[0]) || Fits(padded(1, strings.Repeat("<", 50_000))[0]) {
		t.Error("Fits doesn't go by the encoded size")
	}
	for _, test := range []struct {
		name, service string
		instances     []events.Instance
		parts         int
	}{
		{"gone", "web", []events.Instance{}, 1},
		{"small", "web", padded(100, "v1"), 1},
		{"many instances", "web", padded(3000, "v1"), 3},
		{"text that grows when encoded", "web", padded(10, strings.Repeat("<", 10_000)), 4},
		{"the biggest instances under the longest name", strings.Repeat("\x01", events.MaxNameBytes), padded(2, biggest), 3},
	} {
		t.Run(test.name, func(t *testing.T) {
			service := events.Service{Name: test.service, Instances: test.instances, Changes: Diff(nil, test.instances), Catalog: events.Catalog{Size: 1, Filter: "f"}}
			parts, err := SplitService(service)
			if err != nil || len(parts) != test.parts {
				t.Fatalf("%d parts and the error %v, want %d", len(parts), err, test.parts)
			}
			if whole := sendAndJoin(t, envelope(events.TypeServiceUpdated, service.Name), parts); !reflect.DeepEqual(*whole.Service, service) {
				t.Error("the joined parts differ from the service")
			}
		})
	}
}

func TestListingInParts(t *testing.T) {
	for count, want := range map[int]int{0: 1, 5000: 3} {
		listing := events.Listing{Services: []string{}, ResyncSeconds: 60}
		for i := range count {
			listing.Services = append(listing.Services, fmt.Sprintf("%0100d", i))
		}
		parts, err := SplitListing(listing)
		if err != nil || len(parts) != want {
			t.Fatalf("%d names: %d parts and the error %v, want %d", count, len(parts), err, want)
		}
		if whole := sendAndJoin(t, envelope(events.TypeCatalogListed, ""), parts); !reflect.DeepEqual(*whole.Listing, listing) {
			t.Errorf("%d names: the joined parts differ from the listing", count)
		}
	}
}

func TestSplitRefusesAnInstanceThatCannotFit(t *testing.T) {
	_, err := SplitService(events.Service{Name: "web", Instances: padded(1, strings.Repeat("x", events.MaxDataBytes))})
	if err == nil || !strings.Contains(err.Error(), "the limit is 245760") {
		t.Errorf("got %v, want an error with the limit", err)
	}
}
