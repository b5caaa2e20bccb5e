package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/load/models"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var (
	rootTags  = []string{upgrade.TreeTag, upgrade.IncludeTag, upgrade.ModelsTag}
	rootAttrs = []string{upgrade.FormatAttr, upgrade.MainAttr}
)

// A builder turns upgraded files into a Project.
type builder struct {
	*Project
	warnings    source.List
	treeModels  map[string]*def.Type
	conflicting map[string]bool   // IDs with two definitions; a third is not compared
	hints       map[string]string // for each _attribute seen, the reserved name that it nearly is
}

func newBuilder() *builder {
	return &builder{
		Project: &Project{
			Trees: map[string]*def.Tree{}, Models: map[string]*def.Type{}, Enums: value.Enums{},
			asked: map[string]bool{}, called: map[string]bool{},
		},
		treeModels:  map[string]*def.Type{},
		conflicting: map[string]bool{},
		hints:       map[string]string{},
	}
}

func (b *builder) finish(known *catalog.Catalog) *Project {
	for id, model := range b.treeModels {
		if tree := b.Trees[id]; tree != nil {
			tree.Ports = model.Ports
		}
		if b.Models[id] == nil {
			b.Models[id] = model
		}
	}
	b.Catalog = known.WithModels(b.Models)
	b.Warnings = source.Split(b.warnings.Err())
	return b.Project
}

func (b *builder) addFile(f *file) {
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
	warnOfRootAttrs(f.Root, &b.warnings)
	for _, e := range f.Root.Children {
		switch {
		case e.Name == upgrade.TreeTag:
			b.addTree(e)
		case !slices.Contains(rootTags, e.Name) && !b.warnings.Full():
			b.warnings.Addf(e.Pos, "<%s> is ignored here%s", e.Name, source.Suggest(e.Name, slices.Values(rootTags)))
		}
	}
	described := models.Read(f.Root, &b.warnings)
	maps.Copy(b.Enums, described.Enums)
	for _, model := range described.Types {
		b.addModel(model)
	}
}

// addModel keeps the first of two models of one ID, unless the second stands beside the tree that it describes.
func (b *builder) addModel(model *def.Type) {
	if model.Category != spec.SubTree {
		b.Models[model.ID] = cmp.Or(b.Models[model.ID], model)
		return
	}
	first, tree, file := b.treeModels[model.ID], b.Trees[model.ID], model.Pos.File()
	if first == nil || tree != nil && tree.Pos.File() == file && first.Pos.File() != file {
		b.treeModels[model.ID] = model
	}
}

func (b *builder) addTree(e *xmldoc.Element) {
	tree := &def.Tree{ID: e.Get(upgrade.IDAttr), Pos: e.Pos}
	var defects source.List
	b.warnOfText(e)
	for i, child := range e.Children {
		switch n := b.node(child, tree.ID, &defects); i {
		case 0:
			tree.Root = n
		case 1:
			defects.Addf(n.Pos, "a <%s> has one child, and this is a second; put them in a Sequence or another control", e.Name)
		}
	}
	if tree.Root == nil {
		defects.Addf(e.Pos, "the tree %q is empty; a <%s> needs one child", tree.ID, e.Name)
	}
	tree.Err = defects.Err()

	switch first := b.Trees[tree.ID]; {
	case first == nil:
		b.Trees[tree.ID] = tree
		b.Order = append(b.Order, tree.ID)
	case !b.conflicting[tree.ID] && !sameNode(first.Root, tree.Root):
		if tree.ID == "" {
			defects.Addf(e.Pos, "this tree needs an ID, since the one at %s has none either", first.Pos)
		} else {
			defects.Addf(e.Pos, "the tree %q is defined twice, differently: here and at %s", tree.ID, first.Pos)
		}
		defects.Add(first.Err)
		first.Err, b.conflicting[tree.ID] = defects.Err(), true
	}
}

func (b *builder) node(e *xmldoc.Element, tree string, defects *source.List) *def.Node {
	n := &def.Node{Type: upgrade.TypeID(e), Pos: e.Pos, Comments: e.Comments()}
	if upgrade.IsCategory(e.Name) {
		n.Tag = spec.Category(e.Name)
	}
	if n.Type == "" {
		n.Type = e.Name
		defects.Addf(e.Pos, `<%s> needs the ID of its type, as in <%[1]s ID="…">`, e.Name)
	}
	for i, a := range e.Attrs {
		switch {
		case a.Name == upgrade.NameAttr:
			n.Name = a.Value
		case a.Name == upgrade.IDAttr && n.Tag != "":
		case a.Name == upgrade.IDAttr && n.IsSubTree():
			n.Callee = a.Value
			b.called[n.Callee] = b.called[n.Callee] || n.Callee != tree && n.Callee != ""
		default:
			b.warnOfNearMiss(a)
			n.Attrs = append(slices.Grow(n.Attrs, len(e.Attrs)-i), def.Attr{Name: a.Name, Text: a.Value, Pos: a.Pos})
		}
	}
	b.warnOfText(e)
	b.warnOfTagCase(e)
	n.Children = slices.Grow(n.Children, len(e.Children))
	for _, child := range e.Children {
		n.Children = append(n.Children, b.node(child, tree, defects))
	}
	return n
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
