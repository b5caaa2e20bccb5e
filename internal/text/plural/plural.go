// Package plural puts a number before a noun.
package plural

import "strconv"

// Count returns "1 tick" or "2 ticks", for a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
