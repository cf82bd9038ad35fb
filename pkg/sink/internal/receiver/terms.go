package receiver

import (
	"errors"
	"fmt"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/access"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/certificate"
)

// terms are one version of the settings. A request is judged by one from start to end.
type terms struct {
	access.Settings
	policy access.Policy
	// identity is nil where the sink has no certificate.
	identity *certificate.Identity
	// forbidden is the last event of a listed source that the policy refused. New terms begin with none.
	forbidden refusal
}

func parseTerms(entries map[string][]byte) (*terms, error) {
	settings, err := access.ParseSettings(entries[access.SettingsKey])
	if err != nil {
		return nil, err
	}
	policy, err := access.NewPolicy(settings.Rules...)
	if err != nil {
		return nil, err
	}
	identity, err := certificate.Load(entries)
	if err != nil && !errors.Is(err, certificate.ErrNone) {
		return nil, err
	}
	return &terms{Settings: settings, policy: policy, identity: identity}, nil
}

// caller is who has sent a request that passed the gate.
type caller struct {
	terms *terms
	// subject is empty where no token is needed.
	subject string
}

func (c caller) authorize(e *event.Event) error {
	if c.terms.Audience == "" || c.terms.policy.Allows(c.subject, e) {
		return nil
	}
	return fmt.Errorf("no EventPolicy lets %s send this event", c.subject)
}
