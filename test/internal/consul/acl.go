package consul

import (
	"context"

	"github.com/google/uuid"
	"github.com/hashicorp/consul/api"
)

// ACL rules. ReadCatalog is the least that a source needs.
const (
	ReadServices = `service_prefix "" { policy = "read" }` + "\n"
	ReadNodes    = `node_prefix "" { policy = "read" }` + "\n"
	ReadCatalog  = ReadServices + ReadNodes
)

// Token is an ACL token with a policy of its own.
type Token struct {
	Secret string

	acl      *api.ACL
	accessor string
	policy   *api.ACLPolicy
}

// NewToken creates a token with the given rules.
func (a *Agent) NewToken(ctx context.Context, rules string) (*Token, error) {
	acl := a.Client.ACL()
	policy, _, err := acl.PolicyCreate(&api.ACLPolicy{Name: uuid.NewString(), Rules: rules}, writeOptions(ctx))
	if err != nil {
		return nil, err
	}
	token, _, err := acl.TokenCreate(&api.ACLToken{Policies: []*api.ACLTokenPolicyLink{{ID: policy.ID}}}, writeOptions(ctx))
	if err != nil {
		return nil, err
	}
	return &Token{Secret: token.SecretID, acl: acl, accessor: token.AccessorID, policy: policy}, nil
}

// SetRules replaces what the token may do.
func (t *Token) SetRules(ctx context.Context, rules string) error {
	_, _, err := t.acl.PolicyUpdate(&api.ACLPolicy{ID: t.policy.ID, Name: t.policy.Name, Rules: rules}, writeOptions(ctx))
	return err
}

// Delete revokes the token.
func (t *Token) Delete(ctx context.Context) error {
	_, err := t.acl.TokenDelete(t.accessor, writeOptions(ctx))
	return err
}
