package consul

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/eventingconsul/eventing-consul/internal/clock"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

const (
	// LongestWait bounds Query.Wait.
	LongestWait = 150 * time.Second
	// credentialsPeriod is how often the files with the credentials are read.
	credentialsPeriod = time.Second

	listPath         = "/v1/catalog/services"
	keysPath         = "/v1/kv/"
	nodeServicesPath = "/v1/catalog/node-services/"
	nodeChecksPath   = "/v1/health/node/"
)

// Client talks to one datacenter. It outlasts every fault: it follows rotated credentials, renews its login,
// slows down when Consul says so, and fails over to another address.
type Client struct {
	config   Config
	link     *link
	failover *failover
	// login is nil where the token is given.
	login    *login
	throttle throttle
	outage   outage
	errorLog errorLog
	// lastListed is some service that the token could read.
	lastListed atomic.Pointer[string]
}

// NewClient makes a client. It doesn't contact Consul.
func NewClient(config Config) *Client {
	if config.WarningsChanged == nil {
		config.WarningsChanged = func() {}
	}
	c := &Client{config: config, link: newLink(config), throttle: throttle{turn: semaphore.NewWeighted(1), changed: config.WarningsChanged}}
	c.errorLog.counter = config.Errors
	c.failover = &failover{config: config, link: c.link, errorLog: &c.errorLog, woken: clock.NewSignal()}
	if config.login != nil {
		c.login = &login{config: config, link: c.link, failover: c.failover, errorLog: &c.errorLog, woken: clock.NewSignal()}
	}
	c.lastListed.Store(new("consul"))
	return c
}

// Connect finds an address that answers, and logs in if the configuration says so. It can be tried again.
func (c *Client) Connect(ctx context.Context) error {
	c.config.Errors.Add(ctx, 0, ReasonConsulError) // A counter that first shows at 1 has no increase to alert on.
	c.link.readCredentials()
	if err := c.link.credentialsError(); err != nil {
		return err
	}
	if err := c.failover.choose(ctx, c.config.Addresses); err != nil || c.login == nil {
		return err
	}
	c.login.logIn(ctx)
	return c.login.failure()
}

// Maintain looks after the credentials and the address until the context ends. It follows Connect.
func (c *Client) Maintain(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { c.failover.run(ctx) })
	if c.login != nil {
		work.Go(func() { c.login.run(ctx) })
	}
	for clock.Sleep(ctx, credentialsPeriod) {
		c.link.readCredentials()
	}
}

// Close logs out, and ends every connection. It works with a context that has ended.
func (c *Client) Close(ctx context.Context) {
	if c.login != nil {
		c.login.logOut(ctx, c.link.route().token)
	}
	c.link.close()
}

// Origin names the datacenter once Connect has succeeded, even where the Config doesn't.
func (c *Client) Origin() events.Origin { return c.link.route().origin }

// Address is the one in use, or the first to try.
func (c *Client) Address() string {
	if p := c.link.route().pool; p != nil {
		return p.address.String()
	}
	return c.config.Addresses[0].String()
}

// Multiplexed reports whether many queries share one connection. It follows Connect.
func (c *Client) Multiplexed() bool { return c.link.route().pool.multiplexed }

// Capacity is how many queries may be open at once. It follows Connect.
func (c *Client) Capacity() int {
	if c.Multiplexed() {
		return c.config.MaxConnections * streamsPerConnection
	}
	return c.config.MaxConnections
}

// HasToken is false where requests are anonymous.
func (c *Client) HasToken() bool { return c.link.route().token != "" }

// Warnings tells why the client works in a slower or less safe way than usual, and when time alone may change that.
func (c *Client) Warnings() (warnings []error, until time.Time) {
	until, slowed := c.throttle.warning(time.Now())
	warnings = []error{slowed, c.failover.warning()}
	if c.login != nil {
		warnings = append(warnings, c.login.failure())
	}
	return slices.DeleteFunc(warnings, func(warning error) bool { return warning == nil }), until
}

// InOutage reports whether the list of services has failed for so long that all which was read is in doubt.
func (c *Client) InOutage() bool { return c.outage.isOn(time.Now()) }

// IsPacedOut reports whether an error is one of a rate limit that slowing down is about to meet.
func (c *Client) IsPacedOut(err error) bool {
	return ReasonOf(err) == ReasonRateLimited && c.throttle.isHelping(time.Now())
}

// Datacenters lists the datacenters that are federated with the agent's, and that one too.
func (c *Client) Datacenters(ctx context.Context) ([]string, error) {
	reply, err := call[[]string](ctx, c, request{path: "/v1/catalog/datacenters"})
	return reply.Value, err
}

// Services lists the catalog, by lower-cased name. It fails where the list is empty for a lack of permission.
func (c *Client) Services(ctx context.Context, query Query) (Reply[map[string]Listed], error) {
	list := c.listLocal
	if c.config.Origin.Peer != "" {
		list = c.listImported
	}
	began := time.Now()
	reply, err := list(ctx, query)
	if query.ToLeader() && ctx.Err() == nil {
		c.outage.noteList(began, err)
	}
	services := make(map[string]Listed, len(reply.Value))
	for spelling, tags := range reply.Value {
		name := strings.ToLower(spelling)
		other := services[name]
		services[name] = Listed{Spelling: max(spelling, other.Spelling), Tags: sortedSet(append(tags, other.Tags...))}
	}
	return Reply[map[string]Listed]{services, reply.Meta}, err
}

func (c *Client) listLocal(ctx context.Context, query Query) (Reply[map[string][]string], error) {
	reply, err := get[map[string][]string](ctx, c, request{path: listPath, Query: query, urgent: query.After == 0})
	if err != nil {
		return reply, err
	}
	if reply.FromLeader {
		c.failover.noteListIndex(reply.Index)
	}
	for service := range reply.Value {
		c.lastListed.Store(&service)
		return reply, nil
	}
	// A token that is narrow on purpose may read the last service that left, and no other.
	mayBeEmpty, err := c.MayBeEmpty(ctx, reply.Meta, Permission{ServiceResource, *c.lastListed.Load()})
	if err == nil && !mayBeEmpty {
		err = errCatalogEmpty
	}
	return reply, err
}

// listImported asks the endpoint of Consul's UI, since the catalog's own list ignores the peer and gives local services.
func (c *Client) listImported(ctx context.Context, query Query) (Reply[map[string][]string], error) {
	peer := c.config.Origin.Peer
	reply, err := get[[]struct {
		Name, PeerName, Namespace string
		Tags                      []string
		InstanceCount             int
	}](ctx, c, request{path: "/v1/internal/ui/services", params: url.Values{"peer": {peer}}, Query: query, urgent: query.After == 0})
	list := Reply[map[string][]string]{map[string][]string{}, reply.Meta}
	for _, row := range reply.Value {
		// A proxy's destination has a row with no instances, and Enterprise has the rows of every namespace.
		if strings.EqualFold(row.PeerName, peer) && row.InstanceCount > 0 && c.isInNamespace(row.Namespace) {
			list.Value[row.Name] = append(list.Value[row.Name], row.Tags...)
		}
	}
	switch {
	case err != nil || len(list.Value) > 0:
		return list, err
	case reply.Filtered:
		return list, Errorf(ReasonCatalogEmpty, "the token isn't allowed to read any service of the peer %q: give it service:read", peer)
	}
	// An unknown peer has no services either, and a Consul without peering lists its own.
	r := request{path: "/v1/peering/" + peer, params: url.Values{"ns": {""}}, expected: []int{http.StatusNotFound, http.StatusForbidden}}
	_, err = call[struct{}](ctx, c, r)
	switch {
	case !r.expects(err):
		return list, err
	case statusOf(err) == http.StatusNotFound:
		return list, Errorf(ReasonUnknownPeer, "Consul has no peer %q; peering needs Consul 1.13 or newer", peer)
	}
	return list, Errorf(ReasonCatalogEmpty, "Consul lists no service of the peer %q, and the token lacks peering:read to confirm that", peer)
}

// isInNamespace takes the namespace of a row, which only Enterprise gives.
func (c *Client) isInNamespace(namespace string) bool {
	return namespace == "" || strings.EqualFold(namespace, cmp.Or(c.config.Origin.Namespace, "default"))
}

// Instances reads a service's instances with their health, sorted by node and ID.
func (c *Client) Instances(ctx context.Context, service string, query Query) (Reply[[]events.Instance], error) {
	reply, err := get[[]healthEntry](ctx, c, request{path: "/v1/health/service/" + service, params: url.Values{"peer": {c.config.Origin.Peer}}, Query: query})
	return Reply[[]events.Instance]{Value: c.sortedInstances(reply.Value), Meta: reply.Meta}, err
}

// sortedInstances is apart from Instances so that its big frame isn't on the stack of each waiting query.
func (c *Client) sortedInstances(entries []healthEntry) []events.Instance {
	instances := make([]events.Instance, len(entries))
	for i, entry := range entries {
		instances[i] = c.config.Redactor.instance(entry.instance())
	}
	slices.SortFunc(instances, events.CompareInstances)
	return instances
}

// InstancesMeta gives what Instances would say about its reply. With a filter that matches nothing it costs Consul half as much.
func (c *Client) InstancesMeta(ctx context.Context, service string) (Meta, error) {
	reply, err := c.Instances(ctx, service, Query{Filter: `Node.Node == ""`, Stale: true})
	return reply.Meta, err
}

// Nodes reads the nodes, by name.
func (c *Client) Nodes(ctx context.Context, query Query) (Reply[map[string]events.Node], error) {
	reply, err := get[[]node](ctx, c, request{path: "/v1/catalog/nodes", Query: query})
	nodes := make(map[string]events.Node, len(reply.Value))
	for _, n := range reply.Value {
		nodes[n.Node] = c.config.Redactor.node(n.node())
	}
	return Reply[map[string]events.Node]{Value: nodes, Meta: reply.Meta}, err
}

// Checks reads the health checks.
func (c *Client) Checks(ctx context.Context, query Query) (Reply[map[CheckKey]Check], error) {
	reply, err := get[[]struct {
		check
		Node, Name, ServiceName string
	}](ctx, c, request{path: "/v1/health/state/any", Query: query})
	checks := make(map[CheckKey]Check, len(reply.Value))
	for _, raw := range reply.Value {
		checks[CheckKey{raw.Node, raw.CheckID}] = Check{
			Name: c.config.Redactor.text(raw.Name), Service: strings.ToLower(raw.ServiceName), ServiceID: raw.ServiceID, Health: raw.health(),
		}
	}
	return Reply[map[CheckKey]Check]{Value: checks, Meta: reply.Meta}, err
}

// Keys reads the keys under a prefix. Those that the token may not read are left out.
func (c *Client) Keys(ctx context.Context, prefix string, query Query) (Reply[map[string]Pair], error) {
	return c.readPairs(ctx, request{path: keysPath + prefix, params: url.Values{"recurse": {"true"}}, Query: query})
}

// Key reads one key, if it exists. It fails where the token may not read it.
func (c *Client) Key(ctx context.Context, key string, query Query) (Reply[map[string]Pair], error) {
	return c.readPairs(ctx, request{path: keysPath + key, Query: query})
}

func (c *Client) readPairs(ctx context.Context, r request) (Reply[map[string]Pair], error) {
	r.expected = []int{http.StatusNotFound}
	reply, err := get[[]Pair](ctx, c, r)
	if r.expects(err) {
		err = nil
	}
	pairs := make(map[string]Pair, len(reply.Value))
	for _, pair := range reply.Value {
		pairs[pair.Key] = pair
	}
	return Reply[map[string]Pair]{pairs, reply.Meta}, err
}

// IsKeyHidden asks the leader whether the token may read a key: a list leaves such a key out, but a read of it alone
// is refused. It is false for a key that no URL can name, such as a//b, and for one that newer versions refuse to look up.
func (c *Client) IsKeyHidden(ctx context.Context, key string) (bool, error) {
	r := request{path: keysPath + key, expected: []int{
		http.StatusForbidden, http.StatusNotFound, http.StatusBadRequest, http.StatusMovedPermanently, http.StatusTemporaryRedirect,
	}}
	_, err := call[[]struct{}](ctx, c, r)
	if r.expects(err) {
		return statusOf(err) == http.StatusForbidden, nil
	}
	return false, err
}

// UserEvents reads the last 256 events that the agent saw, by ID. The index is a hash, and doesn't grow.
func (c *Client) UserEvents(ctx context.Context, query Query) (Reply[map[string]UserEvent], error) {
	// An agent lists its own datacenter's events, whichever one it is asked for.
	if query.After == 0 {
		datacenter := c.Origin().Datacenter
		datacenters, err := call[[]string](ctx, c, request{path: "/v1/catalog/datacenters", Query: Query{Stale: true}})
		if err == nil && slices.Index(datacenters.Value, datacenter) != 0 {
			err = Errorf(ReasonConsulError, "they can only be read from an agent in the datacenter %.64q: set consul.address to one", datacenter)
		}
		if err != nil {
			return Reply[map[string]UserEvent]{}, err
		}
	}
	reply, err := get[[]UserEvent](ctx, c, request{path: "/v1/event/list", Query: query})
	reply.Lagging = false // The agent answers by itself.
	fired := make(map[string]UserEvent, len(reply.Value))
	for _, one := range reply.Value {
		fired[one.ID] = one
	}
	return Reply[map[string]UserEvent]{Value: fired, Meta: reply.Meta}, err
}

// NodeContent asks the leader what a node has. The endpoint /v1/catalog/node won't do: it filters by instance ID, as if
// that were the service's name.
func (c *Client) NodeContent(ctx context.Context, name string) (NodeContent, error) {
	services, err := get[struct {
		Node     *struct{}
		Services []Registration
	}](ctx, c, request{path: nodeServicesPath + name})
	if err != nil {
		return NodeContent{}, err
	}
	checks, err := get[[]StaticCheck](ctx, c, request{path: nodeChecksPath + name})
	return NodeContent{IsVisible: services.Value.Node != nil, Services: services.Value.Services, Checks: checks.Value}, err
}

// NodeServicesIndex gives an index that moves when a node's instances change.
func (c *Client) NodeServicesIndex(ctx context.Context, node string, query Query) (uint64, error) {
	query.Filter = `ID == ""`
	return c.index(ctx, nodeServicesPath+node, query)
}

// NodeChecksIndex does the same for its checks.
func (c *Client) NodeChecksIndex(ctx context.Context, node string, query Query) (uint64, error) {
	query.Filter = `CheckID == ""`
	return c.index(ctx, nodeChecksPath+node, query)
}

// CatalogIndex does the same for all instances.
func (c *Client) CatalogIndex(ctx context.Context, query Query) (uint64, error) {
	return c.index(ctx, listPath, query)
}

func (c *Client) index(ctx context.Context, path string, query Query) (uint64, error) {
	reply, err := get[json.RawMessage](ctx, c, request{path: path, Query: query})
	return reply.Index, err
}

// Transact makes all of the operations, or none. Without an error, it has made them unless some are refused.
func (c *Client) Transact(ctx context.Context, operations []Operation) ([]Refusal, error) {
	for _, operation := range operations {
		operation.setScope(Scope{Namespace: c.config.Origin.Namespace, Partition: c.config.Origin.Partition})
	}
	body, err := json.Marshal(operations)
	if err != nil {
		return nil, fmt.Errorf("encoding a transaction: %w", err)
	}
	reply, err := call[struct{ Errors []Refusal }](ctx, c, request{path: txnPath, body: body})
	return reply.Value.Errors, err
}

// PreparedQueries asks the leader for those that the token may read.
func (c *Client) PreparedQueries(ctx context.Context) (Reply[[]PreparedQuery], error) {
	reply, err := call[[]struct {
		ID, Name, Token string
		Service         struct{ Service string }
		Template        struct{ Type string }
	}](ctx, c, request{path: "/v1/query"})
	queries := make([]PreparedQuery, len(reply.Value))
	for i, raw := range reply.Value {
		queries[i] = PreparedQuery{ID: raw.ID, Name: raw.Name, Service: raw.Service.Service, Template: raw.Template.Type != "", OwnToken: raw.Token != ""}
	}
	return Reply[[]PreparedQuery]{queries, reply.Meta}, err
}

// Execute has Consul execute a prepared query. Consul shuffles the instances.
func (c *Client) Execute(ctx context.Context, prepared PreparedQuery, query Query) (Reply[map[Placement][]events.Instance], error) {
	r := request{path: "/v1/query/" + prepared.ID + "/execute", Query: query, expected: []int{http.StatusNotFound}}
	reply, err := call[struct {
		// Results from a peer have its name, and no datacenter.
		Datacenter, PeerName string
		Nodes                []healthEntry
	}](ctx, c, r)
	switch {
	case r.expects(err) && strings.Contains(err.Error(), "Query not found"):
		err = ErrNoSuchQuery
	case prepared.OwnToken && isUnknownToken(err):
		err = Errorf(ReasonUnreadable, "the prepared query has a token of its own, and can't be executed: %v", err)
	}
	results := map[Placement][]events.Instance{}
	failedOver := reply.Value.PeerName != "" || !strings.EqualFold(reply.Value.Datacenter, c.Origin().Datacenter)
	for _, entry := range reply.Value.Nodes {
		checkTypes := entry.checkTypes()
		// Consul returns an instance with such a check only where the query ignores the check.
		entry.Checks = slices.DeleteFunc(entry.Checks, func(c check) bool { return c.health() != events.Warning })
		instance := c.config.Redactor.instance(entry.instance())
		instance.CheckTypes = checkTypes
		instance.Service = strings.ToLower(entry.Service.Service)
		if failedOver {
			instance.Locality.Region = cmp.Or(instance.Locality.Region, reply.Value.PeerName, reply.Value.Datacenter)
		}
		at := Placement{Service: entry.Service.Service, Node: instance.Node.Name}
		results[at] = append(results[at], instance)
	}
	return Reply[map[Placement][]events.Instance]{results, reply.Meta}, err
}

// Denied gives those of the permissions that the token lacks. No documented endpoint tells a hidden node from one that
// has left, so this asks the one that Consul's UI does. Where that isn't served, the reason is ReasonPermissionsUnchecked.
// A client agent answers from a cache, so a permission that was lost in the last 30 s may still pass.
func (c *Client) Denied(ctx context.Context, wanted sets.Set[Permission]) (sets.Set[Permission], error) {
	var questions []verdict
	for permission := range wanted {
		questions = append(questions, verdict{
			Resource: permission.Resource, Segment: permission.Name, Access: "read", Namespace: c.config.Origin.Namespace, Partition: c.config.Origin.Partition,
		})
	}
	denied := sets.New[Permission]()
	for batch := range slices.Chunk(questions, permissionsAtOnce) {
		body, _ := json.Marshal(batch) // This type always encodes.
		r := request{path: "/v1/internal/acl/authorize", body: body, expected: noVerdict, Query: Query{Stale: true}}
		reply, err := call[[]verdict](ctx, c, r)
		switch {
		case r.expects(err) && strings.Contains(err.Error(), "ACL support disabled"):
			return nil, nil
		case r.expects(err):
			return nil, Errorf(ReasonPermissionsUnchecked,
				"the token's permissions can't be checked, so losing one would look like a deregistration: %s answers %d", r.path, statusOf(err))
		case err != nil:
			return nil, fmt.Errorf("checking permissions: %w", err)
		case len(reply.Value) != len(batch):
			return nil, Errorf(ReasonConsulError, "checking permissions: Consul answers %d of %d questions", len(reply.Value), len(batch))
		}
		for i, answer := range reply.Value {
			if !answer.Allow {
				denied.Insert(Permission{batch[i].Resource, batch[i].Segment})
			}
		}
	}
	return denied, nil
}

// MayBeEmpty reports whether an empty table is to be believed. Consul answers a lack of permission in the same way,
// and only an Enterprise namespace or partition can be without servers. The sample is a name that such a table could hold.
func (c *Client) MayBeEmpty(ctx context.Context, meta Meta, sample Permission) (bool, error) {
	origin := c.config.Origin
	scoped := slices.ContainsFunc([]string{origin.Namespace, origin.Partition}, func(name string) bool { return name != "" && name != "default" })
	if !scoped || meta.Filtered {
		return false, nil
	}
	denied, err := c.Denied(ctx, sets.New(sample))
	if ReasonOf(err) == ReasonPermissionsUnchecked {
		return false, nil
	}
	return err == nil && denied.Len() == 0, err
}

// get reads a path into a shape of our own, which spares decoding what isn't used.
// Without an index no change could be told, so it fails where the answer has none.
func get[T any](ctx context.Context, c *Client, r request) (Reply[T], error) {
	reply, err := call[T](ctx, c, r)
	if !reply.indexed && (err == nil || r.expects(err)) {
		err = Errorf(ReasonConsulError, "%s answers with no X-Consul-Index: is it Consul's HTTP API?", c.Address())
		c.errorLog.record(ctx, r, err)
	}
	return reply, err
}

// call makes a request in its turn, and learns from the outcome. An immediate one that is interrupted is made again.
func call[T any](ctx context.Context, c *Client, r request) (Reply[T], error) {
	for {
		if err := c.throttle.wait(ctx, r.urgent); err != nil {
			return Reply[T]{}, err
		}
		if err := c.credentialsError(); err != nil {
			return Reply[T]{}, err
		}
		with := c.link.borrow()
		answered := c.failover.probeIfSlow(r)
		reply, err := exchange[T](ctx, with, r)
		answered()
		interrupted := c.link.giveBack(with)
		switch {
		case ctx.Err() != nil:
			return Reply[T]{}, ctx.Err()
		case !interrupted:
			err = c.outage.noteRequest(time.Now(), r, err)
			c.learn(ctx, r, err)
			return reply, err
		case r.After > 0:
			return Reply[T]{}, ErrInterrupted
		}
	}
}

// credentialsError fails every request, since one without the credentials would see an empty catalog.
func (c *Client) credentialsError() error {
	if c.login != nil {
		if err := c.login.lockedOut(); err != nil {
			return err
		}
	}
	return c.link.credentialsError()
}

// learn tells the log, the throttle, the failover and the login how a request went.
func (c *Client) learn(ctx context.Context, r request, err error) {
	if r.expects(err) {
		err = nil
	}
	if err != nil {
		c.errorLog.record(ctx, r, err)
	}
	c.throttle.observe(time.Now(), r, err)
	c.failover.observe(r, err)
	if c.login != nil && r.ToLeader() && isUnknownToken(err) { // A follower may not have a new token yet.
		c.login.noteRejected()
	}
}
