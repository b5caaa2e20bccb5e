package source

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Suggest returns `; did you mean "name"?` for the known name nearest to a typo, or "".
func Suggest(typo string, known iter.Seq[string]) string {
	if name := Nearest(typo, known); name != "" {
		return didYouMean(name)
	}
	return ""
}

func didYouMean(name string) string { return fmt.Sprintf("; did you mean %q?", name) }

// A Suggester is [Suggest] for input that may hold any number of typos. It always searches a short list of
// names, but has a budget for long ones, so that typos and names do not multiply. The zero Suggester is unspent.
type Suggester struct {
	spent int               // names in long lists that were compared
	given map[string]string // the last hint for each typo, so that one mistake is not worded in two ways
}

const shortList, longListBudget = 300, 200_000

// Suggest is the function [Suggest], while the budget lasts.
func (s *Suggester) Suggest(typo string, known iter.Seq[string]) string {
	if name := s.Nearest(typo, known); name != "" {
		return didYouMean(name)
	}
	return ""
}

// Nearest is the function [Nearest], while the budget lasts.
func (s *Suggester) Nearest(typo string, known iter.Seq[string]) string {
	var names []string
	for name := range known {
		if names = append(names, name); len(names) > shortList && s.Spent() {
			return s.given[typo]
		}
	}
	if len(names) > shortList {
		s.spent += len(names)
	}
	hint := Nearest(typo, slices.Values(names))
	if hint != "" {
		if s.given == nil {
			s.given = map[string]string{}
		}
		s.given[typo] = hint
	}
	return hint
}

// Spent reports whether long lists are no longer searched.
func (s *Suggester) Spent() bool { return s.spent >= longListBudget }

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

const longestName, mostEdits = 100, 3

// Nearest returns the known name that typo most likely stands for, or "" if none is close.
func Nearest(typo string, known iter.Seq[string]) string {
	wrong := []rune(strings.ToLower(typo))
	if len(wrong) > longestName {
		return ""
	}
	best, least := "", min(len(wrong)/3, mostEdits)
	var right []rune
	for name := range known {
		if len(name) > utf8.UTFMax*(len(wrong)+least) {
			continue
		}
		right = right[:0]
		for _, r := range name {
			right = append(right, unicode.ToLower(r))
		}
		if name == typo || max(len(right)-len(wrong), len(wrong)-len(right)) > least {
			continue
		}
		if d := distance(wrong, right, least); d < least || d == least && (best == "" || name < best) {
			best, least = name, d
		}
	}
	return best
}

// distance counts insertions, deletions, replacements and swaps of neighbours, and gives up once they pass most.
// It is written out because package bt depends on no other module.
func distance(a, b []rune, most int) int {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	var rows [3][longestName + mostEdits + 1]int8
	older, above, row := rows[0][:len(b)+1], rows[1][:len(b)+1], rows[2][:len(b)+1]
	for j := range above {
		above[j] = int8(j)
	}
	for i := range a {
		row[0] = int8(i + 1)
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
		if int(slices.Min(row)) > most {
			return most + 1
		}
		older, above, row = above, row, older
	}
	return int(above[len(b)])
}
