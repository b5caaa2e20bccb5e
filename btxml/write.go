package btxml

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/models"
	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Write writes a version 4 file that holds root as its main tree, the subtrees that opts define,
// and the models of the program's node types in them. It takes what [bt.Compile] takes.
//
// The main tree's ID is "Main", unless root is also among the subtrees, whose ID it then has.
// If a Go value has no text that its port reads back, nothing is written. Where there is no type to
// read it, as on a SubTree or an In[any], the text means what it would in any file.
func Write(w io.Writer, root bt.Node, opts ...bt.CompileOption) error {
	out := newWriter()
	settings, err := inside.Options(opts)
	subtrees := settings.Subtrees
	out.mistakes.Add(err)
	main := mainTree(inside.Def(root), subtrees)
	out.root.Add(upgrade.MainAttr, main.ID)
	out.tree(main)
	for _, id := range slices.Sorted(maps.Keys(subtrees)) {
		if id != main.ID {
			out.tree(subtrees[id])
		}
	}
	if len(out.types)+len(out.treeModels) > 0 {
		out.models(settings.Enums)
	}
	return out.flush(w)
}

// WriteModels writes a file that holds only the <TreeNodesModel> of node types. With it, Groot2
// can edit trees for the program, and "bt check --model" finds what [Load] would refuse.
// What is set on a type with [bt.Node.With] shows as a default, or as a script.
//
// A program that has enums uses [Loader.WriteModels].
func WriteModels(w io.Writer, types ...bt.Node) error { return Loader{Types: types}.WriteModels(w) }

// WriteModels is [WriteModels] for the loader's Types, with the enums of its Options.
func (l Loader) WriteModels(w io.Writer) error {
	out := newWriter()
	types, typesErr := stock.ByID(l.Types)
	settings, optionsErr := inside.Options(l.Options)
	out.mistakes.Add(typesErr)
	out.mistakes.Add(optionsErr)
	for id, n := range types {
		model := *n.Impl
		model.Ports = slices.Clone(model.Ports)
		for _, preset := range n.Attrs {
			if port := model.Port(preset.Name); port != nil {
				port.Default, port.HasDefault, port.Required = out.spell(n, preset), true, false
			} else if preset.AffectsTicks() {
				preset.Text = out.spell(n, preset)
				model.Presets = append(model.Presets, preset)
			}
		}
		out.types[id] = &model
	}
	out.models(settings.Enums)
	return out.flush(w)
}

func mainTree(root *def.Node, subtrees def.Trees) *def.Tree {
	for _, id := range slices.Sorted(maps.Keys(subtrees)) {
		if subtrees[id].Root == root {
			return subtrees[id]
		}
	}
	id := "Main"
	for subtrees[id] != nil {
		id += "_"
	}
	return &def.Tree{ID: id, Root: root}
}

type writer struct {
	root       *xmldoc.Element
	types      map[string]*def.Type // those that get a model
	treeModels []*def.Type
	nodes      int // in the tree being written
	mistakes   source.List
}

func newWriter() *writer {
	root := &xmldoc.Element{Name: upgrade.RootTag}
	root.Add(upgrade.FormatAttr, "4")
	return &writer{root: root, types: map[string]*def.Type{}}
}

func (w *writer) flush(to io.Writer) error {
	if err := w.mistakes.Err(); err != nil {
		return err
	}
	_, err := to.Write((&xmldoc.Document{Declared: true, Root: w.root}).Bytes())
	return err
}

func addChild(parent *xmldoc.Element, tag string) *xmldoc.Element {
	child := &xmldoc.Element{Name: tag}
	parent.Children = append(parent.Children, child)
	return child
}

func (w *writer) section(tag string) *xmldoc.Element {
	e := addChild(w.root, tag)
	e.Gap = true
	return e
}

func (w *writer) tree(t *def.Tree) {
	if t.Err != nil {
		w.mistakes.Add(t.Err)
		return
	}
	e := w.section(upgrade.TreeTag)
	e.Add(upgrade.IDAttr, w.text(t.Pos, t.ID))
	if len(t.Ports) > 0 {
		w.treeModels = append(w.treeModels, &def.Type{Spec: spec.Spec{ID: t.ID, Category: spec.SubTree, Ports: t.Ports}, Pos: t.Pos})
	}
	w.nodes = 0
	w.node(e, t.Root, 1)
}

func (w *writer) node(parent *xmldoc.Element, n *def.Node, depth int) {
	w.nodes++
	switch {
	case n == nil || n.Type == "" && n.Impl == nil:
		w.mistakes.Addf(source.Pos{}, "the zero Node cannot be written")
		return
	case w.nodes > outline.MaxNodes || depth > outline.MaxDepth:
		w.mistakes.Addf(source.Pos{}, "the tree is past the limit of 1,000,000 nodes or 1,000 levels")
		return
	case n.Impl.HasCode() && !n.Impl.IsBuiltin():
		w.addType(n.Impl)
	}
	e := w.open(parent, n)
	if n.Name != "" {
		e.Add(upgrade.NameAttr, w.text(n.Pos, n.Name))
	}
	for _, a := range n.Attrs {
		if !xmldoc.IsName(a.Name) || a.Name == upgrade.NameAttr || e.Attr(a.Name) != nil {
			w.mistakes.Addf(n.Pos, "%s: a file cannot hold a port named %q", n.Type, a.Name)
		}
		e.Add(a.Name, w.spell(n, a))
	}
	for _, comment := range n.Comments {
		e.Before = append(e.Before, xmldoc.Note{Kind: xmldoc.Comment, Text: " " + comment + " "})
	}
	for _, child := range n.Children {
		w.node(e, child, depth+1)
	}
}

// addType takes types of one ID for the same if their models are, as when a helper makes one on each call.
func (w *writer) addType(t *def.Type) {
	switch other := w.types[t.ID]; {
	case other == nil:
		w.types[t.ID] = t
	case other.Category != t.Category || !slices.Equal(other.Ports, t.Ports):
		w.mistakes.Addf(t.Pos, "two node types have the ID %q; the other is at %v", t.ID, other.Pos)
	}
}

// open adds the element for n, with what says its type.
func (w *writer) open(parent *xmldoc.Element, n *def.Node) *xmldoc.Element {
	if xmldoc.IsName(n.Type) && !upgrade.IsCategory(n.Type) {
		e := addChild(parent, n.Type)
		if n.IsSubTree() {
			e.Add(upgrade.IDAttr, w.text(n.Pos, n.Callee))
		}
		return e
	}
	category := cmp.Or(n.Tag, spec.Action)
	if n.Impl.HasCode() {
		category = n.Impl.Category
	}
	e := addChild(parent, string(category))
	e.Add(upgrade.IDAttr, w.text(n.Pos, n.Type))
	return e
}

func (w *writer) spell(n *def.Node, a def.Attr) string {
	text, ok := a.Text, true
	if a.Go.Kind() != value.Unset {
		text, ok = portType(n, a.Name).Spell(a.Go)
	}
	_, wasKey := a.Key()
	switch {
	case !ok:
		w.mistakes.Addf(n.Pos, "%s: the value of port %q has no text; give its type MarshalText and UnmarshalText methods", n.Type, a.Name)
	case !wasKey && upgrade.IsKey(a.Name, text):
		w.mistakes.Addf(n.Pos, "%s: the value of port %q is spelled %q, which a file would take for a key", n.Type, a.Name, text)
	}
	return w.text(n.Pos, text)
}

func portType(n *def.Node, name string) *value.Type {
	if t := n.Impl; t.HasCode() {
		if port := t.Port(name); port != nil && port.Go != nil {
			return port.Go
		}
	}
	return value.AnyType
}

func (w *writer) text(pos source.Pos, text string) string {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		w.mistakes.Addf(pos, "%q is not text that XML can hold", text)
	}
	return text
}

func (w *writer) models(enums value.Enums) {
	types := slices.SortedFunc(maps.Values(w.types), func(a, b *def.Type) int { return cmp.Compare(a.ID, b.ID) })
	types = append(types, w.treeModels...)
	for _, t := range types {
		w.text(t.Pos, t.ID)
	}
	section := models.Element(types, enums)
	section.Gap, w.root.Children = true, append(w.root.Children, section)
}
