// Package stock has the node types that every tool knows besides the built-ins, which are Nav2's.
package stock

import (
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/nav2"
)

// Types has the types by ID. It must not be changed.
var Types = With(nil)

// With returns the types by ID together with a program's own, which take the place of namesakes.
func With(own []bt.Node) map[string]*def.Type {
	types := map[string]*def.Type{}
	for _, t := range slices.Concat(nav2.Types(), own) {
		if n := inside.Def(t); n != nil && n.Impl != nil {
			types[n.Type] = n.Impl
		}
	}
	return types
}

// Load is [project.Load] for a tool. It never takes one of the types, or of own, for a version 3 name or a tree.
func Load(paths []string, own ...bt.Node) (*project.Project, error) {
	types := With(own)
	return project.Load(paths, project.Options{Known: func(id string) bool { return types[id] != nil }})
}
