// Package backlog stores the objects that some services should have, while a pause keeps them from being written.
//
// The format is base64 of a gzip of JSON values, one for each service. Later releases must be able to read it.
package backlog

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/internal/gzipped"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// The backlog is written with each renewal of a Lease, whose annotations can have 256 KiB in all.
const maxBytes, maxObjects = 96 << 10, 4000

type service struct {
	Name            string                 `json:"name"`
	ServiceEntries  []*istio.ServiceEntry  `json:"serviceEntries,omitempty"`
	WorkloadEntries []*istio.WorkloadEntry `json:"workloadEntries,omitempty"`
}

// Backlog is the objects of some services.
type Backlog []service

// Collect takes no more services than could fit.
func Collect(services []string, objectsOf func(service string) []output.Object) (b Backlog) {
	for count := 0; len(services) > 0 && count < maxObjects; services = services[1:] {
		var stored output.Stored
		for _, object := range objectsOf(services[0]) {
			stored.Add(object)
		}
		for _, host := range stored.ServiceEntries {
			count += len(host.Spec.Endpoints)
		}
		b = append(b, service{services[0], stored.ServiceEntries, stored.WorkloadEntries})
		count = count + 1 + len(stored.WorkloadEntries)
	}
	return b
}

// Encode takes as many of the services as fit, each whole, and counts them. It gives "" for none.
func (b Backlog) Encode() (encoded string, kept int, err error) {
	lines := make([][]byte, len(b))
	for i, s := range b {
		lines[i], err = json.Marshal(s)
		if err != nil {
			return "", 0, err
		}
	}
	// What is too much costs the biggest services their place.
	slices.SortStableFunc(lines, func(a, b []byte) int { return len(a) - len(b) })
	for ; len(lines) > 0; lines = lines[:len(lines)*3/4] {
		packed, err := gzipped.Pack(gzipped.Small, func(w io.Writer) error {
			_, err := w.Write(bytes.Join(lines, []byte("\n")))
			return err
		})
		if err != nil {
			return "", 0, err
		}
		if len(packed) <= maxBytes {
			return gzipped.Text(packed), len(lines), nil
		}
	}
	return "", 0, nil
}

// Apply gives the stored objects with those of the backlog's services replaced.
func Apply(encoded string, stored output.Stored) (output.Stored, error) {
	if encoded == "" {
		return stored, nil
	}
	content, err := gzipped.UnpackText(encoded)
	if err != nil {
		return output.Stored{}, err
	}
	ahead := output.Stored{Foreign: stored.Foreign}
	replaced := map[string]bool{}
	for values := json.NewDecoder(bytes.NewReader(content)); ; {
		var s service
		if err := values.Decode(&s); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return output.Stored{}, err
		}
		if slices.Contains(s.WorkloadEntries, nil) || slices.ContainsFunc(s.ServiceEntries, func(host *istio.ServiceEntry) bool { return host == nil || len(host.Spec.Hosts) == 0 }) {
			return output.Stored{}, errors.New("it has an empty object")
		}
		replaced[s.Name] = true
		ahead.ServiceEntries = append(ahead.ServiceEntries, s.ServiceEntries...)
		ahead.WorkloadEntries = append(ahead.WorkloadEntries, s.WorkloadEntries...)
	}
	for _, object := range stored.Objects() {
		if !replaced[object.GetAnnotations()[translate.AnnotationService]] {
			ahead.Add(object)
		}
	}
	return ahead, nil
}
