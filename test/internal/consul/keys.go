package consul

import (
	"context"
	"fmt"

	"github.com/hashicorp/consul/api"
)

// PutKey writes by a transaction, which takes keys that no URL can name.
func (a *Agent) PutKey(ctx context.Context, key string, value []byte) error {
	set := api.TxnOps{{KV: &api.KVTxnOp{Verb: api.KVSet, Key: key, Value: value}}}
	done, response, _, err := a.Client.Txn().Txn(set, new(api.QueryOptions).WithContext(ctx))
	if err == nil && !done {
		return fmt.Errorf("writing %q: %+v", key, response.Errors[0])
	}
	return err
}

// DeleteKeys deletes all the keys with a prefix.
func (a *Agent) DeleteKeys(ctx context.Context, prefix string) error {
	_, err := a.Client.KV().DeleteTree(prefix, writeOptions(ctx))
	return err
}
