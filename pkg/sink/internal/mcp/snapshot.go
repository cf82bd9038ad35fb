package mcp

import (
	"context"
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

	"github.com/eventingconsul/eventing-consul/internal/logonce"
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
	// damaged has the ConfigMaps whose damage has been logged.
	damaged logonce.Set[string]
}

// NewSnapshot makes the client of the snapshot of a sink's workload.
func NewSnapshot(config *rest.Config, namespace, workload string) (*Snapshot, error) {
	core, err := coreclient.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("making the API client: %w", err)
	}
	meta, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("making the API client for metadata: %w", err)
	}
	return &Snapshot{
		workload:   workload,
		configMaps: core.ConfigMaps(namespace),
		metadata:   meta.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(namespace),
	}, nil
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
		if apierrors.IsNotFound(err) {
			return nil
		}
		if err != nil {
			return err
		}
		heads[shard] = head.ObjectMeta
		return nil
	})
	return heads, err
}

// revision is that of the newest shard, or 0 unless each has one.
func (s *Snapshot) revision(ctx context.Context) (revision, error) {
	heads, err := s.heads(ctx)
	if err != nil {
		return 0, err
	}
	var newest revision
	for _, head := range heads {
		at, err := revisionOf(head)
		if err != nil {
			s.logDamage(ctx, head.Name, err)
			return 0, nil
		}
		if at == 0 {
			return 0, nil
		}
		newest = max(newest, at)
	}
	return newest, nil
}

// read leaves a shard zero unless it can be understood. To fail instead would keep out the leader that could repair it.
func (s *Snapshot) read(ctx context.Context) (shards saved, err error) {
	err = s.eachShard(ctx, func(ctx context.Context, shard int, name string) error {
		configMap, err := s.configMaps.Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		if err != nil {
			return err
		}
		content, err := contentOf(configMap)
		if err != nil {
			s.logDamage(ctx, name, err)
			return nil
		}
		s.damaged.End(name)
		shards[shard] = content
		return nil
	})
	return shards, err
}

func (s *Snapshot) logDamage(ctx context.Context, configMap string, cause error) {
	if s.damaged.Begin(configMap) {
		logging.FromContext(ctx).Warnw("A part of the snapshot is damaged", "configMap", configMap, zap.Error(cause))
	}
}

// save writes the shards whose heads show other content, and brings those heads up to date. It counts the bytes that it packed.
func (s *Snapshot) save(ctx context.Context, current state, heads *[Shards]metav1.ObjectMeta) (int64, error) {
	shards := split(current.entries)
	var size atomic.Int64
	err := s.eachShard(ctx, func(ctx context.Context, shard int, name string) error {
		head := &heads[shard]
		digest := digestOf(shards[shard])
		if isSaved(*head, digest) {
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
			if err != nil {
				return err
			}
			*head = written.ObjectMeta
			return nil
		})
	})
	return size.Load(), err
}

// isSaved is false for a shard with a damaged revision, so that it is written again.
func isSaved(head metav1.ObjectMeta, digest string) bool {
	_, err := revisionOf(head)
	return err == nil && head.Annotations[annotationDigest] == digest
}

// revisionOf gives 0 for a shard that was never written.
func revisionOf(head metav1.ObjectMeta) (revision, error) {
	text := head.Annotations[annotationRevision]
	if text == "" {
		return 0, nil
	}
	at, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("its annotation %s: %w", annotationRevision, err)
	}
	return revision(at), nil
}

// contentOf is zero for a shard that was never written.
func contentOf(configMap *corev1.ConfigMap) (state, error) {
	at, err := revisionOf(configMap.ObjectMeta)
	if err != nil || at == 0 {
		return state{}, err
	}
	entries, err := unpack(configMap.BinaryData[shardKey])
	if err != nil {
		return state{}, err
	}
	return state{entries: entries, revision: at, complete: true}, nil
}

// Saved gives the objects of a workload's snapshot, from ConfigMaps that someone else has read.
func Saved(workload string, configMaps []*corev1.ConfigMap) (output.Stored, error) {
	var entries []*entry
	for shard := range Shards {
		name := ShardName(workload, shard)
		configMap := &corev1.ConfigMap{} // One that is missing is like one that was never written.
		if at := slices.IndexFunc(configMaps, func(other *corev1.ConfigMap) bool { return other.Name == name }); at >= 0 {
			configMap = configMaps[at]
		}
		content, err := contentOf(configMap)
		if err != nil {
			return output.Stored{}, fmt.Errorf("the ConfigMap %s is damaged: %w", name, err)
		}
		if !content.complete {
			return output.Stored{}, fmt.Errorf("the ConfigMap %s of its snapshot has not been written", name)
		}
		entries = append(entries, content.entries...)
	}
	return storedOf(entries)
}
