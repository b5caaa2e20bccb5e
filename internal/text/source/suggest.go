package source

import (
	"fmt"
	"iter"
	"strings"
)

// Suggest returns `; did you mean "name"?` for the known name nearest to a typo, or "".
func Suggest(typo string, known iter.Seq[string]) string {
	if name := Nearest(typo, known); name != "" {
		return didYouMean(name)
	}
	return ""
}

func didYouMean(name string) string { return fmt.Sprintf("; did you mean %q?", name) }

// Suggest ends the message with the known name nearest to a typo, and gives e the fix that [Rename]
// has for its place. If no name is near, it ends the message with otherwise. It returns e.
func (e *Error) Suggest(typo string, known iter.Seq[string], otherwise string) *Error {
	ending := otherwise
	if name := Nearest(typo, known); name != "" {
		ending, e.Fix = didYouMean(name), Rename(e.Pos, typo, name)
	}
	e.Err = fmt.Errorf("%w%s", e.Err, ending)
	return e
}

// Nearest returns the known name that typo most likely stands for, or "" if none is close.
func Nearest(typo string, known iter.Seq[string]) string {
	const longestName = 100
	wrong := []rune(strings.ToLower(typo))
	if len(wrong) > longestName {
		return ""
	}
	best, least := "", min(len(wrong)/3, 3)
	for name := range known {
		right := []rune(strings.ToLower(name))
		if name == typo || max(len(right)-len(wrong), len(wrong)-len(right)) > least {
			continue
		}
		if d := distance(wrong, right); d < least || d == least && (best == "" || name < best) {
			best, least = name, d
		}
	}
	return best
}

// distance counts insertions, deletions, replacements and swaps of neighbours.
// It is written out because package bt depends on no other module.
func distance(a, b []rune) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range above {
		above[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			replace := above[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, above[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, above, row = above, row, older
	}
	return above[len(b)]
}
