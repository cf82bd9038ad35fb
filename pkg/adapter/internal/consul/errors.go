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
	"strings"

	"github.com/hashicorp/consul/api"
)

// Why Consul can't be read, or can't be believed. These are the reasons that a ConsulSource's status shows.
const (
	ReasonSecretMissing   = "SecretMissing"
	ReasonBadCertificate  = "BadCertificate"
	ReasonUnreachable     = "ConsulUnreachable"
	ReasonTokenRejected   = "TokenRejected"
	ReasonNoLeader        = "NoLeader"
	ReasonInvalidFilter   = "InvalidFilter"
	ReasonConsulError     = "ConsulError"
	ReasonCatalogEmpty    = "CatalogEmpty"
	ReasonInstancesHidden = "InstancesHidden"
	ReasonPermissionLost  = "PermissionLost"
	// ReasonUnreadable is about one path alone, such as that of a service named a//b.
	ReasonUnreadable = "Unreadable"
)

// Error is an error with a reason. Its message holds no secret, and stays the same while the cause does.
type Error struct{ Reason, Message string }

func (f *Error) Error() string { return f.Message }

func errorf(reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// ReasonOf gives the reason of any error.
func ReasonOf(err error) string {
	if named, ok := errors.AsType[*Error](err); ok {
		return named.Reason
	}
	return ReasonConsulError
}

func (c *Conn) explain(err error) *Error {
	if status, ok := errors.AsType[api.StatusError](err); ok {
		return c.explainStatus(status)
	}
	if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return errorf(ReasonUnreadable, "Consul's answer has an unknown form: %v", err)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return errorf(ReasonConsulError, "%s answers with something other than JSON: is it Consul's HTTP API?", c.config.Address)
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	socket, isSocket := errors.AsType[*net.OpError](err)
	switch {
	case untrusted:
		return errorf(ReasonBadCertificate, "the certificate of %s is not trusted: %.200q", c.config.Address, err)
	case isSocket && socket.Op == "remote error":
		return errorf(ReasonBadCertificate, "%s refuses the client certificate, or wants one: %v", c.config.Address, socket.Err)
	case errors.Is(err, context.DeadlineExceeded):
		return errorf(ReasonUnreachable, "%s doesn't answer in time", c.config.Address)
	case isSocket:
		err = socket.Err // The rest names a port that is new each time.
	}
	return errorf(ReasonUnreachable, "%s can't be reached: %v", c.config.Address, err)
}

func (c *Conn) explainStatus(status api.StatusError) *Error {
	body := strings.TrimSpace(status.Body)
	if c.secret.token != "" {
		body = strings.ReplaceAll(body, c.secret.token, "<token>")
	}
	switch {
	case status.Code == http.StatusForbidden || status.Code == http.StatusUnauthorized || strings.Contains(body, "ACL not found"):
		return errorf(ReasonTokenRejected, "Consul rejects the token: %.200q", body)
	case status.Code/100 == 3:
		return errorf(ReasonUnreadable, "Consul redirects the request, as it does for a name such as a//b")
	case status.Code == http.StatusBadRequest && body == "":
		return errorf(ReasonUnreadable, "Consul refuses the path, as it does for a name with an unprintable character")
	case strings.Contains(body, "No cluster leader"):
		return errNoLeader
	case strings.Contains(body, "boolean expression"):
		return errorf(ReasonInvalidFilter, "Consul can't use the filter: %.300q", body)
	}
	return errorf(ReasonConsulError, "Consul answers %d: %.200q", status.Code, body)
}

var errNoLeader = &Error{ReasonNoLeader, "Consul has no leader"}
