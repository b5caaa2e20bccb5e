// Package outline expands a tree's subtrees into one flat list, and works out what follows from the
// structure alone: UIDs, paths and blackboard scopes. It knows nothing of what nodes do.
package outline

import (
	"iter"

	"github.com/ticktree/ticktree/internal/tree/def"
)

// An Outline is a tree with its subtrees expanded. It never changes.
type Outline struct {
	ID     string // of the main tree
	Nodes  []Node // in pre-order; a node's UID is its index + 1
	Scopes []Scope
}

// A Node is one use of a definition. Its descendants follow it, up to End.
type Node struct {
	*def.Node
	Parent int32 // -1 for the root
	End    int32
	Scope  int32 // the one its ports and scripts use; a SubTree's is its caller's
}

// Expand expands main, whose subtrees are among trees.
//
// If the structure is unsound or past a limit there is only an error. Mistakes in remapping come
// with a usable Outline, for those who need no more than the structure.
func Expand(main *def.Tree, trees def.Library) (*Outline, error) {
	m := measure(main, trees)
	if err := m.errors.Err(); err != nil {
		return nil, err
	}
	return expand(main, m)
}

// ExpandSoundPart is Expand for those who look for further mistakes: a call that cannot be followed
// is an error, but in a small tree it leaves an Outline, in which it has no callee.
func ExpandSoundPart(main *def.Tree, trees def.Library) (*Outline, error) {
	m := measure(main, trees)
	if m.refused || len(m.broken) > 0 && !m.total.isSmall() {
		return nil, m.errors.Err()
	}
	return expand(main, m)
}

func expand(main *def.Tree, m *measurer) (*Outline, error) {
	x := expander{measurer: m, calls: map[*def.Node]*call{}}
	x.Outline = &Outline{ID: main.ID, Nodes: make([]Node, 0, m.total.nodes), Scopes: []Scope{{Caller: -1, call: &call{}}}}
	x.add(main.Root, -1, 0)
	return x.Outline, x.errors.Err()
}

type expander struct {
	*Outline
	*measurer
	calls map[*def.Node]*call
}

func (x *expander) add(n *def.Node, parent, scope int32) {
	self := int32(len(x.Nodes))
	x.Nodes = append(x.Nodes, Node{Node: n, Parent: parent, Scope: scope})
	if n.IsSubTree() && !x.broken[n] {
		callee := x.trees.Tree(n.Callee)
		if x.calls[n] == nil {
			x.calls[n] = newCall(n, callee, &x.errors)
		}
		path := x.PathIn(scope, n.DisplayName())
		if n.Name == "" {
			path.uid = self + 1
		}
		x.Scopes = append(x.Scopes, Scope{Caller: self, path: &path, call: x.calls[n]})
		x.add(callee.Root, self, int32(len(x.Scopes)-1))
	}
	for _, child := range n.Children {
		x.add(child, self, scope)
	}
	x.Nodes[self].End = int32(len(x.Nodes))
}

// Children lists the children of node i.
func (o *Outline) Children(i int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for child := i + 1; child < o.Nodes[i].End && yield(child); child = o.Nodes[child].End {
		}
	}
}

// Path returns the path of node i, as BehaviorTree.CPP numbers it.
func (o *Outline) Path(i int32) string { return o.SharedPath(i).String() }

// SharedPath is [Outline.Path] for those who keep many.
func (o *Outline) SharedPath(i int32) Path {
	n := o.Nodes[i]
	p := o.PathIn(n.Scope, n.DisplayName())
	if p.name == n.Type || p.name == n.Callee {
		p.uid = i + 1
	}
	return p
}

// PathIn puts the instance path of a scope in front of a name or a key.
func (o *Outline) PathIn(scope int32, name string) Path {
	return Path{above: o.Scopes[scope].path, name: name}
}

// Qualify is the text of [Outline.PathIn].
func (o *Outline) Qualify(scope int32, name string) string { return o.PathIn(scope, name).String() }
