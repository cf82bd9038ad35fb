package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
)

// LabelSnapshot marks the ConfigMaps of a snapshot, and names its workload.
const LabelSnapshot = "consul.knative.dev/snapshot"

const (
	shardKey           = "entries.v1.gz"
	annotationRevision = "consul.knative.dev/snapshot-revision"
	annotationDigest   = "consul.knative.dev/snapshot-digest"

	requestTimeout = 10 * time.Second
)

// Snapshot is the entries as kept in ConfigMaps. The controller makes those, since the right to create one can't be
// limited to its name.
type Snapshot struct {
	workload   string
	configMaps coreclient.ConfigMapInterface
	metadata   metadata.ResourceInterface
}

// NewSnapshot makes the client of the snapshot of a sink's workload.
func NewSnapshot(config *rest.Config, namespace, workload string) (*Snapshot, error) {
	core, coreErr := coreclient.NewForConfig(config)
	meta, metaErr := metadata.NewForConfig(config)
	if err := errors.Join(coreErr, metaErr); err != nil {
		return nil, fmt.Errorf("making the API clients: %w", err)
	}
	return &Snapshot{workload, core.ConfigMaps(namespace), meta.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(namespace)}, nil
}

func (s *Snapshot) eachShard(ctx context.Context, do func(ctx context.Context, shard int, name string) error) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var group errgroup.Group
	for shard := range Shards {
		group.Go(func() error {
			name := ShardName(s.workload, shard)
			if err := do(ctx, shard, name); err != nil {
				return fmt.Errorf("the ConfigMap %s: %w", name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// heads gives each shard's metadata, which is zero for one that is missing.
func (s *Snapshot) heads(ctx context.Context) (heads [Shards]metav1.ObjectMeta, err error) {
	err = s.eachShard(ctx, func(ctx context.Context, shard int, name string) error {
		head, err := s.metadata.Get(ctx, name, metav1.GetOptions{})
		if err == nil {
			heads[shard] = head.ObjectMeta
		} else if !apierrors.IsNotFound(err) {
			return err
		}
		return nil
	})
	return heads, err
}

func revisionOf(meta metav1.ObjectMeta) revision {
	at, _ := strconv.ParseInt(meta.Annotations[annotationRevision], 10, 64) // A shard that was never written has 0.
	return revision(at)
}

// revision is that of the newest shard, or 0 unless all have been written.
func (s *Snapshot) revision(ctx context.Context) (newest revision, err error) {
	heads, err := s.heads(ctx)
	for _, head := range heads {
		if revisionOf(head) == 0 {
			return 0, err
		}
		newest = max(newest, revisionOf(head))
	}
	return newest, err
}

// read leaves a shard zero unless it can be understood.
func (s *Snapshot) read(ctx context.Context) (shards saved, err error) {
	err = s.eachShard(ctx, func(ctx context.Context, shard int, name string) error {
		configMap, err := s.configMaps.Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) || err == nil && revisionOf(configMap.ObjectMeta) == 0 {
			return nil
		} else if err != nil {
			return err
		}
		entries, err := unpack(configMap.BinaryData[shardKey])
		if err != nil {
			logging.FromContext(ctx).Warnw("A part of the snapshot is damaged", "configMap", name, zap.Error(err))
			return nil
		}
		shards[shard] = state{entries: entries, revision: revisionOf(configMap.ObjectMeta), complete: true}
		return nil
	})
	return shards, err
}

// Saved gives the objects of a workload's snapshot, from ConfigMaps that someone else has read.
func Saved(workload string, configMaps []*corev1.ConfigMap) (output.Stored, error) {
	var entries []*entry
	for shard := range Shards {
		name := ShardName(workload, shard)
		at := slices.IndexFunc(configMaps, func(configMap *corev1.ConfigMap) bool { return configMap.Name == name })
		if at < 0 || revisionOf(configMaps[at].ObjectMeta) == 0 {
			return output.Stored{}, fmt.Errorf("the ConfigMap %s of its snapshot has not been written", name)
		}
		unpacked, err := unpack(configMaps[at].BinaryData[shardKey])
		if err != nil {
			return output.Stored{}, fmt.Errorf("the ConfigMap %s is damaged: %w", name, err)
		}
		entries = append(entries, unpacked...)
	}
	return storedOf(entries)
}

// save writes the shards whose heads show other content, and brings those heads up to date. It counts the bytes that it packed.
func (s *Snapshot) save(ctx context.Context, current state, heads *[Shards]metav1.ObjectMeta) (int64, error) {
	shards := split(current.entries)
	var size atomic.Int64
	err := s.eachShard(ctx, func(ctx context.Context, shard int, name string) error {
		head, digest := &heads[shard], digestOf(shards[shard])
		if head.Annotations[annotationDigest] == digest {
			return nil
		}
		for _, e := range shards[shard] {
			size.Add(int64(len(e.full.Value)))
		}
		packed, err := pack(shards[shard])
		if err != nil {
			return err
		}
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			if head.ResourceVersion == "" {
				read, err := s.metadata.Get(ctx, name, metav1.GetOptions{})
				if err != nil {
					return err
				}
				*head = read.ObjectMeta
			}
			next := &corev1.ConfigMap{ObjectMeta: *head, BinaryData: map[string][]byte{shardKey: packed}}
			*head = metav1.ObjectMeta{} // After a failure it is read again.
			metav1.SetMetaDataAnnotation(&next.ObjectMeta, annotationDigest, digest)
			metav1.SetMetaDataAnnotation(&next.ObjectMeta, annotationRevision, strconv.FormatInt(int64(current.revision), 10))
			written, err := s.configMaps.Update(ctx, next, metav1.UpdateOptions{})
			if err == nil {
				*head = written.ObjectMeta
			}
			return err
		})
	})
	return size.Load(), err
}
