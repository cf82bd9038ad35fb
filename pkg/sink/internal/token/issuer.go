package token

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/go-jose/go-jose/v4"
	"k8s.io/client-go/rest"
)

const (
	fetchTimeout = 3 * time.Second

	// Kubernetes lets every ServiceAccount read these.
	discoveryPath = "/.well-known/openid-configuration"
	keysPath      = "/openid/v1/jwks"
)

// Issuer is who signs the tokens, and with which keys.
type Issuer struct {
	Name string
	Keys jose.JSONWebKeySet
}

// FromAPIServer gives a function that asks the API server for its issuer. It doesn't follow jwks_uri, which may
// lead out of the cluster, since the API server has the same keys.
func FromAPIServer(client rest.Interface) func(context.Context) (Issuer, error) {
	return func(ctx context.Context) (Issuer, error) {
		ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
		defer cancel()
		discovery, err := get[struct{ Issuer string }](ctx, client, discoveryPath)
		if err != nil {
			return Issuer{}, err
		}
		keys, err := get[jose.JSONWebKeySet](ctx, client, keysPath)
		if err != nil {
			return Issuer{}, err
		}
		if discovery.Issuer == "" || len(keys.Keys) == 0 {
			return Issuer{}, errors.New("the API server states no issuer, or no key")
		}
		return Issuer{Name: discovery.Issuer, Keys: keys}, nil
	}
}

func get[T any](ctx context.Context, client rest.Interface, path string) (value T, err error) {
	body, err := client.Get().AbsPath(path).SetHeader("Accept", "application/json, */*").DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(body, &value)
	}
	if err != nil {
		return value, fmt.Errorf("reading %s from the API server: %w", path, err)
	}
	return value, nil
}
