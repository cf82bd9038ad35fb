package reconciler

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/metadata/metadatalister"
	"k8s.io/client-go/tools/cache"
	"knative.dev/pkg/injection"
	"knative.dev/pkg/kmap"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/workload"
	sinks "github.com/eventingconsul/eventing-consul/pkg/apis/sinks/v1alpha1"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/mcp"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// snapshots makes and removes the ConfigMaps that sinks save their entries in. It caches only their metadata.
type snapshots struct {
	client kubernetes.Interface
	cached metadatalister.Lister
}

// watchSnapshots returns when the cache is filled. A change reaches a sink at its next resync.
func watchSnapshots(ctx context.Context, client kubernetes.Interface) snapshots {
	configMaps := corev1.SchemeGroupVersion.WithResource("configmaps")
	informer := metadatainformer.NewFilteredMetadataInformer(metadata.NewForConfigOrDie(injection.GetConfig(ctx)), configMaps, metav1.NamespaceAll, 0,
		cache.Indexers{}, func(options *metav1.ListOptions) { options.LabelSelector = mcp.LabelSnapshot }).Informer()
	go informer.RunWithContext(ctx)
	cache.WaitForCacheSync(ctx.Done(), informer.HasSynced)
	return snapshots{client: client, cached: metadatalister.New(informer.GetIndexer(), configMaps)}
}

func shardNames(w workload.Workload) (names []string) {
	for shard := range mcp.Shards {
		names = append(names, mcp.ShardName(w.Name(), shard))
	}
	return names
}

// reconcile reports whether the pods are to serve MCP.
//
// A sink is in one of three states. It doesn't serve until its output is first MCP. It then serves, whatever its output,
// since an istiod that lists its address can't start without it. Once retiredOutput is MCP it is retiring, and stops when
// its last report shows that the objects are written and no istiod is left. The status and the snapshot each remember that
// it serves, so that the loss of one stops nothing.
func (s snapshots) reconcile(ctx context.Context, sink *sinks.IstioSink, pods workload.Workload, last lease.Report) (serves bool, err error) {
	saved := s.exists(pods)
	served := sink.Status.MCP != nil
	switch {
	case sink.Spec.RetiredOutput.Is(sinks.OutputMCP):
		if saved && served && !isUnused(last, sink.Generation) {
			return true, nil
		}
		return false, s.remove(ctx, pods)
	case sink.Spec.Output.Is(sinks.OutputMCP) || saved || served:
		return true, s.ensure(ctx, pods, translate.Owners(sink))
	}
	return false, nil
}

// head is nil for a ConfigMap that the cache lacks.
func (s snapshots) head(w workload.Workload, name string) *metav1.PartialObjectMetadata {
	head, err := s.cached.Namespace(w.Owner.GetObjectMeta().GetNamespace()).Get(name)
	if err != nil { // A lister fails only where there is none.
		return nil
	}
	return head
}

func (s snapshots) exists(w workload.Workload) bool {
	return slices.ContainsFunc(shardNames(w), func(name string) bool { return s.head(w, name) != nil })
}

// ensure gives the ConfigMaps the owners that objects would have, so that the deletion policy holds for both.
func (s snapshots) ensure(ctx context.Context, w workload.Workload, owners []metav1.OwnerReference) error {
	api := s.client.CoreV1().ConfigMaps(w.Owner.GetObjectMeta().GetNamespace())
	for _, name := range shardNames(w) {
		if head := s.head(w, name); head != nil && equality.Semantic.DeepEqual(head.OwnerReferences, owners) {
			continue
		}
		have, err := api.Get(ctx, name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
			labels := kmap.Union(w.Selector(), map[string]string{mcp.LabelSnapshot: w.Name()})
			_, err = api.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels, OwnerReferences: owners}}, metav1.CreateOptions{})
		case err != nil:
		case have.Labels[mcp.LabelSnapshot] != w.Name():
			err = fmt.Errorf("%q %w", name, workload.ErrNotOwned)
		case !equality.Semantic.DeepEqual(have.OwnerReferences, owners):
			have.OwnerReferences = owners
			_, err = api.Update(ctx, have, metav1.UpdateOptions{})
		}
		if err != nil {
			return fmt.Errorf("reconciling the snapshot's ConfigMap: %w", err)
		}
	}
	return nil
}

func (s snapshots) remove(ctx context.Context, w workload.Workload) (err error) {
	for _, name := range shardNames(w) {
		if head := s.head(w, name); head != nil {
			failure := s.client.CoreV1().ConfigMaps(head.Namespace).Delete(ctx, name, *metav1.NewPreconditionDeleteOptions(string(head.UID)))
			if unlessGone(failure) != nil {
				err = errors.Join(err, fmt.Errorf("removing the snapshot: %w", failure))
			}
		}
	}
	return err
}

// isUnused is false while an istiod is connected, which would go on using the served entries however old they got.
func isUnused(report lease.Report, generation int64) bool {
	return report.Generation == generation && report.MCP != nil && report.MCP.Objects == lease.ObjectsWritten && report.MCP.Unused
}
