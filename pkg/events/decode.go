package events

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/cloudevents/sdk-go/v2/event"
)

// Update is a decoded service or catalog event. Either Service or Listing is set.
type Update struct {
	Source   string
	Sequence Sequence
	Service  *Service
	Listing  *Listing
}

// Decode reads a service or catalog event and checks its form. It doesn't check the signature.
func Decode(e *event.Event) (Update, error) {
	sequence, err := ParseSequence(extension(e, ExtensionSequence))
	if err != nil {
		return Update{}, err
	}
	update := Update{Source: e.Source(), Sequence: sequence}
	switch {
	case IsServiceType(e.Type()):
		update.Service, err = decodeService(e)
	case e.Type() == TypeCatalogListed:
		update.Listing, err = decodeListing(e)
	default:
		err = fmt.Errorf("the type %.80q is neither a service event nor catalog.listed", e.Type())
	}
	if err != nil {
		return Update{}, err
	}
	if part := update.Part(); part != (Part{}) && (part.Number < 1 || part.Number > part.Count || part.Count > MaxParts) {
		return Update{}, fmt.Errorf("part %d of %d is out of range: the limit is %d parts", part.Number, part.Count, MaxParts)
	}
	return update, nil
}

// Part tells which part of a whole the update is. It is zero for a whole.
func (u Update) Part() Part {
	if u.Service != nil {
		return u.Service.Part
	}
	return u.Listing.Part
}

func decodeService(e *event.Event) (*Service, error) {
	var service Service
	if err := json.Unmarshal(e.Data(), &service); err != nil {
		return nil, fmt.Errorf("the data isn't a valid service: %w", err)
	}
	switch {
	case service.Name == "" || len(service.Name) > MaxNameBytes || service.Name != strings.ToLower(service.Name):
		return nil, fmt.Errorf("the name %.80q is not 1 to %d bytes in lower case", service.Name, MaxNameBytes)
	case Escape(service.Name) != e.Subject():
		return nil, fmt.Errorf("the subject %.80q is not the service %.80q", e.Subject(), service.Name)
	case service.Instances == nil:
		// A missing list must not be taken for an empty one, which removes the service.
		return nil, errors.New("the data has no list of instances")
	}
	return &service, nil
}

func decodeListing(e *event.Event) (*Listing, error) {
	var listing Listing
	if err := json.Unmarshal(e.Data(), &listing); err != nil {
		return nil, fmt.Errorf("the data isn't a valid list of services: %w", err)
	}
	if listing.Services == nil {
		return nil, errors.New("the data has no list of services")
	}
	return &listing, nil
}
