package collect

import (
	"sync"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
)

// Header describes a compiled tree.
func Header(tree *bt.Tree) record.Header {
	h := record.NewHeader(inside.Outline(tree))
	h.Enums, h.Target = inside.Enums(tree), inside.Target(tree).String()
	return h
}

// A part is the stretch of a tape in which the instance has one tree. What follows from the tree is worked out
// by the first reader that needs it.
type part struct {
	tree   *bt.Tree
	header func() record.Header
	reads  func() []*reads
}

func newPart(tree *bt.Tree, h *record.Header) *part {
	p := &part{tree, sync.OnceValue(func() record.Header { return Header(tree) }), sync.OnceValue(func() []*reads { return findReads(tree) })}
	if h != nil {
		p.header = func() record.Header { return *h }
	}
	return p
}
