// Package stock has the catalogs of the node types that come with Ticktree.
package stock

import (
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/nav2leaves"
	"github.com/ticktree/ticktree/internal/tree/spec"
	"github.com/ticktree/ticktree/nav2"
)

// Builtins is what a program's load knows besides the program's own types.
var Builtins = catalog.New(inside.Builtins()...)

// Types are those that every tool knows, in the order of the manual.
// A gate that has no trigger of its own asks the simulation.
var Types = withBuiltins(slices.Concat(nav2.Types(), []bt.Node{
	nav2.DistanceController(nil),
	nav2.SpeedController(nil),
	nav2.GoalUpdatedController(nil),
	nav2.PathLongerOnApproach(nil),
	nav2.GoalUpdater(),
	nav2.PauseResumeController(nil),
}))

// Catalog holds them.
var Catalog = catalog.New(Types...)

// BeforeSpecs holds the types that there were when traces did not yet carry Specs.
var BeforeSpecs = catalog.New(withBuiltins(nav2.Types())...)

func withBuiltins(nodes []bt.Node) []*def.Type {
	types := slices.Clone(inside.Builtins())
	for _, n := range nodes {
		types = append(types, inside.Def(n).Impl)
	}
	return types
}

// WithProgram adds a program's Go types to a catalog, and reports those that cannot be used.
func WithProgram(c *catalog.Catalog, types []bt.Node) (*catalog.Catalog, error) {
	byID, err := ByID(types)
	return c.WithProgram(byID), err
}

// ByID sorts a program's Go types, and reports those that cannot be used. Of two with one ID it keeps the later.
func ByID(types []bt.Node) (map[string]*def.Node, error) {
	var mistakes source.List
	byID := map[string]*def.Node{}
	for i, node := range types {
		switch n := inside.Def(node); {
		case n == nil:
			mistakes.Addf(source.Pos{}, "node type %d of %d is the zero Node", i+1, len(types))
		case !n.Impl.HasCode() || n.Impl.IsBuiltin():
			mistakes.Addf(n.Pos, "%s is not one of the program's node types; built-in ones need no mention, and a tree goes in bt.WithSubtree", n.Type)
		case byID[n.Type] != nil && byID[n.Type] != n:
			mistakes.Addf(n.Pos, "two node types have the ID %q; the other is at %v", n.Type, byID[n.Type].Pos)
			fallthrough
		default:
			byID[n.Type] = n
		}
	}
	return byID, mistakes.Err()
}

// For returns the Catalog as a target has it, with Nav2's leaves.
func For(target spec.Target) *catalog.Catalog {
	return Catalog.WithTarget(target, nav2leaves.Models(target))
}
