package btxml

import (
	"iter"
	"maps"
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// Trees are the trees that files define, not yet compiled.
type Trees struct {
	Main  string             // the main tree's ID; "" if no tree is plainly the main one, or it has no ID
	Roots map[string]bt.Node // by ID

	asRead def.Trees // for their models and places
}

// Subtrees returns the options that let other nodes call these trees, for [bt.Compile] or [Write].
// They carry the trees' models, with their defaults.
func (t *Trees) Subtrees() []bt.CompileOption {
	var opts []bt.CompileOption
	for _, id := range slices.Sorted(maps.Keys(t.Roots)) {
		switch root, asRead := inside.Def(t.Roots[id]), t.asRead[id]; {
		case id == "":
		case root == nil || asRead == nil:
			opts = append(opts, bt.WithSubtree(id, t.Roots[id]))
		default:
			opts = append(opts, inside.WithTree(&def.Tree{ID: id, Root: root, Ports: asRead.Ports, Pos: asRead.Pos}))
		}
	}
	return opts
}

// Read returns the trees of files as Nodes, to combine with Nodes that are built in Go.
// Types, ports and scripts are left for [bt.Compile] to check. The defaults in a subtree's model
// become attributes of the nodes in these files that call it.
//
// A tree that is malformed, or defined twice, is an error if the main tree uses it.
// Otherwise it is left out, with a warning.
func (l Loader) Read(paths ...string) (*Trees, error) {
	var mistakes source.List
	files := l.read(paths, &mistakes)
	if err := mistakes.Err(); err != nil {
		return nil, err
	}
	trees := &Trees{Roots: map[string]bt.Node{}, asRead: files.Trees}
	if main, err := files.Main(l.Main); err == nil {
		trees.Main = main.ID
		for _, tree := range files.usedBy(main) {
			mistakes.Add(tree.Err)
		}
	} else if l.Main != "" {
		mistakes.Add(err)
	} else if files.Asked() != "" {
		l.warn(err)
	}
	if err := mistakes.Err(); err != nil {
		return nil, err
	}
	for _, id := range files.Order {
		tree := files.bound.Tree(id)
		if tree.Err != nil {
			l.warn(tree.Err)
			continue
		}
		tree.Root.Walk(files.spellOutDefaults)
		trees.Roots[id] = inside.Node(tree.Root)
	}
	return trees, nil
}

// spellOutDefaults keeps a subtree's model in force once its tree is only a Node.
func (l loaded) spellOutDefaults(n *def.Node) {
	callee := l.Trees[n.Callee]
	if !n.IsSubTree() || n.OldCall || callee == nil {
		return
	}
	// The compiler reports a flag that is neither true nor false.
	autoRemap, _ := n.Flag(def.AutoRemap)
	shared, _ := n.Flag(def.SharedBlackboard)
	for _, port := range callee.Ports {
		if port.HasDefault && !autoRemap && !shared && n.Attr(port.Name) == nil {
			n.Attrs = append(n.Attrs, def.Attr{Name: port.Name, Text: port.Default, Pos: n.Pos})
		}
	}
}

// usedBy returns main and the trees that it calls, directly or not.
func (l loaded) usedBy(main *def.Tree) []*def.Tree {
	used, seen := []*def.Tree{main}, map[*def.Tree]bool{main: true, nil: true}
	for i := 0; i < len(used); i++ {
		for n := range distinctNodes(used[i].Root) {
			for _, callee := range []*def.Tree{l.Trees[n.Callee], l.subtrees[n.Callee]} {
				if n.Callee != "" && !seen[callee] {
					seen[callee] = true
					used = append(used, callee)
				}
			}
		}
	}
	return used
}

// distinctNodes lists root, which may be nil, and the nodes below it. Go code can put one branch
// in many places; it is entered once.
func distinctNodes(root *def.Node) iter.Seq[*def.Node] {
	return func(yield func(*def.Node) bool) {
		entered := map[*def.Node]bool{}
		for queue := []*def.Node{root}; len(queue) > 0; queue = queue[1:] {
			n := queue[0]
			if n == nil || entered[n] {
				continue
			}
			if !yield(n) {
				return
			}
			if len(n.Children) > 0 {
				entered[n] = true
				queue = append(queue, n.Children...)
			}
		}
	}
}
