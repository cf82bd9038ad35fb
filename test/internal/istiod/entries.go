package istiod

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	istio "istio.io/client-go/pkg/apis/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Entries are those that istiod has, from whichever of its configSources.
type Entries struct {
	ServiceEntries  []*istio.ServiceEntry
	WorkloadEntries []*istio.WorkloadEntry
}

// Entries reads a namespace's from istiod's debug interface.
func (d *Istiod) Entries(ctx context.Context, namespace string) (entries Entries, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.URL+"/debug/configz", nil)
	if err != nil {
		return Entries{}, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return Entries{}, err
	}
	defer response.Body.Close()
	var configs []json.RawMessage
	if err := json.NewDecoder(response.Body).Decode(&configs); err != nil {
		return Entries{}, fmt.Errorf("/debug/configz: %s: %w", response.Status, err)
	}
	for _, config := range configs {
		var head metav1.PartialObjectMetadata
		switch err = json.Unmarshal(config, &head); {
		case err != nil || head.Namespace != namespace:
		case head.Kind == "ServiceEntry":
			entries.ServiceEntries, err = appendDecoded(entries.ServiceEntries, config)
		case head.Kind == "WorkloadEntry":
			entries.WorkloadEntries, err = appendDecoded(entries.WorkloadEntries, config)
		}
		if err != nil {
			return Entries{}, err
		}
	}
	return entries, nil
}

func appendDecoded[T any](list []*T, config json.RawMessage) ([]*T, error) {
	decoded := new(T)
	return append(list, decoded), json.Unmarshal(config, decoded)
}
