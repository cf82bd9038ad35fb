package events

import (
	"errors"
	"fmt"
	"maps"
	"time"
)

const (
	// maxBufferedBytes is room for the biggest whole there can be.
	maxBufferedBytes = MaxParts * MaxEventBytes
	maxIncomplete    = 128
	// partsTimeout is how long parts wait for the rest. By then a repeat is on its way.
	partsTimeout = time.Minute
)

// ErrTooManyParts means that an Assembler has no room for another incomplete whole.
var ErrTooManyParts = errors.New("too many incomplete parts are waiting")

// Assembler joins the parts of one source's events, in bounded memory. The zero value is ready for use.
type Assembler struct {
	waiting map[wholeID]*partial
}

type wholeID struct {
	service  string // empty for a listing
	sequence Sequence
}

type partial struct {
	parts   map[int]Update
	count   int
	bytes   int
	started time.Time
}

// Add takes an update whose data had the given size, and returns the whole once it is complete.
func (a *Assembler) Add(now time.Time, update Update, size int) (whole Update, complete bool, err error) {
	part := update.Part()
	if part.Count <= 1 {
		return update, true, nil
	}
	id := wholeID{sequence: update.Sequence}
	if update.Service != nil {
		id.service = update.Service.Name
	}
	if !a.makeRoom(now, id, size) {
		return Update{}, false, ErrTooManyParts
	}
	waiting := a.waiting[id]
	if waiting == nil {
		waiting = &partial{parts: map[int]Update{}, count: part.Count, started: now}
		a.waiting[id] = waiting
	}
	if part.Count != waiting.count {
		return Update{}, false, fmt.Errorf("one part says %d parts and another says %d", waiting.count, part.Count)
	}
	if _, repeated := waiting.parts[part.Number]; !repeated {
		waiting.parts[part.Number] = update
		waiting.bytes += size
	}
	if len(waiting.parts) < waiting.count {
		return Update{}, false, nil
	}
	maps.DeleteFunc(a.waiting, func(other wholeID, _ *partial) bool {
		return other.service == id.service && other.sequence <= id.sequence
	})
	return waiting.join(), true, nil
}

func (a *Assembler) makeRoom(now time.Time, id wholeID, size int) bool {
	if a.waiting == nil {
		a.waiting = map[wholeID]*partial{}
	}
	maps.DeleteFunc(a.waiting, func(_ wholeID, p *partial) bool { return now.Sub(p.started) > partsTimeout })
	for _, waiting := range a.waiting {
		size += waiting.bytes
	}
	return size <= maxBufferedBytes && (a.waiting[id] != nil || len(a.waiting) < maxIncomplete)
}

func (p *partial) join() Update {
	whole := p.parts[1]
	if whole.Service != nil {
		service := *whole.Service
		service.Instances = []Instance{}
		service.Changes = nil
		service.Part = Part{}
		for number := 1; number <= p.count; number++ {
			service.Instances = append(service.Instances, p.parts[number].Service.Instances...)
			service.Changes = append(service.Changes, p.parts[number].Service.Changes...)
		}
		whole.Service = &service
		return whole
	}
	listing := *whole.Listing
	listing.Services = []string{}
	listing.Part = Part{}
	for number := 1; number <= p.count; number++ {
		listing.Services = append(listing.Services, p.parts[number].Listing.Services...)
	}
	whole.Listing = &listing
	return whole
}
