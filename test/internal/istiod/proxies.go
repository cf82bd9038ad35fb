package istiod

import (
	"os"
	"path/filepath"

	"github.com/eventingconsul/eventing-consul/test/internal/certs"
	"github.com/eventingconsul/eventing-consul/test/internal/process"
)

// ServerName is in the certificate that istiod shows to proxies.
const ServerName = "istiod." + namespace + ".svc"

// Proxies has istiod serve real proxies as it does in a cluster: over TLS, and with certificates for those that
// show a ServiceAccount's token.
type Proxies struct {
	// Address is the host:port that they connect to.
	Address string
	// CA is the mesh's root.
	CA *certs.CA
}

// configure adds to istiod's flags and variables. Of two with the same name, the later one counts.
func (p *Proxies) configure(spec *process.Spec, caDir string) error {
	if err := os.MkdirAll(caDir, 0o700); err != nil {
		return err
	}
	files := map[string][]byte{"ca-cert.pem": p.CA.Cert, "ca-key.pem": p.CA.Key, "root-cert.pem": p.CA.Cert, "cert-chain.pem": p.CA.Cert}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(caDir, name), content, 0o600); err != nil {
			return err
		}
	}
	spec.Args = append(spec.Args, "--secureGRPCAddr="+p.Address)
	spec.Env = append(spec.Env,
		"ENABLE_CA_SERVER=true", "PILOT_CERT_PROVIDER=istiod", "ROOT_CA_DIR="+caDir,
		// Envoy's own build lacks Istio's filters for these.
		"PILOT_ENABLE_METADATA_EXCHANGE=false", "PILOT_ENABLE_ALPN_FILTER=false",
	)
	return nil
}
