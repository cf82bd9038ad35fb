package consul

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/eventingconsul/eventing-consul/internal/retryafter"
)

// Why Consul can't be read, or can't be believed. These are the reasons that a ConsulSource's status shows.
const (
	ReasonSecretMissing   = "SecretMissing"
	ReasonBadCertificate  = "BadCertificate"
	ReasonUnreachable     = "ConsulUnreachable"
	ReasonTokenRejected   = "TokenRejected"
	ReasonLoginFailed     = "LoginFailed"
	ReasonNoLeader        = "NoLeader"
	ReasonInvalidFilter   = "InvalidFilter"
	ReasonOtherDatacenter = "OtherDatacenter"
	ReasonUnknownPeer     = "UnknownPeer"
	ReasonConsulError     = "ConsulError"
	ReasonCatalogEmpty    = "CatalogEmpty"
	ReasonInstancesHidden = "InstancesHidden"
	ReasonPermissionLost  = "PermissionLost"
	ReasonReadsBehind     = "ReadsBehind"
	// ReasonUnreadable is about one path alone, such as that of a service named a//b.
	ReasonUnreadable = "Unreadable"
)

// Why Consul is followed in a slower or less safe way than usual.
const (
	ReasonPermissionsUnchecked = "PermissionsUnchecked"
	ReasonPolling              = "Polling"
	ReasonRateLimited          = "RateLimited"
	ReasonWatchesLimited       = "WatchesLimited"
	ReasonFailedOver           = "FailedOver"
)

var (
	// ErrInterrupted ends a blocking query though nothing is wrong: the client has a new token or address.
	ErrInterrupted = errors.New("the query was interrupted")

	errCatalogEmpty = Errorf(ReasonCatalogEmpty, "Consul lists no service, not even its own: the token is missing or lacks service:read")
	errNoLeader     = &Error{Reason: ReasonNoLeader, Message: "Consul has no leader"}
)

// Error is an error with a reason. Its message holds no secret, and stays the same while the cause does.
type Error struct {
	Reason, Message string

	status     int
	retryAfter time.Duration
	// overload means that a connection to Consul could not be had.
	overload bool
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an error with a reason.
func Errorf(reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// ReasonOf gives the reason of any error.
func ReasonOf(err error) string {
	if named, ok := errors.AsType[*Error](err); ok {
		return named.Reason
	}
	return ReasonConsulError
}

// IsOverload reports whether an error may come of too many connections to Consul.
func IsOverload(err error) bool {
	named, ok := errors.AsType[*Error](err)
	return ok && named.overload
}

func statusOf(err error) int {
	if named, ok := errors.AsType[*Error](err); ok {
		return named.status
	}
	return 0
}

func isUnknownToken(err error) bool {
	return err != nil && strings.Contains(err.Error(), unknownToken)
}

const unknownToken = "ACL not found"

// aboutACLs tells Consul's own refusals from those of a proxy, or of block_endpoints.
var aboutACLs = regexp.MustCompile(`(?i)ACL|token|permission denied`)

// explain names the cause of a request that got no proper answer.
func explain(address *url.URL, err error) *Error {
	if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Errorf(ReasonUnreadable, "Consul's answer can't be decoded: %v", err)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return Errorf(ReasonConsulError, "%s answers with something other than JSON: is it Consul's HTTP API?", address)
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	socket, isSocket := errors.AsType[*net.OpError](err)
	switch {
	case untrusted:
		return Errorf(ReasonBadCertificate, "the certificate of %s is not trusted: %.200q", address, err)
	case isSocket && socket.Op == "remote error":
		return Errorf(ReasonBadCertificate, "%s refuses the client certificate, or requires one: %v", address, socket.Err)
	case errors.Is(err, context.DeadlineExceeded):
		return Errorf(ReasonUnreachable, "%s doesn't answer in time", address)
	case isSocket:
		err = socket.Err // The rest names a port that is new each time.
	}
	failure := Errorf(ReasonUnreachable, "%s can't be reached: %v", address, err)
	failure.overload = true
	return failure
}

// explainStatus names the cause of an answer other than 200.
func explainStatus(response *http.Response, body string) *Error {
	status := response.StatusCode
	failure := *causeOf(status, strings.TrimSpace(body))
	failure.status = status
	failure.overload = failure.Reason == ReasonRateLimited || status == http.StatusBadGateway || status == http.StatusGatewayTimeout
	failure.retryAfter = retryafter.Parse(response.Header, time.Now())
	return &failure
}

func causeOf(status int, body string) *Error {
	switch {
	case strings.Contains(body, unknownToken) || (status == http.StatusForbidden || status == http.StatusUnauthorized) && aboutACLs.MatchString(body):
		return Errorf(ReasonTokenRejected, "Consul rejects the token: %.200q", body)
	case status/100 == 3:
		return Errorf(ReasonUnreadable, "Consul redirects the request, which happens when a name isn't a clean URL path, such as a//b")
	case status == http.StatusBadRequest && body == "":
		return Errorf(ReasonUnreadable, "Consul refuses the request's path, which happens when a name has an unprintable character")
	case strings.Contains(body, "No cluster leader"):
		return errNoLeader
	case strings.Contains(body, "No path to datacenter"):
		return Errorf(ReasonOtherDatacenter, "the address leads to a Consul that has no path to the source's datacenter: correct the address, or name the new datacenter in consul.datacenter")
	case strings.Contains(body, "boolean expression"):
		return Errorf(ReasonInvalidFilter, "Consul can't use the filter in services.filter: %.300q", body)
	case status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable:
		return Errorf(ReasonRateLimited, "Consul answers %d: %.200q", status, body)
	}
	return Errorf(ReasonConsulError, "Consul answers %d: %.200q", status, body)
}
