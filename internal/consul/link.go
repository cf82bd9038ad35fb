package consul

import (
	"cmp"
	"net/url"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
)

// link is the present way to Consul: a pool of connections, and the credentials.
//
// A new certificate or address replaces the pool. The old one then drains: its requests run to their end, and it closes
// with the last. The datacenter is the one that answered first, so that no failover can lead to another.
type link struct {
	config Config

	mu sync.Mutex
	// current has no pool until an address has been chosen.
	current        route
	draining       sets.Set[*pool]
	certs          certificates
	credentialsErr error
}

func newLink(config Config) *link {
	return &link{config: config, current: route{origin: config.Origin}, draining: sets.New[*pool]()}
}

// route tells what is in use. A request must borrow it instead.
func (l *link) route() route {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.current
}

// borrow gives the route for one request, which must give it back.
func (l *link) borrow() route {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.current.pool.requests++
	return l.current
}

// giveBack reports whether the request's outcome is void: its pool was closed under it, or the token has changed.
// What an old token saw says nothing of what the new one may see.
func (l *link) giveBack(with route) (interrupted bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	interrupted = with.pool.life.Err() != nil || with.token != l.current.token
	with.pool.requests--
	if l.draining.Has(with.pool) {
		l.drain(with.pool)
	}
	return interrupted
}

// newPool makes one with the present certificates, for the caller's own use.
func (l *link) newPool(address *url.URL) (*pool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return newPool(l.config, address, l.certs, false)
}

// moveTo makes an address the one in use, and reports whether that is a change. Where the old one has failed,
// or it is the same one with another protocol, the open queries may hang, and are ended.
func (l *link) moveTo(address *url.URL, multiplexed bool, datacenter string, oldHasFailed bool) (moved bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	old := l.current.pool
	sameAddress := old != nil && old.address == address
	if sameAddress && old.multiplexed == multiplexed {
		return false, nil
	}
	next, err := newPool(l.config, address, l.certs, multiplexed)
	if err != nil {
		return false, err
	}
	l.current.origin.Datacenter = cmp.Or(l.current.origin.Datacenter, datacenter)
	l.use(next)
	if oldHasFailed || sameAddress {
		l.closeDraining()
	}
	return true, nil
}

// swapToken takes the token of a login, and gives the one before.
func (l *link) swapToken(token string) (old string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	old = l.current.token
	l.current.token = token
	return old
}

// readCredentials takes up a rotated token or certificate. A failure lasts as credentialsError until the next call.
func (l *link) readCredentials() {
	token, certs, err := l.config.readCredentials()
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		err = l.useCertificates(certs)
	}
	l.credentialsErr = err
	if err == nil && l.config.login == nil {
		l.current.token = token
	}
}

func (l *link) credentialsError() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.credentialsErr
}

func (l *link) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closeDraining()
	if l.current.pool != nil {
		l.current.pool.close()
	}
}

// The caller of the methods below holds l.mu.

func (l *link) useCertificates(certs certificates) error {
	if old := l.current.pool; old != nil && certs != l.certs {
		renewed, err := newPool(l.config, old.address, certs, old.multiplexed)
		if err != nil {
			return err
		}
		l.use(renewed)
	}
	l.certs = certs
	return nil
}

func (l *link) use(next *pool) {
	if old := l.current.pool; old != nil {
		l.draining.Insert(old)
		l.drain(old)
	}
	l.current.pool = next
}

func (l *link) drain(p *pool) {
	p.closeIdle()
	if p.requests == 0 {
		p.close()
		l.draining.Delete(p)
	}
}

func (l *link) closeDraining() {
	for p := range l.draining {
		p.close()
	}
	clear(l.draining)
}
