package consul

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/hashicorp/consul/api"
)

// ACL rules. ReadCatalog is the least that a source needs.
const (
	ReadServices = `service_prefix "" { policy = "read" }` + "\n"
	ReadNodes    = `node_prefix "" { policy = "read" }` + "\n"
	ReadCatalog  = ReadServices + ReadNodes
)

// RegistrarRules are the least that a registrar needs on a node, for the services with a prefix.
func RegistrarRules(node, servicePrefix string) string {
	return ReadCatalog + fmt.Sprintf("node %q { policy = \"write\" }\nservice_prefix %q { policy = \"write\" }\n", node, servicePrefix)
}

// Token is an ACL token. One from NewToken has a policy of its own.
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

// LetAnyoneRead gives the anonymous token, with which Consul's DNS answers, the rules ReadCatalog.
func (a *Agent) LetAnyoneRead(ctx context.Context) error {
	const anonymous = "00000000-0000-0000-0000-000000000002"
	acl := a.Client.ACL()
	policy, _, err := acl.PolicyCreate(&api.ACLPolicy{Name: uuid.NewString(), Rules: ReadCatalog}, writeOptions(ctx))
	if err != nil {
		return err
	}
	_, _, err = acl.TokenUpdate(&api.ACLToken{AccessorID: anonymous, Policies: []*api.ACLTokenPolicyLink{{ID: policy.ID}}}, writeOptions(ctx))
	return err
}

// Through returns the token for changes by way of another member of its cluster.
func (t *Token) Through(member *Agent) *Token {
	same := *t
	same.acl = member.Client.ACL()
	return &same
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

// AuthMethod is the name of the one that AllowLogin creates.
const AuthMethod = "kubernetes"

// APIServer is how Consul reaches Kubernetes, to review the JWT of a login.
type APIServer struct {
	URL    string
	CACert []byte
	// JWT is Consul's own. It must be allowed to create TokenReviews and to get ServiceAccounts.
	JWT string
}

// AllowLogin creates a Kubernetes auth method, which gives the ServiceAccounts of a namespace tokens with the rules.
func (a *Agent) AllowLogin(ctx context.Context, server APIServer, namespace, rules string) error {
	acl := a.Client.ACL()
	policy, _, err := acl.PolicyCreate(&api.ACLPolicy{Name: uuid.NewString(), Rules: rules}, writeOptions(ctx))
	if err != nil {
		return err
	}
	role, _, err := acl.RoleCreate(&api.ACLRole{Name: policy.Name, Policies: []*api.ACLRolePolicyLink{{ID: policy.ID}}}, writeOptions(ctx))
	if err != nil {
		return err
	}
	config := api.KubernetesAuthMethodConfig{Host: server.URL, CACert: string(server.CACert), ServiceAccountJWT: server.JWT}
	if _, _, err := acl.AuthMethodCreate(&api.ACLAuthMethod{Name: AuthMethod, Type: "kubernetes", Config: config.RenderToConfig()}, writeOptions(ctx)); err != nil {
		return err
	}
	_, _, err = acl.BindingRuleCreate(&api.ACLBindingRule{
		AuthMethod: AuthMethod, Selector: fmt.Sprintf("serviceaccount.namespace == %q", namespace),
		BindType: api.BindingRuleBindTypeRole, BindName: role.Name,
	}, writeOptions(ctx))
	return err
}

// Logins returns the tokens that logins have made, and that are still there.
func (a *Agent) Logins(ctx context.Context) (tokens []*Token, err error) {
	acl, query := a.Client.ACL(), new(api.QueryOptions).WithContext(ctx)
	listed, _, err := acl.TokenListFiltered(api.ACLTokenFilterOptions{AuthMethod: AuthMethod}, query)
	if err != nil {
		return nil, err
	}
	for _, entry := range listed {
		token, _, err := acl.TokenRead(entry.AccessorID, query)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, &Token{Secret: token.SecretID, acl: acl, accessor: token.AccessorID})
	}
	return tokens, nil
}
