package watch

import "github.com/eventingconsul/eventing-consul/internal/consul"

// difference is how a value differs from the last one that was believed.
type difference int

const (
	same difference = iota
	changed
	// shrunk means that some row has left, and emptied that all have.
	shrunk
	emptied
)

// believe tells whether a reply from any server will do. Where it won't, the leader is asked, whose word is final.
func believe(lastIndex uint64, reply consul.Meta, how difference) bool {
	switch {
	case reply.Lagging || reply.Index < lastIndex:
		return false
	case reply.Index == lastIndex: // Only the token's permissions can have changed, or the whole of Consul.
		return how == same
	case how == shrunk: // A stream doesn't say whether ACLs have filtered it.
		return !reply.Streamed
	}
	return how != emptied
}

func compareRows[K comparable, V any](last, now map[K]V, equal func(a, b V) bool) difference {
	if len(now) == 0 && len(last) > 0 {
		return emptied
	}
	how := same
	if len(now) != len(last) {
		how = changed
	}
	for key, was := range last {
		is, stays := now[key]
		if !stays {
			return shrunk
		}
		if how == same && !equal(was, is) {
			how = changed
		}
	}
	return how
}
