package project

import (
	"cmp"
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/load/models"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var (
	rootTags  = []string{upgrade.TreeTag, upgrade.IncludeTag, upgrade.ModelsTag}
	rootAttrs = []string{upgrade.FormatAttr, upgrade.MainAttr}
)

// A part is the definitions of one file. It never changes once it is built, so Projects may share it.
type part struct {
	trees      []def.Tree
	nodeModels map[string]*def.Type // the first of each ID
	treeModels []*def.Type
	enums      value.Enums
	called     map[string]bool // the IDs that another tree calls
	warnings   source.List
	isVersion3 bool

	hints       map[string]string // for each _attribute seen, the reserved name that it nearly is
	own, isTree answers           // what it depends on, if it is cached
}

// newPart upgrades a file's <root> in place.
func newPart(root *xmldoc.Element, context upgrade.Context) *part {
	p := &part{nodeModels: map[string]*def.Type{}, called: map[string]bool{}, hints: map[string]string{}}
	p.isVersion3 = upgrade.IsOld(root)
	refused := map[*xmldoc.Element]error{}
	for tree := range root.Named(upgrade.TreeTag) {
		refused[tree] = upgrade.Version4Names(tree, context)
	}
	upgrade.Rewrite(root, context, &p.warnings)
	warnOfRootAttrs(root, &p.warnings)
	for _, e := range root.Children {
		switch {
		case e.Name == upgrade.TreeTag:
			p.addTree(e, refused[e])
		case !slices.Contains(rootTags, e.Name) && !p.warnings.Full():
			p.warnings.Addf(e.Pos, "<%s> is ignored here%s", e.Name, source.Suggest(e.Name, slices.Values(rootTags)))
		}
	}
	described := models.Read(root, &p.warnings)
	p.enums = described.Enums
	for _, model := range described.Types {
		if model.Category == spec.SubTree {
			p.treeModels = append(p.treeModels, model)
		} else {
			p.nodeModels[model.ID] = cmp.Or(p.nodeModels[model.ID], model)
		}
	}
	return p
}

func (p *part) addTree(e *xmldoc.Element, refused error) {
	tree := def.Tree{ID: e.Get(upgrade.IDAttr), Pos: e.Pos}
	var defects source.List
	defects.Add(refused)
	p.warnOfText(e)
	for i, child := range e.Children {
		switch n := p.node(child, tree.ID, &defects); i {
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
	p.trees = append(p.trees, tree)
}

func (p *part) node(e *xmldoc.Element, tree string, defects *source.List) *def.Node {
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
			if n.Callee != tree && n.Callee != "" {
				p.called[n.Callee] = true
			}
		default:
			p.warnOfNearMiss(e, a)
			n.Attrs = append(slices.Grow(n.Attrs, len(e.Attrs)-i), def.Attr{Name: a.Name, Text: a.Value, Pos: a.Pos})
		}
	}
	p.warnOfText(e)
	p.warnOfTagCase(e)
	n.Children = slices.Grow(n.Children, len(e.Children))
	for _, child := range e.Children {
		n.Children = append(n.Children, p.node(child, tree, defects))
	}
	return n
}
