package calls

import "github.com/ticktree/ticktree/internal/tree/outline"

// Names holds the names of the world's nodes that both editions have.
//
// To give a node a new name changes nothing. But two nodes that both keep theirs are two things, as they are to
// a scenario, so one cannot stand for the other.
type Names map[Name]bool

// A Name is a node's, with its type.
type Name struct{ Type, Name string }

// NameOf returns a node's Name.
func NameOf(n outline.Node) Name { return Name{n.Type, n.DisplayName()} }

// LastingNames finds the Names of two editions.
func LastingNames(outlines [2]*outline.Outline) Names {
	before, lasting := Names{}, Names{}
	for _, n := range outlines[0].Nodes {
		if !n.Impl.HasCode() {
			before[NameOf(n)] = true
		}
	}
	for _, n := range outlines[1].Nodes {
		if before[NameOf(n)] {
			lasting[NameOf(n)] = true
		}
	}
	return lasting
}

// SameNode reports whether two nodes, one of each edition, can be the same thing to the world.
func (lasting Names) SameNode(a, b outline.Node) bool {
	return a.Type == b.Type && (NameOf(a) == NameOf(b) || !lasting[NameOf(a)] || !lasting[NameOf(b)])
}

// Within returns those that a branch has.
func (lasting Names) Within(o *outline.Outline, top int32) Names {
	names := Names{}
	for _, n := range o.Nodes[top:o.Nodes[top].End] {
		if lasting[NameOf(n)] {
			names[NameOf(n)] = true
		}
	}
	return names
}
