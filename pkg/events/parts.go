package events

import (
	"encoding/json"
	"fmt"
)

// Part numbers the events that share one sequence. Their lists, joined in order, are the whole.
type Part struct {
	// number is the position of this part, starting at 1.
	Number int `json:"number"`
	// count is the total number of parts.
	Count int `json:"count"`
}

const (
	// MaxParts bounds the parts of one service or listing.
	MaxParts = 256
	// MaxNameBytes bounds a service's name.
	MaxNameBytes = 1024
	// maxItemsBytes leaves room in a part for the fields beside its lists, however they are escaped.
	maxItemsBytes = MaxDataBytes - 8*MaxNameBytes
)

// Fits reports whether an event has room for the instance.
func (i Instance) Fits() bool {
	return i.sizeBound() <= maxItemsBytes || encodedSize(i) <= maxItemsBytes
}

// sizeBound is never below the encoded size, and spares nearly every instance from being encoded.
func (i Instance) sizeBound() int {
	bound := 512
	add := func(texts ...string) {
		for _, text := range texts {
			bound += 6*len(text) + 48 // A byte takes six when it is escaped.
		}
	}
	add(i.ID, i.Kind, i.Address, i.Node.Name, i.Node.Address, i.Locality.Region, i.Locality.Zone, string(i.Health))
	add(i.Tags...)
	if i.AddressNode != nil {
		bound += Instance{Node: *i.AddressNode}.sizeBound()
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

// Split encodes the service as the data of one event, or of several where it is too big for one.
// Each instance must fit by itself.
func (s Service) Split() ([][]byte, error) {
	if s.Instances == nil {
		s.Instances = []Instance{}
	}
	return split(s, func() []Service {
		head := s
		head.Instances = []Instance{}
		head.Changes = nil
		parts := packer[Service]{blank: head}
		for _, instance := range s.Instances {
			part := parts.withRoomFor(encodedSize(instance))
			part.Instances = append(part.Instances, instance)
		}
		for _, change := range s.Changes {
			part := parts.withRoomFor(encodedSize(change))
			part.Changes = append(part.Changes, change)
		}
		for i := range parts.packed {
			parts.packed[i].Part = Part{Number: i + 1, Count: len(parts.packed)}
		}
		return parts.packed
	})
}

// Split encodes the listing as the data of one event, or of several where it is too big for one.
func (l Listing) Split() ([][]byte, error) {
	if l.Services == nil {
		l.Services = []string{}
	}
	return split(l, func() []Listing {
		head := l
		head.Services = nil
		parts := packer[Listing]{blank: head}
		for _, name := range l.Services {
			part := parts.withRoomFor(encodedSize(name))
			part.Services = append(part.Services, name)
		}
		for i := range parts.packed {
			parts.packed[i].Part = Part{Number: i + 1, Count: len(parts.packed)}
		}
		return parts.packed
	})
}

func split[T Service | Listing](whole T, inParts func() []T) ([][]byte, error) {
	data, err := json.Marshal(whole)
	if err != nil || len(data) <= MaxDataBytes {
		return [][]byte{data}, err
	}
	parts := inParts()
	if len(parts) > MaxParts {
		return nil, fmt.Errorf("%d bytes need %d parts, and the limit is %d", len(data), len(parts), MaxParts)
	}
	encoded := make([][]byte, len(parts))
	for i, part := range parts {
		encoded[i], err = json.Marshal(part)
		if err != nil {
			return nil, err
		}
		if len(encoded[i]) > MaxDataBytes {
			return nil, fmt.Errorf("part %d has %d bytes, and the limit is %d", i+1, len(encoded[i]), MaxDataBytes)
		}
	}
	return encoded, nil
}

// packer fills parts one after the other.
type packer[T Service | Listing] struct {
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
func encodedSize[T Instance | Change | string](item T) int {
	data, err := json.Marshal(item)
	if err != nil {
		return maxItemsBytes + 1 // It fits no event, and so is left out or fails its Split.
	}
	return len(data) + 1
}
