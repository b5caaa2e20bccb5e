package project

import (
	"maps"

	"github.com/ticktree/ticktree/internal/tree/def"
)

// WithTree returns a project in which a tree takes the place of the one with its ID. It must call the same trees.
func (p *Project) WithTree(tree *def.Tree) *Project {
	trees := maps.Clone(p.Trees)
	trees[tree.ID] = tree
	return &Project{
		Trees: trees, Order: p.Order, Models: p.Models, Enums: p.Enums, Catalog: p.Catalog, IsVersion3: p.IsVersion3,
		Files: p.Files, StandIns: p.StandIns, Unread: p.Unread, top: p.top, topAsk: p.topAsk, asked: p.asked, called: p.called,
	}
}
