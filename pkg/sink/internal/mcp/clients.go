package mcp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// behindAfter is how long an istiod may take over an answer before the status says so.
const behindAfter = 20 * time.Second

// peerReport is a type of request in which a peer tells of its istiods, each as state/address/name.
const peerReport kind = "consul.knative.dev/istiods"

const meshConfig kind = "core/v1alpha1/MeshConfig"

// clients is who is connected to a pod.
type clients struct {
	mu  sync.Mutex
	all sets.Set[*client]
}

type client struct {
	name, address string
	isPeer        bool
	// wantsMeshConfig tells an istiod from a tool that only reads the entries.
	wantsMeshConfig bool
	// relayed are a peer's istiods.
	relayed []lease.Istiod
	// synced means that it has taken an answer. sentAt is of one that it has yet to take.
	synced bool
	sentAt time.Time
}

// clientName takes the pod and the namespace from a node ID, such as sidecar~10.0.0.1~istiod-x.istio-system~domain.
func clientName(nodeID string) string {
	if parts := strings.Split(nodeID, "~"); len(parts) == 4 {
		nodeID = parts[2]
	}
	return fmt.Sprintf("%.128s", events.Escape(cmp.Or(nodeID, "unnamed")))
}

func (c *clients) add(name, address string, isPeer bool) *client {
	c.mu.Lock()
	defer c.mu.Unlock()
	added := &client{name: name, address: address, isPeer: isPeer}
	c.all = c.all.Clone().Insert(added)
	return added
}

func (c *clients) remove(gone *client) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.all.Delete(gone)
}

func (c *clients) noteWantsMeshConfig(asking *client) {
	c.mu.Lock()
	defer c.mu.Unlock()
	asking.wantsMeshConfig = true
}

func (c *clients) noteSent(now time.Time, to *client) {
	c.mu.Lock()
	defer c.mu.Unlock()
	to.sentAt = now
}

func (c *clients) noteTaken(by *client) {
	c.mu.Lock()
	defer c.mu.Unlock()
	by.synced, by.sentAt = true, time.Time{}
}

func (c *clients) relay(peer *client, report []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	peer.relayed = nil
	for _, line := range report {
		state, rest, _ := strings.Cut(line, "/")
		address, name, _ := strings.Cut(rest, "/")
		peer.relayed = append(peer.relayed, lease.Istiod{Name: name, Address: address, State: lease.IstiodState(state)})
	}
}

func reportOf(istiods []lease.Istiod) (report []string) {
	for _, istiod := range istiods {
		report = append(report, string(istiod.State)+"/"+istiod.Address+"/"+istiod.Name)
	}
	return report
}

// Istiods gives those that are connected to this pod, or to a pod that follows it.
func (s *Server) Istiods(now time.Time) []lease.Istiod { return s.clients.istiods(now, true) }

func (c *clients) istiods(now time.Time, withRelayed bool) (istiods []lease.Istiod) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for client := range c.all {
		if !client.isPeer && client.wantsMeshConfig {
			istiods = append(istiods, lease.Istiod{Name: client.name, Address: client.address, State: client.state(now)})
		} else if withRelayed {
			istiods = append(istiods, client.relayed...)
		}
	}
	slices.SortFunc(istiods, func(a, b lease.Istiod) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.State, b.State)) })
	return istiods
}

func (c *client) state(now time.Time) lease.IstiodState {
	switch {
	case !c.sentAt.IsZero() && now.Sub(c.sentAt) > behindAfter:
		return lease.IstiodBehind
	case c.synced:
		return lease.IstiodSynced
	}
	return lease.IstiodWaiting
}
