package receiver

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/program"
)

// forwardedHeader keeps two pods that each take the other for the holder from passing an event back and forth.
const forwardedHeader = "Eventing-Consul-Forwarded"

// Identity names a pod on the Lease, and tells a standby where to find it.
func Identity(self program.Pod) string { return self.PodName + "_" + self.PodIP }

// AddressOf gives the IP address in an Identity.
func AddressOf(identity string) (ip string, known bool) {
	_, ip, known = strings.Cut(identity, "_")
	return ip, known
}

// NewForwarder passes events on to the Lease's holder and relays its answer,
// so a standby never acknowledges what the holder hasn't seen. A request keeps its token and its encryption.
func NewForwarder(elector *lease.Elector, gate *Gate) http.HandlerFunc {
	dialer := &net.Dialer{Timeout: time.Second}
	transport := &http.Transport{
		DialContext: dialer.DialContext,
		DialTLSContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			identity, err := gate.Identity()
			if err != nil {
				return nil, err
			}
			return (&tls.Dialer{NetDialer: dialer, Config: identity.PeerConfig()}).DialContext(ctx, network, address)
		},
		ResponseHeaderTimeout: 5 * time.Second,
		MaxIdleConnsPerHost:   32,
		IdleConnTimeout:       time.Minute,
	}
	var log refusalLog
	unavailable := func(w http.ResponseWriter, r *http.Request, cause error) {
		eventsMetric.Add(r.Context(), 1, outcomeNoLeader.name)
		log.add(r.Context(), outcomeNoLeader, cause)
		w.Header().Set("Connection", "close") // The sender's next try may then reach another pod.
		http.Error(w, "this sink has no reachable leader at the moment", outcomeNoLeader.status)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if _, outcome, err := gate.checkTransport(r); err != nil {
			eventsMetric.Add(r.Context(), 1, outcome.name)
			log.add(r.Context(), outcome, err)
			http.Error(w, err.Error(), outcome.status)
			return
		}
		holder := elector.Holder()
		address, known := AddressOf(holder)
		if !known || holder == elector.Identity || r.Header.Get(forwardedHeader) != "" {
			unavailable(w, r, fmt.Errorf("this pod isn't the active leader, and the Lease is held by %q", holder))
			return
		}
		target := &url.URL{Scheme: "http", Host: net.JoinHostPort(address, strconv.Itoa(program.EventsPort))}
		if r.TLS != nil {
			target = &url.URL{Scheme: "https", Host: net.JoinHostPort(address, strconv.Itoa(program.EventsTLSPort))}
		}
		proxy := httputil.ReverseProxy{Transport: transport, ErrorHandler: unavailable, Rewrite: func(out *httputil.ProxyRequest) {
			out.SetURL(target)
			out.Out.Header.Set(forwardedHeader, "true")
		}}
		proxy.ServeHTTP(w, r)
	}
}
