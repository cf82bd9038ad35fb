package faultproxy

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
)

// These model Consul Enterprise and cluster peering, going by Consul's source. Neither has run against them.

const (
	listPath     = "/v1/catalog/services"
	summaryPath  = "/v1/internal/ui/services"
	peeringsPath = "/v1/peering/"
)

// Namespace makes the catalog that of an Enterprise namespace, which doesn't list the service "consul".
func Namespace(name string) Fault { return scope("ns", "/v1/namespace/", name) }

// Partition is Namespace for an admin partition.
func Partition(name string) Fault { return scope("partition", "/v1/partition/", name) }

func scope(parameter, objectsPath, name string) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		asked := r.URL.Query().Get(parameter)
		r = without(r, parameter)
		switch {
		case strings.HasPrefix(r.URL.Path, objectsPath):
			serveObject(w, r, objectsPath+name, map[string]string{"Name": name})
		case r.URL.Path == "/v1/internal/acl/authorize":
			authorizeUnscoped(w, r, next)
		case r.URL.Path == listPath:
			edit(w, r, next, func(services *map[string][]string) {
				for service := range *services {
					// The default scope has only Consul's own service, and an unknown one has nothing.
					if own := service == "consul"; own && asked != "" || !own && asked != name {
						delete(*services, service)
					}
				}
			})
		case strings.HasPrefix(r.URL.Path, healthPath) && asked != name:
			edit(w, r, next, none)
		default:
			next.ServeHTTP(w, r)
		}
	}
}

// authorizeUnscoped leaves out the fields that only Enterprise accepts.
func authorizeUnscoped(w http.ResponseWriter, r *http.Request, next http.Handler) {
	var questions []struct{ Resource, Segment, Access string }
	var body bytes.Buffer
	if err := errors.Join(json.NewDecoder(r.Body).Decode(&questions), json.NewEncoder(&body).Encode(questions)); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	r.Body, r.ContentLength = io.NopCloser(&body), int64(body.Len())
	next.ServeHTTP(w, r)
}

// Peering imports the services of another Consul, as Consul does from 1.14. Only a service's health and the UI's
// list obey ?peer=. Every other endpoint answers about the local cluster, and an unknown peer has no services.
// The list also has a row for a proxy's destination, and as on Enterprise one of another namespace.
func Peering(name string, exporter http.Handler) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		asked := r.URL.Query().Get("peer")
		switch {
		case strings.HasPrefix(r.URL.Path, peeringsPath):
			serveObject(w, r, peeringsPath+name, map[string]string{"Name": name, "State": "ACTIVE"})
		case asked == "" || r.URL.Path != summaryPath && !strings.HasPrefix(r.URL.Path, healthPath):
			next.ServeHTTP(w, r)
		case asked != name:
			edit(w, r, next, none)
		case r.URL.Path == summaryPath:
			edit(w, without(r, "peer", "dc"), exporter, func(rows *[]summary) {
				*rows = slices.DeleteFunc(*rows, func(row summary) bool { return row.Name == "consul" })
				for i := range *rows {
					(*rows)[i].PeerName = name
					(*rows)[i].InstanceCount = len((*rows)[i].Nodes)
				}
				*rows = append(*rows, summary{Name: "destination", PeerName: name}, summary{Name: "elsewhere", PeerName: name, Namespace: "other", InstanceCount: 1})
			})
		default:
			exporter.ServeHTTP(w, without(r, "peer", "dc"))
		}
	}
}

type summary struct {
	Name, PeerName string
	Namespace      string `json:",omitempty"`
	Tags, Nodes    []string
	InstanceCount  int
}

func none(rows *[]json.RawMessage) { *rows = []json.RawMessage{} }

func serveObject(w http.ResponseWriter, r *http.Request, path string, object map[string]string) {
	if r.URL.Path != path {
		http.NotFound(w, r)
		return
	}
	if err := json.NewEncoder(w).Encode(object); err != nil {
		panic(http.ErrAbortHandler)
	}
}
