package bt

import (
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// A Node describes a node and its descendants. It never changes: its methods return a changed copy,
// and one Node may stand in many places and many trees. Mistakes in it are reported by [Compile].
type Node struct{ def *def.Node }

// edit returns a copy of n's definition, placed where the exported method was called.
func (n Node) edit() *def.Node {
	edited := *n.definition()
	if edited.Pos.Rest() == "" { // a node from a file keeps its place there
		edited.Pos = source.Caller()
	}
	return &edited
}

func (n Node) definition() *def.Node {
	if n.def == nil {
		return &def.Node{}
	}
	return n.def
}

// With returns n with a port, a guard or a post script set.
//
// A string means what it would in a file: "{key}" refers to an entry, and other text is a literal
// that Compile parses. Any other value is a literal as it stands. Nil removes the attribute.
func (n Node) With(port string, v any) Node {
	edited := n.edit()
	attr := def.Attr{Name: port, Pos: source.Caller()}
	if text, ok := v.(string); ok {
		attr.Text = text
	} else {
		attr.Go = value.Of(v)
	}
	edited.Attrs = slices.Clone(edited.Attrs)
	switch old := edited.Attr(port); {
	case v == nil && port == "name":
		edited.Name = ""
	case v == nil:
		edited.Attrs = slices.DeleteFunc(edited.Attrs, func(a def.Attr) bool { return a.Name == port })
	case port == "name":
		edited.Name = fmt.Sprint(v)
	case old != nil:
		*old = attr
	default:
		edited.Attrs = append(edited.Attrs, attr)
	}
	return Node{edited}
}

// Named returns n with a name, which paths, traces and errors show.
func (n Node) Named(name string) Node {
	edited := n.edit()
	edited.Name = name
	return Node{edited}
}

// Children returns n with these children in place of any that it had.
func (n Node) Children(children ...Node) Node {
	edited := n.edit()
	edited.Children = definitions(children)
	return Node{edited}
}

func definitions(nodes []Node) []*def.Node {
	defs := make([]*def.Node, len(nodes))
	for i, n := range nodes {
		defs[i] = n.definition()
	}
	return defs
}
