package workload

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	common "github.com/eventingconsul/eventing-consul/pkg/apis/common/v1alpha1"
)

// oneAccount is an API server with room for one ServiceAccount.
type oneAccount struct{ stored *corev1.ServiceAccount }

func (s *oneAccount) Get(_ context.Context, name string, _ metav1.GetOptions) (*corev1.ServiceAccount, error) {
	if s.stored == nil {
		return emptyCache{}.Get(name)
	}
	return s.stored, nil
}

func (s *oneAccount) Create(ctx context.Context, account *corev1.ServiceAccount, _ metav1.CreateOptions) (*corev1.ServiceAccount, error) {
	return s.Update(ctx, account, metav1.UpdateOptions{})
}

func (s *oneAccount) Update(_ context.Context, account *corev1.ServiceAccount, _ metav1.UpdateOptions) (*corev1.ServiceAccount, error) {
	s.stored = account
	return account, nil
}

type emptyCache struct{}

func (emptyCache) Get(name string) (*corev1.ServiceAccount, error) {
	return nil, apierrors.NewNotFound(corev1.Resource("serviceaccounts"), name)
}

// The garbage collector can orphan an object before the controller's cache shows that its owner is being deleted.
func TestAnOrphanIsAdoptedOnlyByANewOwner(t *testing.T) {
	api := &oneAccount{}
	ensure := func(owner types.UID) *metav1.OwnerReference {
		w := adapter(common.Pods{})
		w.Owner.GetObjectMeta().SetUID(owner)
		account, err := Ensure(t.Context(), emptyCache{}, api, w.serviceAccount(), nil)
		if err != nil {
			t.Fatal(err)
		}
		return metav1.GetControllerOf(account)
	}
	for _, uid := range []types.UID{"first", "second"} {
		if owner := ensure(uid); owner == nil || owner.UID != uid {
			t.Errorf("the owner is %v, want %s", owner, uid)
		}
		api.stored.OwnerReferences = nil
		if owner := ensure(uid); owner != nil {
			t.Errorf("%s has adopted what it had orphaned", owner.UID)
		}
	}
}
