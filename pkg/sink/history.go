package sink

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"knative.dev/pkg/kmeta"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/history"
)

// recordHistory logs the changes and makes the Kubernetes Events, until the context ends.
func (s *session) recordHistory(ctx context.Context) {
	events := s.client.NewEventRecorder(ctx)
	s.history.Run(ctx, func(notice history.Notice) {
		for _, owner := range s.ownersOf(notice.Service) {
			meta, kind := owner.GetObjectMeta(), owner.GetGroupVersionKind()
			events.Event(&corev1.ObjectReference{
				APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Namespace: meta.GetNamespace(), Name: meta.GetName(), UID: meta.GetUID(),
			}, notice.Type, notice.Reason, notice.Message)
		}
	})
}

// ownersOf gives the sink and the service's claim, whose team may not be able to read the sink's Events.
func (s *session) ownersOf(service string) []kmeta.OwnerRefable {
	s.mu.Lock()
	defer s.mu.Unlock()
	if claim := s.pipeline.Claims()[service]; claim != nil {
		return []kmeta.OwnerRefable{s.sink, claim}
	}
	return []kmeta.OwnerRefable{s.sink}
}
