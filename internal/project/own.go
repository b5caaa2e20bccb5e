package project

import (
	"slices"

	"github.com/ticktree/ticktree/internal/def"
	"github.com/ticktree/ticktree/internal/inside"
)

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
