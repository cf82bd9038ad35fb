package knative

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/eventingconsul/eventing-consul/test/internal/clusterproxy"
	"github.com/eventingconsul/eventing-consul/test/internal/kube"
)

// ExposeIssuer serves the API server's issuer and keys as a Service, and gives the value for Knative's flag
// oidc-discovery-base-url. Its default, kubernetes.default.svc, leads nowhere in the local stack.
func ExposeIssuer(ctx context.Context, cluster *kube.Cluster, proxy *clusterproxy.Proxy) (string, error) {
	const service = "issuer"
	api := cluster.Client.Discovery().RESTClient()
	keys, err := api.Get().AbsPath("/openid/v1/jwks").DoRaw(ctx)
	if err != nil {
		return "", err
	}
	original, err := api.Get().AbsPath("/.well-known/openid-configuration").DoRaw(ctx)
	if err != nil {
		return "", err
	}
	var discovery struct {
		Issuer     string   `json:"issuer"`
		Keys       string   `json:"jwks_uri"`
		Algorithms []string `json:"id_token_signing_alg_values_supported"`
	}
	if err := json.Unmarshal(original, &discovery); err != nil {
		return "", err
	}
	discovery.Keys = "http://" + hostOf(service) + "/keys"
	rewritten, err := json.Marshal(discovery)
	if err != nil {
		return "", err
	}
	documents := map[string][]byte{"/keys": keys, "/.well-known/openid-configuration": rewritten}
	return proxy.Expose(ctx, Namespace, service, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(documents[r.URL.Path]) // A client that has gone needs no answer.
	}))
}
