package record

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// NewHeader describes an outline. The models, which may be nil, give the categories of types that
// the program does not have.
func NewHeader(o *outline.Outline, models map[string]*def.Type) Header {
	h := Header{Version: Version, Tree: o.ID, Nodes: make([]Node, len(o.Nodes))}
	for i, n := range o.Nodes {
		category, custom := classify(n.Node, models[n.Type])
		h.Nodes[i] = Node{
			UID:      i + 1,
			Parent:   int(n.Parent) + 1,
			Type:     n.Type,
			Name:     n.DisplayName(),
			Path:     o.Path(int32(i)),
			Category: string(category),
			Custom:   custom,
			Subtree:  n.Callee,
			Attrs:    attrs(n.Node),
			File:     n.Pos.File(),
			Line:     n.Pos.Line(),
		}
	}
	return h
}

func classify(n *def.Node, model *def.Type) (category def.Category, custom bool) {
	if n.IsSubTree() {
		return def.SubTree, false
	}
	t := inside.TypeOf(n)
	if t != nil {
		category = t.Category
	}
	if model != nil {
		category = cmp.Or(category, model.Category)
	}
	return cmp.Or(category, n.Tag), t == nil || !t.Builtin
}

// attrs leaves out editors' notes.
func attrs(n *def.Node) map[string]string {
	var all map[string]string
	for _, a := range n.Attrs {
		if a.IsPort() || slices.Contains(def.Reserved, a.Name) {
			if all == nil {
				all = make(map[string]string, len(n.Attrs))
			}
			all[a.Name] = a.Spelled()
		}
	}
	return all
}

// Label names a node in a message, with its place if that is known.
func (n Node) Label() string {
	if n.File == "" {
		return n.Path
	}
	return fmt.Sprintf("%s (%s:%d)", n.Name, n.File, n.Line)
}
