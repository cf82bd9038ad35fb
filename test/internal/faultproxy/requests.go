package faultproxy

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// Request is the record of one request.
type Request struct {
	Began time.Time
	Path  string
	// Blocking means that it names an index to wait for.
	Blocking bool
	// ToLeader means that it lacks ?stale.
	ToLeader bool
	// Token is the ACL token, and ClientName the common name of the client's certificate.
	Token, ClientName string
	// Open means that it has yet to end.
	Open bool
	// Status is 0 where there was no answer.
	Status int
}

func describe(r *http.Request) Request {
	query := r.URL.Query()
	request := Request{
		Began: time.Now(), Path: r.URL.Path, Token: r.Header.Get(tokenHeader), Open: true,
		Blocking: query.Get("index") != "" && query.Get("index") != "0", ToLeader: !query.Has("stale"),
	}
	if r.TLS != nil && len(r.TLS.PeerCertificates) > 0 {
		request.ClientName = r.TLS.PeerCertificates[0].Subject.CommonName
	}
	return request
}

// Match selects requests.
type Match func(Request) bool

// Any matches every request.
func Any(Request) bool { return true }

// Blocking matches blocking queries.
func Blocking(r Request) bool { return r.Blocking }

// Immediate matches all but blocking queries.
func Immediate(r Request) bool { return !r.Blocking }

// ToLeader matches requests that only the leader can answer.
func ToLeader(r Request) bool { return r.ToLeader }

// Open matches requests that have yet to end.
func Open(r Request) bool { return r.Open }

// Path matches requests by the start of their path.
func Path(prefix string) Match {
	return func(r Request) bool { return strings.HasPrefix(r.Path, prefix) }
}

// All matches the requests that pass every match.
func All(matches ...Match) Match {
	return func(r Request) bool {
		return !slices.ContainsFunc(matches, func(match Match) bool { return !match(r) })
	}
}

// Since matches requests that began after a time.
func Since(start time.Time) Match {
	return func(r Request) bool { return r.Began.After(start) }
}

// Answered matches requests by the status of their answer.
func Answered(status int) Match {
	return func(r Request) bool { return r.Status == status }
}

// Requests returns the requests so far that pass every match, oldest first.
func (p *Proxy) Requests(matches ...Match) (found []Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, request := range p.requests {
		if All(matches...)(*request) {
			found = append(found, *request)
		}
	}
	return found
}

// Count counts the requests so far that pass every match.
func (p *Proxy) Count(matches ...Match) int { return len(p.Requests(matches...)) }

func (p *Proxy) record(w http.ResponseWriter, r *http.Request) (_ http.ResponseWriter, done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	request, writer := describe(r), &statusWriter{ResponseWriter: w}
	p.requests = append(p.requests, &request)
	return writer, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		request.Open, request.Status = false, writer.status
	}
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}
