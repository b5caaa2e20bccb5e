package edits

import (
	"slices"
	"sort"
)

// outOfOrder returns the fewest places in a list without which its numbers would rise.
func outOfOrder(numbers []int32) (places []int) {
	var ends []int // of the best rising run of each length
	before := make([]int, len(numbers))
	for i, n := range numbers {
		length := sort.Search(len(ends), func(l int) bool { return numbers[ends[l]] > n })
		if before[i] = none; length > 0 {
			before[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	if len(ends) == 0 {
		return nil
	}
	for i, kept := len(numbers)-1, ends[len(ends)-1]; i >= 0; i-- {
		if i == kept {
			kept = before[i]
		} else {
			places = append(places, i)
		}
	}
	slices.Reverse(places)
	return places
}
