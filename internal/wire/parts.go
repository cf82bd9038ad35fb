package wire

import (
	"encoding/json"
	"fmt"

	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// maxItemsBytes leaves room in a part for the fields beside its lists, however they are escaped.
const maxItemsBytes = events.MaxDataBytes - 8*events.MaxNameBytes

// Fits reports whether an event has room for the instance.
func Fits(i events.Instance) bool {
	return sizeBound(i) <= maxItemsBytes || encodedSize(i) <= maxItemsBytes
}

// sizeBound is never below the encoded size, and spares nearly every instance from being encoded.
func sizeBound(i events.Instance) int {
	bound := 512
	add := func(texts ...string) {
		for _, text := range texts {
			bound += 6*len(text) + 48 // A byte takes six when it is escaped.
		}
	}
	add(i.ID, i.Kind, i.Address, i.Node.Name, i.Node.Address, i.Locality.Region, i.Locality.Zone, string(i.Health))
	add(i.Tags...)
	if i.AddressNode != nil {
		bound += sizeBound(events.Instance{Node: *i.AddressNode})
	}
	for _, entries := range []map[string]string{i.Meta, i.Node.Meta, i.Node.TaggedAddresses} {
		for key, value := range entries {
			add(key, value)
		}
	}
	for name := range i.Ports {
		add(name)
	}
	for tag, tagged := range i.TaggedAddresses {
		add(tag, tagged.Address)
	}
	return bound
}

// SplitService encodes a service as the data of one event, or of several where it is too big for one.
// Each instance must fit by itself.
func SplitService(s events.Service) ([][]byte, error) {
	if s.Instances == nil {
		s.Instances = []events.Instance{}
	}
	return split(s, func() []events.Service {
		head := s
		head.Instances = []events.Instance{}
		head.Changes = nil
		parts := packer[events.Service]{blank: head}
		for _, instance := range s.Instances {
			part := parts.withRoomFor(encodedSize(instance))
			part.Instances = append(part.Instances, instance)
		}
		for _, change := range s.Changes {
			part := parts.withRoomFor(encodedSize(change))
			part.Changes = append(part.Changes, change)
		}
		for i := range parts.packed {
			parts.packed[i].Part = events.Part{Number: i + 1, Count: len(parts.packed)}
		}
		return parts.packed
	})
}

// SplitListing encodes a listing as the data of one event, or of several where it is too big for one.
func SplitListing(l events.Listing) ([][]byte, error) {
	if l.Services == nil {
		l.Services = []string{}
	}
	return split(l, func() []events.Listing {
		head := l
		head.Services = nil
		parts := packer[events.Listing]{blank: head}
		for _, name := range l.Services {
			part := parts.withRoomFor(encodedSize(name))
			part.Services = append(part.Services, name)
		}
		for i := range parts.packed {
			parts.packed[i].Part = events.Part{Number: i + 1, Count: len(parts.packed)}
		}
		return parts.packed
	})
}

func split[T events.Service | events.Listing](whole T, inParts func() []T) ([][]byte, error) {
	data, err := json.Marshal(whole)
	if err != nil || len(data) <= events.MaxDataBytes {
		return [][]byte{data}, err
	}
	parts := inParts()
	if len(parts) > events.MaxParts {
		return nil, fmt.Errorf("%d bytes need %d parts, and the limit is %d", len(data), len(parts), events.MaxParts)
	}
	encoded := make([][]byte, len(parts))
	for i, part := range parts {
		encoded[i], err = json.Marshal(part)
		if err != nil {
			return nil, err
		}
		if len(encoded[i]) > events.MaxDataBytes {
			return nil, fmt.Errorf("part %d has %d bytes, and the limit is %d", i+1, len(encoded[i]), events.MaxDataBytes)
		}
	}
	return encoded, nil
}

// packer fills parts one after the other.
type packer[T events.Service | events.Listing] struct {
	blank  T
	packed []T
	room   int
}

func (p *packer[T]) withRoomFor(size int) *T {
	if size > p.room {
		p.packed = append(p.packed, p.blank)
		p.room = maxItemsBytes
	}
	p.room -= size
	return &p.packed[len(p.packed)-1]
}

// encodedSize is an item's size in a JSON list, with its comma.
func encodedSize[T events.Instance | events.Change | string](item T) int {
	data, err := json.Marshal(item)
	if err != nil {
		return maxItemsBytes + 1 // It fits no event, and so is left out or fails to be split.
	}
	return len(data) + 1
}
