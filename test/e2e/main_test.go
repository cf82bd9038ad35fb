// Package e2e tests the shipped manifests on the local stack, from Consul to an xDS client.
package e2e

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/eventingconsul/eventing-consul/test/internal/stack"
)

// shared serves every test that can keep to a namespace of its own.
var shared *stack.Stack

func TestMain(m *testing.M) {
	var err error
	if shared, err = stack.StartWithProduct(context.Background(), stack.Options{}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer shared.Stop()
	fmt.Println("Testing with", shared.BrokerKind())
	m.Run()
}

// ownStack starts a stack with the product, for a test that would disturb the others.
func ownStack(t *testing.T, options stack.Options) *stack.Stack {
	t.Helper()
	s, err := stack.StartWithProduct(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	return s
}
