package reconciler

import (
	"context"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"knative.dev/pkg/controller"

	"github.com/eventingconsul/eventing-consul/internal/workload"
)

var eventPolicies = schema.GroupVersionResource{Group: "eventing.knative.dev", Version: "v1alpha1", Resource: "eventpolicies"}

// policyReader reads EventPolicies from the API server. A cache that has yet to fill, or whose watch fails, would pass
// for a namespace with no policies, and so open a sink. Its watch only tells when to read again.
type policyReader struct {
	client    dynamic.Interface
	discovery discovery.DiscoveryInterface
	// watch is called only once the kind is known to exist.
	watch func()
}

func newPolicyReader(ctx context.Context, client dynamic.Interface, discovery discovery.DiscoveryInterface, changed func()) *policyReader {
	return &policyReader{client: client, discovery: discovery, watch: sync.OnceFunc(func() {
		informer := dynamicinformer.NewFilteredDynamicInformer(client, eventPolicies, metav1.NamespaceAll, 0, nil, nil).Informer()
		workload.Handle(ctx, informer, controller.HandleAll(func(any) { changed() }))
		go informer.RunWithContext(ctx)
	})}
}

// list gives a namespace's policies, in order of name.
func (p *policyReader) list(ctx context.Context, namespace string) ([]unstructured.Unstructured, error) {
	list, err := p.client.Resource(eventPolicies).Namespace(namespace).List(ctx, metav1.ListOptions{})
	if apierrors.IsNotFound(err) {
		return nil, p.checkKindIsAbsent()
	} else if err != nil {
		return nil, err
	}
	p.watch()
	return list.Items, nil
}

// checkKindIsAbsent tells a cluster that has no EventPolicies from one that has them in another version.
func (p *policyReader) checkKindIsAbsent() error {
	groups, err := p.discovery.ServerGroups()
	if err != nil {
		return err
	}
	for _, group := range groups.Groups {
		if group.Name != eventPolicies.Group {
			continue
		}
		for _, version := range group.Versions {
			served, err := p.discovery.ServerResourcesForGroupVersion(version.GroupVersion)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Name == eventPolicies.Resource }) {
				return fmt.Errorf("the cluster serves them as %s, but this release only reads %s", version.Version, eventPolicies.Version)
			}
		}
	}
	return nil
}
