package mcp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/broadcast"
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
	// mu also guards the fields of each client.
	mu  sync.Mutex
	all []*client
	// changed tells when own may give something else.
	changed broadcast.Signal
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
	// behind fires when that answer makes it fall behind, which nothing else would tell.
	behind *time.Timer
}

func (c *client) state(now time.Time) lease.IstiodState {
	switch {
	case !c.sentAt.IsZero() && now.Sub(c.sentAt) >= behindAfter:
		return lease.IstiodBehind
	case c.synced:
		return lease.IstiodSynced
	}
	return lease.IstiodWaiting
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
	added := &client{name: name, address: address, isPeer: isPeer, behind: time.AfterFunc(behindAfter, c.changed.Notify)}
	c.all = append(c.all, added)
	return added
}

func (c *clients) remove(gone *client) {
	c.mu.Lock()
	defer c.mu.Unlock()
	gone.behind.Stop()
	c.all = slices.DeleteFunc(c.all, func(other *client) bool { return other == gone })
	c.changed.Notify()
}

func (c *clients) noteWantsMeshConfig(asking *client) {
	c.mu.Lock()
	defer c.mu.Unlock()
	asking.wantsMeshConfig = true
	c.changed.Notify()
}

func (c *clients) noteSent(to *client) {
	c.mu.Lock()
	defer c.mu.Unlock()
	to.sentAt = time.Now()
	to.behind.Reset(behindAfter)
	c.changed.Notify()
}

func (c *clients) noteTaken(by *client) {
	c.mu.Lock()
	defer c.mu.Unlock()
	by.synced = true
	by.sentAt = time.Time{}
	by.behind.Stop()
	c.changed.Notify()
}

// relay takes a peer's report, which reportOf has made.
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

// own gives the istiods that are connected to this pod, in the order that they came.
func (c *clients) own(now time.Time) (istiods []lease.Istiod) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, client := range c.all {
		if !client.isPeer && client.wantsMeshConfig {
			istiods = append(istiods, lease.Istiod{Name: client.name, Address: client.address, State: client.state(now)})
		}
	}
	return istiods
}

// relayed gives the istiods of the pods that follow this one.
func (c *clients) relayed() (istiods []lease.Istiod) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, client := range c.all {
		istiods = append(istiods, client.relayed...)
	}
	return istiods
}
