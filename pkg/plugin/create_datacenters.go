package plugin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/eventingconsul/eventing-consul/pkg/plugin/internal/cluster"
)

// maxSinkSources is the limit in the IstioSink's CRD.
const maxSinkSources = 32

// perDatacenter gives a copy of a source for each datacenter, the agent's own first. Consul is asked from this machine.
func perDatacenter(ctx context.Context, c *cluster.Cluster, s *source, listAddress string) ([]*source, error) {
	asked := s.DeepCopy()
	if listAddress != "" {
		setAddresses(&asked.Spec.Consul, listAddress)
	}
	datacenters, err := new(access).datacenters(ctx, asked, secretsOf(ctx, c, s.Namespace))
	if err != nil {
		return nil, fmt.Errorf("the datacenters can't be listed from this machine, so nothing was created (use --list-address to list them at another address): %w", err)
	}
	all := make([]*source, len(datacenters))
	for i, datacenter := range datacenters {
		all[i] = s.DeepCopy()
		all[i].Spec.Consul.Datacenter = datacenter
		if i > 0 {
			all[i].Name = datacenterSourceName(s.Name, datacenter)
		}
	}
	return all, nil
}

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// datacenterSourceName adds a hash where it has to rewrite, so that us_east and us-east stay apart.
func datacenterSourceName(base, datacenter string) string {
	name := base + "-" + strings.ToLower(datacenter)
	if len(name) <= validation.DNS1123LabelMaxLength && len(validation.IsDNS1123Subdomain(name)) == 0 {
		return name
	}
	slug := notInNames.ReplaceAllString(name, "-")
	return fmt.Sprintf("%s-%.4x", strings.Trim(fmt.Sprintf("%.54s", slug), "-"), sha256.Sum256([]byte(name)))
}

// existingSources finds those of an earlier run. It fails where a name is taken by a source of another datacenter.
func existingSources(ctx context.Context, c *cluster.Cluster, wanted []*source) (map[string]*source, error) {
	existing := map[string]*source{}
	for i, s := range wanted {
		found, err := c.Sources.Get(ctx, s.Namespace, s.Name)
		if apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		watched := cmp.Or(found.Spec.Consul.Datacenter, found.Status.Datacenter)
		if isOwn := watched == "" && i == 0; found.Spec.Consul.Peer != "" || !isOwn && !strings.EqualFold(watched, s.Spec.Consul.Datacenter) {
			return nil, fmt.Errorf("ConsulSource %s exists and doesn't watch the datacenter %s, so nothing was created: choose another NAME", s.Name, s.Spec.Consul.Datacenter)
		}
		existing[s.Name] = found
	}
	return existing, nil
}
