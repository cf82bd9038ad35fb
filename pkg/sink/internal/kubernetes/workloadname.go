package kubernetes

import (
	"hash/maphash"

	istio "istio.io/client-go/pkg/apis/networking/v1"

	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/packed"
	"github.com/eventingconsul/eventing-consul/pkg/sink/internal/translate"
)

// istiod tells a sidecar's endpoints apart by workload name and address, and not by port. Where two entries agree in
// both, it may not push the removal of one. So only one entry at an address has the name in its metadata at any time.
// That takes in an old entry whose delete is still to come, which the desired state knows nothing of.

// nameSlot is a digest of a namespace, a workload name and an address. It is zero for an object with no such name.
type nameSlot uint64

func slotOf(object output.Object) nameSlot {
	entry, isEntry := object.(*istio.WorkloadEntry)
	if !isEntry || entry.Labels[translate.LabelWorkloadName] == "" {
		return 0
	}
	return nameSlot(maphash.Comparable(digestSeed, [3]string{entry.Namespace, entry.Labels[translate.LabelWorkloadName], entry.Spec.Address}))
}

// writable gives a desired object as it may be written now: without the name, while another entry holds that.
func (s *Scheduler) writable(key Key) (want desired, isDesired bool) {
	want, isDesired = s.desired[key]
	if holder, isHeld := s.nameHolders[want.slot]; isHeld && holder != key {
		nameless := want.object.Unpack()
		delete(nameless.GetLabels(), translate.LabelWorkloadName)
		want.object, want.digest, want.slot = packed.Pack(nameless), digest(nameless), 0
	}
	return want, isDesired
}

func (s *Scheduler) holdName(key Key, slot nameSlot) {
	if _, isHeld := s.nameHolders[slot]; !isHeld && slot != 0 {
		s.nameHolders[slot] = key
	}
}

// releaseName passes a name on within the service, unless the entry still has it or is being written with it.
func (s *Scheduler) releaseName(service string, key Key, slot nameSlot) {
	if s.nameHolders[slot] != key || s.observed[key].slot == slot || s.inFlight[key] != nil && s.inFlight[key].slot == slot {
		return
	}
	delete(s.nameHolders, slot)
	for _, other := range s.keys[service] {
		if other != key && s.desired[other].slot == slot {
			s.holdName(other, s.observed[other].slot)
			s.enqueue(other)
		}
	}
}
