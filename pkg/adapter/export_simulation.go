//go:build simulation

package adapter

import (
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/outbox"
)

// The simulation drives the outbox and the sink's pipeline together, and Go lets no package import the internals
// of both. These names exist only under its build tag, so they are no part of the API.
type (
	Outbox       = outbox.Outbox
	OutboxConfig = outbox.Config
	State        = outbox.State
	Message      = outbox.Message
	Result       = outbox.Result
)

// The outcomes of a send.
const (
	Failed     = outbox.Failed
	TimedOut   = outbox.TimedOut
	Overloaded = outbox.Overloaded
)

// NewOutbox starts an empty outbox.
var NewOutbox = outbox.New
