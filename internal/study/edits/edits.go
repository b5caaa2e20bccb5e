// Package edits says how the structure of a tree was changed. It claims nothing about behaviour.
//
// It compares trees with their subtrees expanded, so that an extracted branch is found where it was.
// An edit to a subtree that is called in many places is told once.
package edits

import (
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// A Kind says what sort of edit was made.
type Kind string

// The kinds of edit.
const (
	Added     Kind = "added"
	Removed   Kind = "removed"
	Moved     Kind = "moved"
	Renamed   Kind = "renamed"
	Replaced  Kind = "replaced" // by another type, or by a call of another tree
	Changed   Kind = "changed"  // a port, a script or a flag
	Extracted Kind = "extracted"
	Inlined   Kind = "inlined"
)

// An Edit is one change.
type Edit struct {
	Kind Kind
	text string

	// Where it shows in each edition. For a node that only one has, the other's place is that of its parent.
	Before, After source.Pos
}

// String returns a sentence without a full stop. It has users' text as they wrote it.
func (e Edit) String() string { return e.text }

// Between lists the edits that lead from one edition of a tree to another, from the root down.
func Between(before, after *outline.Outline) []Edit {
	r := &reporter{told: map[Edit]bool{}}
	r.old, r.new = match(before, after)
	if before.ID != after.ID {
		r.treeRenamed(before.ID, after.ID, before.Nodes[0].Pos, after.Nodes[0].Pos)
	}
	r.under(none, none)
	return r.edits
}
