package adapter

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"
	"knative.dev/pkg/logging"

	"github.com/eventingconsul/eventing-consul/internal/lease"
	"github.com/eventingconsul/eventing-consul/internal/logonce"
	"github.com/eventingconsul/eventing-consul/pkg/adapter/internal/watch"
	"github.com/eventingconsul/eventing-consul/pkg/events"
)

// memoryAnnotation on the Lease holds a storedMemory, packed.
const memoryAnnotation = "consul.knative.dev/seen"

const (
	// The memory is written with each renewal of the Lease, so one that is over wholeMemoryBytes is abridged.
	wholeMemoryBytes = 64 << 10
	mostMemoryBytes  = 200 << 10
	// restPerService keeps a big catalog's churn from having it packed every second.
	restPerService = time.Millisecond
)

type storedMemory struct {
	watch.Memory
	// Release is the value that the source's release annotation had.
	Release string `json:"release,omitempty"`
}

// recall gives what the last leader left on the Lease. A new release value has the services forgotten, since a person
// has then confirmed that what the token can't read is to go.
func recall(ctx context.Context, annotations map[string]string, release string) watch.Memory {
	packed := annotations[memoryAnnotation]
	if packed == "" { // The first release stored only the report.
		report, ok := lease.ReadReport(annotations)
		if !ok && annotations[lease.ReportAnnotation] != "" {
			logging.FromContext(ctx).Warn("The last adapter's report can't be read, so its datacenter isn't known")
		}
		return watch.Memory{Origin: events.Origin{Datacenter: report.Datacenter}}
	}
	stored, err := lease.Unpack[storedMemory](packed)
	if err != nil {
		logging.FromContext(ctx).Warnw("What the last adapter saw can't be read, so what this one sees is taken for the whole catalog", zap.Error(err))
		return watch.Memory{}
	}
	if release != "" && release != stored.Release {
		return watch.Memory{Origin: stored.Origin}
	}
	return stored.Memory
}

// memoryKeeper gives the value of memoryAnnotation. It isn't safe for concurrent use.
type memoryKeeper struct {
	watcher *watch.Watcher
	release string
	logger  *zap.SugaredLogger

	packed     string
	edition    int
	restsUntil time.Time
	// failing holds memoryAnnotation while that can't be stored whole.
	failing logonce.Set[string]
}

// value packs the memory again if it has changed, unless it was packed only just before and another call will follow.
func (k *memoryKeeper) value(isLast bool) string {
	edition := k.watcher.MemoryEdition()
	if k.packed != "" && (edition == k.edition || !isLast && time.Now().Before(k.restsUntil)) {
		return k.packed
	}
	memory := k.watcher.Memory()
	packed, err := packMemory(storedMemory{memory, k.release})
	k.logFailure(err)
	k.packed = packed
	k.edition = edition
	k.restsUntil = time.Now().Add(time.Duration(len(memory.Services)) * restPerService)
	return packed
}

func (k *memoryKeeper) logFailure(err error) {
	if err == nil {
		k.failing.End(memoryAnnotation)
		return
	}
	isNew := k.failing.Begin(memoryAnnotation)
	if isNew {
		k.logger.Warnw("The services can't be remembered, so a restart would remove those that the token has lost", zap.Error(err))
	}
}

// packMemory gives as much as fits. With an error, that is only the origin.
func packMemory(stored storedMemory) (string, error) {
	packed, err := lease.Pack(stored)
	if err != nil || len(packed) <= wholeMemoryBytes {
		return packed, err
	}
	packed, err = lease.Pack(storedMemory{stored.Abridged(), stored.Release})
	if err != nil || len(packed) <= mostMemoryBytes {
		return packed, err
	}
	tooBig := fmt.Errorf("they take %d KiB, and the limit is %d: split the catalog over several sources", len(packed)>>10, mostMemoryBytes>>10)
	packed, err = lease.Pack(storedMemory{watch.Memory{Origin: stored.Origin}, stored.Release})
	return packed, errors.Join(tooBig, err)
}
