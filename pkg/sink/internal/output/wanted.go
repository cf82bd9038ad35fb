package output

import "slices"

// Wanted is what one service should have. The zero value is nothing.
type Wanted struct {
	// Objects are all in the service's home, which is the namespace that it belongs in.
	Objects  []*Packed
	StandIns []StandIn
	// Elsewhere are those that istiod gets from another output, and falls back on when this one's have gone.
	Elsewhere []*Packed
}

// StandIn is what a service should have in a namespace that it is leaving, for as long as callers depend on that.
type StandIn struct {
	Namespace string
	Objects   []*Packed
	// Stays means that the service may yet turn out to belong here, so that the move must not begin.
	Stays bool
}

// All gives the objects in the home, and then those of the stand-ins.
func (w Wanted) All() []*Packed {
	all := slices.Clip(w.Objects)
	for _, standIn := range w.StandIns {
		all = append(all, standIn.Objects...)
	}
	return all
}

// Only gives a copy with the objects that pass a test.
func (w Wanted) Only(passes func(*Packed) bool) Wanted {
	keep := func(objects []*Packed) []*Packed {
		return slices.DeleteFunc(slices.Clone(objects), func(object *Packed) bool { return !passes(object) })
	}
	only := Wanted{Objects: keep(w.Objects), Elsewhere: w.Elsewhere}
	for _, standIn := range w.StandIns {
		standIn.Objects = keep(standIn.Objects)
		only.StandIns = append(only.StandIns, standIn)
	}
	return only
}
