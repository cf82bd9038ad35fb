package reconciler

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"go.uber.org/zap"
	istio "istio.io/client-go/pkg/apis/networking/v1"
	istioclient "istio.io/client-go/pkg/clientset/versioned/typed/networking/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/pager"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	sinklisters "github.com/eventingconsul/eventing-consul/pkg/client/listers/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/mcp"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// census is what the hosts of all sinks, also of deleted ones, mean for each sink. It is taken when a sink comes or
// goes. In between, each keeps to its share of the addresses and to the namespaces that it has rights in, so the
// controller needn't watch their busy entries.
type census struct {
	sinks      sinklisters.IstioSinkLister
	entries    istioclient.NetworkingV1Interface
	configMaps coreclient.ConfigMapsGetter

	mu sync.Mutex
	// members are the sinks that it was taken for, the oldest first.
	members  []member
	findings map[types.NamespacedName]finding
}

type member struct {
	name            types.NamespacedName
	uid             types.UID
	hasDefaultRange bool
}

// finding is one sink's part of a census.
type finding struct {
	share clusterview.Share
	// namespaces are the others in which it has hosts, as an earlier sink of its name may have left them.
	namespaces sets.Set[string]
}

func (c *census) of(ctx context.Context, sink *sinks.IstioSink) (finding, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	all, err := c.sinks.List(labels.Everything())
	if err != nil {
		return finding{}, err
	}
	if members := membersOf(all); !slices.Equal(members, c.members) {
		hosts, err := c.readHosts(ctx, members)
		if err != nil {
			return finding{}, fmt.Errorf("reading the hosts of all sinks: %w", err)
		}
		c.members = members
		c.findings = findingsOf(members, hosts)
	}
	return c.findings[nameOf(sink)], nil
}

// keep forgets the namespaces that a sink has left since, or can't be given rights in.
func (c *census) keep(sink *sinks.IstioSink, granted []sinks.ClaimNamespace) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found, isMember := c.findings[nameOf(sink)]
	if !isMember {
		return
	}
	kept := sets.New[string]()
	for _, namespace := range granted {
		kept.Insert(namespace.Name)
	}
	found.namespaces = found.namespaces.Intersection(kept)
	c.findings[nameOf(sink)] = found
}

func membersOf(all []*sinks.IstioSink) (members []member) {
	slices.SortFunc(all, func(a, b *sinks.IstioSink) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	for _, sink := range all {
		own, err := netip.ParsePrefix(strings.TrimSpace(sink.Spec.WithDefaults().VirtualIPRange))
		members = append(members, member{name: nameOf(sink), uid: sink.UID, hasDefaultRange: err == nil && own.Masked() == clusterview.SharedRange})
	}
	return members
}

// host is the little that a census needs of a sink's ServiceEntry.
type host struct {
	sink      types.NamespacedName
	namespace string
	addresses []string
}

func hostOf(entry *istio.ServiceEntry) host {
	return host{sink: translate.SinkOf(entry), namespace: entry.Namespace, addresses: entry.Spec.Addresses}
}

func (c *census) readHosts(ctx context.Context, members []member) (hosts []host, err error) {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return c.entries.ServiceEntries(metav1.NamespaceAll).List(ctx, options)
	})
	err = pages.EachListItem(ctx, metav1.ListOptions{LabelSelector: translate.LabelSink}, func(item runtime.Object) error {
		hosts = append(hosts, hostOf(item.(*istio.ServiceEntry)))
		return nil
	})
	if unlessGone(err) != nil { // Istio may be installed later.
		return nil, err
	}
	if len(members) == 1 { // Its snapshot concerns nobody else.
		return hosts, nil
	}
	for _, m := range members {
		served, err := c.readSnapshot(ctx, m.name)
		if err != nil {
			return nil, err
		}
		for _, entry := range served {
			hosts = append(hosts, host{sink: m.name, namespace: m.name.Namespace, addresses: entry.Spec.Addresses})
		}
	}
	return hosts, nil
}

// readSnapshot gives the hosts that a sink serves by MCP. One whose snapshot isn't whole serves none from that.
func (c *census) readSnapshot(ctx context.Context, sink types.NamespacedName) ([]*istio.ServiceEntry, error) {
	name := workload.Name("IstioSink", sink.Name)
	list, err := c.configMaps.ConfigMaps(sink.Namespace).List(ctx, metav1.ListOptions{LabelSelector: mcp.LabelSnapshot + "=" + name})
	if err != nil || len(list.Items) == 0 {
		return nil, err
	}
	shards := make([]*corev1.ConfigMap, len(list.Items))
	for i := range shards {
		shards[i] = &list.Items[i]
	}
	saved, err := mcp.Saved(name, shards)
	if err != nil {
		logging.FromContext(ctx).Infow("A sink's snapshot has no hosts to take into account", "sink", sink.String(), zap.Error(err))
	}
	return saved.ServiceEntries, nil
}

func findingsOf(members []member, hosts []host) map[types.NamespacedName]finding {
	var sharing []string
	for _, m := range members {
		if m.hasDefaultRange {
			sharing = append(sharing, m.name.String())
		}
	}
	shares := clusterview.ShareOut(sharing)
	findings := map[types.NamespacedName]finding{}
	for _, m := range members {
		found := finding{namespaces: sets.New[string]()}
		for _, h := range hosts {
			if h.sink == m.name && h.namespace != m.name.Namespace {
				found.namespaces.Insert(h.namespace)
			}
		}
		if m.hasDefaultRange {
			found.share = shares[slices.Index(sharing, m.name.String())]
			found.share.Taken = takenFrom(m.name, found.share, hosts)
		}
		findings[m.name] = found
	}
	return findings
}

// takenFrom gives the addresses that other sinks have within one's share.
func takenFrom(sink types.NamespacedName, share clusterview.Share, hosts []host) (taken []netip.Addr) {
	for _, h := range hosts {
		if h.sink == sink || len(h.addresses) == 0 {
			continue
		}
		address, err := netip.ParseAddr(h.addresses[0])
		if err == nil && clusterview.SharedRange.Contains(address) && share.Covers(address) {
			taken = append(taken, address)
		}
	}
	slices.SortFunc(taken, netip.Addr.Compare)
	return slices.Compact(taken)
}
