package lsp

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/models"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An index knows where the files of a project define and name their trees and entries.
type index struct {
	snapshot *snapshot
	setup    *setup
	files    []*file
	byDoc    map[*document]*file
	trees    map[string][]*tree // by ID
	treeUses []treeUse
	mentions map[entry][]mention
}

// A file is a tree file as the parser best understands it.
type file struct {
	*document
	root     *xmldoc.Element // as version 4, at the places of the text as it is written
	includes map[*xmldoc.Element]*file
	visible  []*file // itself, and all that it includes
	trees    []*tree
	models   map[string]*def.Type // its own
	enums    value.Enums          // all that its scripts can name
	catalog  *catalog.Catalog
}

// A tree is one <BehaviorTree>.
type tree struct {
	*xmldoc.Element
	id             string
	file           *file
	ports          []spec.Port // from its model
	calls, callers []*call
	keys           map[string]bool // of the entries that it names
	unreadScript   span            // one that does not parse, if there is any
	heldScript     span            // one whose text comes from an entry, likewise
}

// A treeUse is one place where a tree's ID is written.
type treeUse struct {
	span
	tree         *tree
	isDefinition bool
	tag          source.Pos // of a call that is spelled <TheID/>
}

func (s *snapshot) indexFor(d *document) *index {
	where := s.scopeOf(d.path)
	return s.indexes.get(where, func() *index { return s.newIndex(s.setupFor(d.path), s.treeFiles(where)) })
}

func (s *snapshot) newIndex(setup *setup, paths []string) *index {
	x := &index{snapshot: s, setup: setup, byDoc: map[*document]*file{}, trees: map[string][]*tree{}, mentions: map[entry][]mention{}}
	var given []*file
	for _, path := range paths {
		x.add(path)
	}
	for _, path := range setup.models {
		given = append(given, x.add(path))
	}
	for _, f := range x.files {
		f.visible = closure([]*file{f}, (*file).included)
	}
	for _, f := range x.files {
		x.bind(f, given)
	}
	for _, f := range x.files {
		x.noteTreeModels(f)
	}
	for _, f := range x.files {
		x.survey(f)
	}
	return x
}

// closure returns start, and all that can be reached from it, nearest first.
func closure[T comparable](start []T, next func(T) []T) (all []T) {
	seen := map[T]bool{}
	take := func(items []T) {
		for _, item := range items {
			if !seen[item] {
				seen[item], all = true, append(all, item)
			}
		}
	}
	take(start)
	for i := 0; i < len(all); i++ {
		take(next(all[i]))
	}
	return all
}

func (f *file) included() (files []*file) {
	for e := range f.root.Named(upgrade.IncludeTag) {
		if included := f.includes[e]; included != nil {
			files = append(files, included)
		}
	}
	return files
}

// add reads a file and those that it includes.
func (x *index) add(path string) *file {
	d := x.snapshot.document(path)
	if f := x.byDoc[d]; f != nil {
		return f
	}
	f := &file{document: d, root: d.parsed().Root.Clone(), includes: map[*xmldoc.Element]*file{}, models: map[string]*def.Type{}}
	x.byDoc[d], x.files = f, append(x.files, f)
	described := models.Read(f.root, new(source.List))
	f.enums = described.Enums
	for _, model := range described.Types {
		f.models[model.ID] = cmp.Or(f.models[model.ID], model)
	}
	for e := range f.root.Descendants() { // after a mistake, a tree may be anywhere
		if e.Name == upgrade.TreeTag {
			t := &tree{Element: e, id: e.Get(upgrade.IDAttr), file: f, keys: map[string]bool{}}
			f.trees, x.trees[t.id] = append(f.trees, t), append(x.trees[t.id], t)
		}
	}
	for e := range f.root.Named(upgrade.IncludeTag) {
		if name, err := x.setup.disk.Locate(d.path, e); err == nil && x.snapshot.document(name).text != "" {
			f.includes[e] = x.add(name)
		}
	}
	return f
}

// bind gives a file the models that a check would, and upgrades it.
func (x *index) bind(f *file, given []*file) {
	var around []*file // model files in and above its folder
	for _, other := range x.files {
		if len(other.trees) == 0 && len(other.models) > 0 && isWithin(filepath.Dir(other.path), f.path) {
			around = append(around, other)
		}
	}
	slices.SortStableFunc(around, func(a, b *file) int { return len(filepath.Dir(b.path)) - len(filepath.Dir(a.path)) })
	f.catalog = stock.For(x.setup.target)
	for _, other := range closure(slices.Concat(given, f.visible, around), (*file).included) {
		f.catalog = f.catalog.WithModels(other.models)
		maps.Copy(f.enums, other.enums)
	}
	isTree := func(id string) bool {
		t := x.find(f, id)
		return t != nil && slices.Contains(f.visible, t.file) && f.nodeType(id) == nil
	}
	upgrade.Rewrite(f.root, upgrade.Context{Target: x.setup.target, Own: f.catalog.IsOwn, IsTree: isTree}, new(source.List))
}

// nodeType returns the type that an ID has in general, or nil.
func (f *file) nodeType(id string) *def.Type {
	if t := f.catalog.Type(id); t != nil && (t.Category != spec.SubTree || id == def.SubTreeType) {
		return cmp.Or(t.For(f.catalog.Target()), t)
	}
	return nil
}

// typeOf returns the type of a node, or nil.
func (f *file) typeOf(e *xmldoc.Element) *def.Type {
	if f.nodeType(upgrade.TypeID(e)) == nil {
		return nil
	}
	ports := func(yield func(string) bool) {
		for _, a := range e.Attrs {
			if upgrade.IsPortName(a.Name) && !yield(a.Name) {
				return
			}
		}
	}
	return f.catalog.TypeOf(upgrade.TypeID(e), ports, len(e.Children))
}

// find returns the tree that an ID means in a file: its own, one that it includes, or else the nearest.
func (x *index) find(f *file, id string) (nearest *tree) {
	if id == "" {
		return nil
	}
	for _, visible := range f.visible {
		if i := slices.IndexFunc(x.trees[id], func(t *tree) bool { return t.file == visible }); i >= 0 {
			return x.trees[id][i]
		}
	}
	for _, t := range x.trees[id] {
		if nearest == nil || sharedFolders(f.path, t.file.path) > sharedFolders(f.path, nearest.file.path) {
			nearest = t
		}
	}
	return nearest
}

func sharedFolders(a, b string) int {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return strings.Count(a[:same], string(filepath.Separator))
}

// noteTreeModels gives trees their ports. The model beside a tree beats any other.
func (x *index) noteTreeModels(f *file) {
	for model := range upgrade.Models(f.root) {
		t := x.find(f, model.Get(upgrade.IDAttr))
		if t == nil || !upgrade.IsSubTree(model) {
			continue
		}
		if t.ports == nil || t.file == f {
			t.ports = f.models[t.id].Ports
		}
		x.useTree(f, model.Attr(upgrade.IDAttr), t)
		for _, port := range model.Children {
			if name := port.Attr(upgrade.NameAttr); name != nil {
				x.mention(t, name.Value, mention{span: f.valueSpan(name), node: "the tree's model"})
			}
		}
	}
}

func (x *index) survey(f *file) {
	if a := f.root.Attr(upgrade.MainAttr); a != nil {
		x.useTree(f, a, x.find(f, a.Value))
	}
	for _, t := range f.trees {
		if a := t.Attr(upgrade.IDAttr); a != nil {
			x.treeUses = append(x.treeUses, treeUse{span: f.valueSpan(a), tree: t, isDefinition: true})
		}
		for e := range t.Descendants() {
			x.surveyNode(t, e)
		}
	}
}

func (x *index) useTree(f *file, id *xmldoc.Attr, t *tree) {
	switch {
	case t == nil:
	case strings.HasPrefix(id.Pos.Text(), "<"): // the upgrade made the attribute from the tag
		x.treeUses = append(x.treeUses, treeUse{span: f.tagSpan(id.Pos), tree: t, tag: id.Pos})
	default:
		x.treeUses = append(x.treeUses, treeUse{span: f.valueSpan(id), tree: t})
	}
}

// treeAt returns the tree that an offset is in, or nil.
func (f *file) treeAt(offset int) *tree {
	for _, t := range slices.Backward(f.trees) {
		if t.Pos.Offset() < offset && f.encloses(t.Element, offset) {
			return t
		}
	}
	return nil
}
