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

func typesByID(types []bt.Node, mistakes *source.List) map[string]*def.Node {
	byID := map[string]*def.Node{}
	for i, node := range types {
		switch n := inside.Def(node); {
		case n == nil:
			mistakes.Addf(source.Pos{}, "node type %d of %d is the zero Node", i+1, len(types))
		case n.Impl == nil:
			mistakes.Addf(n.Pos, "%s is not one of the program's node types; built-in ones need no mention, and a tree goes in bt.WithSubtree", n.Type)
		case byID[n.Type] != nil && byID[n.Type] != n:
			mistakes.Addf(n.Pos, "two node types have the ID %q; the other is at %v", n.Type, byID[n.Type].Pos)
		default:
			byID[n.Type] = n
		}
	}
	return byID
}

// bind returns the program's type for n, and gives n the attributes that are preset on it.
func (l loaded) bind(n *def.Node) *def.Type {
	prototype := l.types[n.Type]
	if prototype == nil {
		return nil
	}
	for _, preset := range prototype.Attrs {
		if given := n.Attr(preset.Name); given == nil {
			n.Attrs = append(n.Attrs, preset)
		} else if given.IsBlank() {
			*given = preset
		}
	}
	return prototype.Impl
}

// reportUnknownTypes does what the compiler would, but knows more names to suggest.
// It returns the places that it reported.
func (l loaded) reportUnknownTypes(main *def.Tree, mistakes *source.List) map[source.Pos]bool {
	known := slices.Concat(
		slices.Collect(maps.Keys(l.types)), slices.Collect(maps.Keys(inside.Builtins())),
		slices.Collect(maps.Keys(l.subtrees)), l.Order)
	reported := map[source.Pos]bool{}
	for _, tree := range l.usedBy(main) {
		if tree.Err != nil || l.Trees[tree.ID] != tree {
			continue
		}
		for n := range distinctNodes(tree.Root) {
			if inside.TypeOf(n) != nil || n.IsSubTree() || mistakes.Full() {
				continue
			}
			hint := source.Suggest(n.Type, slices.Values(known))
			if hint == "" {
				hint = "; it is not built in, and not among the types given to the loader"
			}
			mistakes.Addf(n.Pos, "unknown node type %q%s", n.Type, hint)
			reported[n.Pos] = true
		}
	}
	return reported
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
