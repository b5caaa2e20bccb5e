package project

import (
	"slices"

	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// Bind sets Impl on every node of every tree. impl returns nil for a built-in or unknown type,
// and may also rewrite the node.
func (p *Project) Bind(impl func(n *def.Node) *def.Type) {
	for _, id := range p.Order {
		Walk(p.Trees[id].Root, func(n *def.Node) { n.Impl = impl(n) })
	}
}

// Walk visits a node from a file, which may be nil, and those below it. It does not enter subtrees.
func Walk(n *def.Node, visit func(*def.Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, child := range n.Children {
		Walk(child, visit)
	}
}

// IsUsersOwn reports whether a node only shares its name with one of the built-ins that
// BehaviorTree.CPP lacks, and whose names its users are therefore free to take.
func (p *Project) IsUsersOwn(n *def.Node) bool {
	children := 1
	switch n.Type {
	case "Hysteresis":
		children = 0
	case "Debounce", "Hold", "Cooldown":
	default:
		return false
	}
	builtin, model := inside.Builtins()[n.Type], p.Models[n.Type]
	if model != nil && !slices.Equal(slices.Sorted(model.PortNames()), slices.Sorted(builtin.PortNames())) {
		return true
	}
	hasPort := slices.ContainsFunc(n.Attrs, func(a def.Attr) bool { return builtin.Port(a.Name) != nil })
	return !hasPort && len(n.Children) != children
}
