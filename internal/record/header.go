package record

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// NewHeader describes an outline of bound nodes.
func NewHeader(o *outline.Outline) Header {
	h := Header{Version: Version, Tree: o.ID, Nodes: make([]Node, len(o.Nodes))}
	for i, n := range o.Nodes {
		h.Nodes[i] = Node{
			UID:      i + 1,
			Parent:   int(n.Parent) + 1,
			Type:     n.Type,
			Name:     n.DisplayName(),
			Path:     o.SharedPath(int32(i)),
			Category: string(cmp.Or(n.Impl.Category, n.Tag)),
			Custom:   !n.Impl.IsBuiltin() || n.StandIn,
			Subtree:  n.Callee,
			Attrs:    attrs(n.Node),
			File:     n.Pos.File(),
			Line:     n.Pos.Line(),
		}
		if n.StandIn {
			h.Nodes[i].StandIn, h.Nodes[i].Category = n.Impl.ID, string(n.Tag)
		}
	}
	h.SetSpecs(func(n *Node, _ int) *spec.Spec { return &o.Nodes[n.UID-1].Impl.Spec })
	return h
}

// attrs leaves out editors' notes.
func attrs(n *def.Node) map[string]string {
	var all map[string]string
	for _, a := range n.Attrs {
		if n.Passes(&a) || slices.Contains(def.Reserved, a.Name) {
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
		return n.Path.String()
	}
	return fmt.Sprintf("%s (%s:%d)", n.Name, n.File, n.Line)
}
