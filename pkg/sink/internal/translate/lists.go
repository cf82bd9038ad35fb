package translate

import (
	"cmp"
	"maps"
	"slices"
)

func filter[T any](all []T, isWanted func(T) bool) (wanted []T) {
	for _, item := range all {
		if isWanted(item) {
			wanted = append(wanted, item)
		}
	}
	return wanted
}

// prefer gives the items that are wanted, or all where none is.
func prefer[T any](all []T, isWanted func(T) bool) []T {
	if wanted := filter(all, isWanted); len(wanted) > 0 {
		return wanted
	}
	return all
}

func every[T any](all []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(all, func(item T) bool { return !holds(item) })
}

// byFrequency gives each number once: the most common first, and of those the lowest.
func byFrequency(numbers []int) []int {
	counts := map[int]int{}
	for _, number := range numbers {
		counts[number]++
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b int) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
}

// mostCommon gives 0 for no numbers.
func mostCommon(numbers []int) int {
	if len(numbers) == 0 {
		return 0
	}
	return byFrequency(numbers)[0]
}
