package step

import "github.com/eventingconsul/eventing-consul/pkg/sink/internal/output"

// nameWorkloads leaves the workload's name to one entry at each address. istiod tells a sidecar's endpoints apart by
// that name and the address, and not by the port. Where two entries agree in both, it may not push the removal of one.
// The name passes on only when the entry that has it has gone, or has left the address.
func nameWorkloads(v *view, target []*output.Packed) []*output.Packed {
	wanted := make(map[output.Key]uint64, len(target))
	for _, object := range target {
		wanted[object.Key] = object.Workload
	}
	holders := make(map[uint64]output.Key, len(target))
	for key, record := range v.Records {
		for _, version := range record.present() {
			holder, isHeld := holders[version.Workload]
			isLeaving := wanted[key] != version.Workload
			isHolderLeaving := wanted[holder] != version.Workload
			// Of two that have it, one that is leaving counts, so that the other gives it up before that goes.
			if !isHeld || isLeaving && !isHolderLeaving || isLeaving == isHolderLeaving && key.Compare(holder) < 0 {
				holders[version.Workload] = key
			}
		}
	}
	for at, object := range target {
		holder, isHeld := holders[object.Workload]
		switch {
		case object.Workload == 0:
		case !isHeld:
			holders[object.Workload] = object.Key
		case holder != object.Key:
			target[at] = object.WithoutWorkloadName()
		}
	}
	return target
}
