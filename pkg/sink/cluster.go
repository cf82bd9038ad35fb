package sink

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/eventingconsul/eventing-consul/internal/clusterview"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/kubernetes"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// clusterHandler applies each view of the cluster that the controller writes. While there is none, the last one stays.
func (s *session) clusterHandler(ctx context.Context) kubernetes.Handler {
	changed := func(object output.Object) {
		view, err := clusterview.Decode(object.(*corev1.ConfigMap))
		s.mu.Lock()
		defer s.unlock()
		s.setFailure(ctx, watchingCluster, err)
		if err == nil {
			s.setCluster(view)
		}
	}
	failed := func(err error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.cluster == nil { // Later, a failure of the API server shows in the other watches.
			s.setFailure(ctx, watchingCluster, err)
		}
	}
	return kubernetes.Handler{
		Listed: func(objects []output.Object, _ string) {
			if len(objects) == 0 {
				failed(fmt.Errorf("the controller hasn't written the ConfigMap %s yet", ClusterConfigMap(s.self.Name)))
			} else {
				changed(objects[0])
			}
		},
		Changed: changed,
		Deleted: func(output.Object) {},
		Failed:  failed,
	}
}

// setCluster needs s.mu.
func (s *session) setCluster(view *clusterview.View) {
	if s.cluster == nil {
		close(s.clusterSeen)
	}
	s.cluster = view
	if s.pipeline != nil {
		s.pipeline.SetCluster(view)
	}
}
