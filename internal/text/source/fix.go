package source

import (
	"slices"
	"strings"
)

// A Fix mends one mistake. Its edits are all in one file, and are made together or not at all.
type Fix struct {
	Title string // an order, such as "Remove the comma"
	Edits []Edit
	Safe  bool // it may be made unseen: see AsSafe
}

// AsSafe marks f, which may be nil, as one that cannot change a good tree, and returns it. Either the tree means
// the same after it, or the tree is wrong whatever other files and the program hold, and there is one way to mend it.
func (f *Fix) AsSafe() *Fix {
	if f != nil {
		f.Safe = true
	}
	return f
}

// An Edit replaces the text that Pos covers. If that is none, it inserts.
type Edit struct {
	Pos  Pos
	Text string
}

// Replace returns a Fix of one edit.
func Replace(title string, pos Pos, text string) *Fix {
	return &Fix{Title: title, Edits: []Edit{{pos, text}}}
}

// Rename returns the Fix that gives another name to what is at pos: an element, an attribute, or a
// word in a value. It is nil if the file does not plainly spell the old name there, or cannot hold the new one.
func Rename(pos Pos, old, name string) *Fix {
	if pos.file == nil || pos.file.Rename == nil {
		return nil
	}
	edits := pos.file.Rename(pos, old, name)
	if edits == nil {
		return nil
	}
	return &Fix{Title: "Change " + old + " to " + name, Edits: edits}
}

// Apply makes fixes in a file's text, as it was decoded for their places. It leaves, and returns,
// those that were made for another text or that overlap an earlier one. It ignores nil.
func Apply(text string, fixes ...*Fix) (fixed string, left []*Fix) {
	edits, left := Edits(text, fixes...)
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(text[done:e.Pos.Offset()])
		out.WriteString(e.Text)
		done = e.Pos.End().Offset()
	}
	out.WriteString(text[done:])
	return out.String(), left
}

// Edits returns the edits that Apply makes, in the order of the text, and the fixes that it leaves.
func Edits(text string, fixes ...*Fix) (edits []Edit, left []*Fix) {
	taken := make([]bool, len(text)+1)
	// An insertion takes the byte after it, since the order of two at one place would be a guess.
	claim := func(p Pos) []bool { return taken[p.offset : p.offset+max(p.width, 1)] }
	sameText := map[*File]bool{nil: false}
	isBarred := func(e Edit) bool {
		if _, compared := sameText[e.Pos.file]; !compared {
			sameText[e.Pos.file] = e.Pos.file.Text == text
		}
		return !sameText[e.Pos.file] || slices.Contains(claim(e.Pos), true)
	}
	for _, fix := range fixes {
		switch {
		case fix == nil:
		case slices.ContainsFunc(fix.Edits, isBarred):
			left = append(left, fix)
		default:
			for _, e := range fix.Edits {
				bytes := claim(e.Pos)
				for i := range bytes {
					bytes[i] = true
				}
			}
			edits = append(edits, fix.Edits...)
		}
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.Pos.Offset() - b.Pos.Offset() })
	return edits, left
}
