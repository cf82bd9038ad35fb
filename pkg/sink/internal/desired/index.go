package desired

import (
	"maps"

	"k8s.io/apimachinery/pkg/util/sets"
)

// index holds sets of names by key, and no empty one.
type index[K comparable] map[K]sets.Set[string]

func (x index[K]) add(name string, keys ...K) {
	for _, key := range keys {
		if x[key] == nil {
			x[key] = sets.New[string]()
		}
		x[key].Insert(name)
	}
}

func (x index[K]) remove(name string, keys ...K) {
	for _, key := range keys {
		x[key].Delete(name)
		if x[key].Len() == 0 {
			delete(x, key)
		}
	}
}

// at gives the names under some keys, in order.
func (x index[K]) at(keys ...K) []string {
	names := sets.New[string]()
	for _, key := range keys {
		maps.Copy(names, x[key])
	}
	return sets.List(names)
}
