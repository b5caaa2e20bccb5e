package project

import (
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// A builder puts the parts of a load together as a Project.
type builder struct {
	*Project
	warnings     source.List
	treeModels   map[string]*def.Type
	conflicting  map[string]bool // IDs with two definitions; a third is not compared
	sharesModels bool            // Models is a part's own map, as a large model often serves many loads
}

func newBuilder() *builder {
	return &builder{
		Project: &Project{
			Trees: map[string]*def.Tree{}, Models: map[string]*def.Type{}, Enums: value.Enums{},
			Unread: map[string]error{}, asked: map[string]bool{}, called: map[string]bool{},
		},
		treeModels:  map[string]*def.Type{},
		conflicting: map[string]bool{},
	}
}

func (b *builder) finish(known *catalog.Catalog) *Project {
	for id, model := range b.treeModels {
		if tree := b.Trees[id]; tree != nil {
			tree.Ports = model.Ports
		}
		b.addModel(model)
	}
	b.Catalog = known.WithModels(b.Models)
	b.Warnings = source.Split(b.warnings.Err())
	return b.Project
}

func (b *builder) addFile(f *file, p *part) {
	if len(b.Files) == 0 {
		b.top = f.Root.Pos
	}
	b.Files = append(b.Files, f.name)
	for _, a := range f.Root.Attrs {
		if a.Name == upgrade.MainAttr && a.Value != "" && f.given {
			b.asked[a.Value] = true
			if f.top {
				b.topAsk = &def.Attr{Name: a.Name, Text: a.Value, Pos: a.Pos}
			}
		}
	}
	b.warnings.Add(f.Warnings)
	b.warnings.Add(p.warnings.Err())
	if len(p.trees) > 0 {
		b.IsVersion3 = p.isVersion3 && (b.IsVersion3 || len(b.Trees) == 0)
	}
	for _, tree := range p.trees {
		b.addTree(tree)
	}
	maps.Copy(b.called, p.called)
	maps.Copy(b.Enums, p.enums)
	if len(b.Models) == 0 {
		b.Models, b.sharesModels = p.nodeModels, true
	} else {
		for _, model := range p.nodeModels {
			b.addModel(model)
		}
	}
	for _, model := range p.treeModels {
		b.addTreeModel(model)
	}
}

// addModel keeps the first of two models of one ID.
func (b *builder) addModel(model *def.Type) {
	if b.Models[model.ID] != nil {
		return
	}
	if b.sharesModels {
		b.Models, b.sharesModels = maps.Clone(b.Models), false
	}
	b.Models[model.ID] = model
}

// addTreeModel keeps the first too, unless the second stands beside the tree that it describes.
func (b *builder) addTreeModel(model *def.Type) {
	first, tree, file := b.treeModels[model.ID], b.Trees[model.ID], model.Pos.File()
	if first == nil || tree != nil && tree.Pos.File() == file && first.Pos.File() != file {
		b.treeModels[model.ID] = model
	}
}

// addTree takes a copy, since a tree's ports and mistakes depend on the other files.
func (b *builder) addTree(tree def.Tree) {
	switch first := b.Trees[tree.ID]; {
	case first == nil:
		b.Trees[tree.ID] = &tree
		b.Order = append(b.Order, tree.ID)
	case !b.conflicting[tree.ID] && !sameNode(first.Root, tree.Root):
		var defects source.List
		defects.Add(tree.Err)
		if tree.ID == "" {
			defects.Addf(tree.Pos, "this tree needs an ID, since the one at %s has none either", first.Pos)
		} else {
			defects.Addf(tree.Pos, "the tree %q is defined twice, differently: here and at %s", tree.ID, first.Pos)
		}
		defects.Add(first.Err)
		first.Err, b.conflicting[tree.ID] = defects.Err(), true
	}
}

func isNote(attribute string) bool {
	return strings.HasPrefix(attribute, "_") && !slices.Contains(def.Reserved, attribute)
}

// sameNode reports whether two nodes mean the same, whatever their notes and order of attributes.
func sameNode(a, b *def.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Type == b.Type && a.Callee == b.Callee && a.DisplayName() == b.DisplayName() &&
		slices.Equal(meaningfulAttrs(a), meaningfulAttrs(b)) && slices.EqualFunc(a.Children, b.Children, sameNode)
}

func meaningfulAttrs(n *def.Node) []string {
	var attrs []string
	for _, a := range n.Attrs {
		if !isNote(a.Name) {
			attrs = append(attrs, a.Name+"="+a.Text)
		}
	}
	slices.Sort(attrs)
	return attrs
}
