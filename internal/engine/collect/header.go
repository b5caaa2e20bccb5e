package collect

import (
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
