package catalog

import (
	"iter"
	"slices"

	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Binder is a [def.Library] of trees in which every node has its type. It binds a copy of each tree
// when that is first asked for, so many Binders may share the trees as they were loaded.
type Binder struct {
	catalog *Catalog
	loaded  def.Library
	bound   map[*def.Tree]*def.Tree
	named   map[string]*def.Type // the types of which only the name is known
}

// Bind returns the bound view of trees from files.
func (c *Catalog) Bind(trees def.Library) *Binder {
	return &Binder{catalog: c, loaded: trees, bound: map[*def.Tree]*def.Tree{}, named: map[string]*def.Type{}}
}

// IDs implements [def.Library].
func (b *Binder) IDs() iter.Seq[string] { return b.loaded.IDs() }

// Suggest implements [def.Library].
func (b *Binder) Nearest(id string) string { return b.loaded.Nearest(id) }

// Tree implements [def.Library].
func (b *Binder) Tree(id string) *def.Tree {
	loaded := b.loaded.Tree(id)
	if loaded != nil && b.bound[loaded] == nil {
		tree := *loaded
		if tree.Root != nil {
			tree.Root = b.bind(tree.Root)
		}
		b.bound[loaded] = &tree
	}
	return b.bound[loaded]
}

func (b *Binder) bind(written *def.Node) *def.Node {
	n := *written
	n.Impl = b.typeOf(written)
	standIn := b.catalog.standIns[n.Type]
	if written.StandIn { // an edit in memory has given this one node its own
		standIn = written.Impl
	}
	if standIn != nil && !written.IsSubTree() {
		if model := b.catalog.nodeModel(n.Type); model != nil {
			n.Tag = model.Category
		}
		n.Impl, n.StandIn = standIn, true
	} else if prototype := b.catalog.program[n.Type]; prototype != nil {
		n.Attrs = withPresets(n.Attrs, prototype.Attrs)
	} else if len(n.Impl.Presets) > 0 {
		n.Attrs = withPresets(n.Attrs, n.Impl.Presets)
	}
	n.Retarget(b.catalog.target)
	n.Children = make([]*def.Node, len(written.Children))
	for i, child := range written.Children {
		n.Children[i] = b.bind(child)
	}
	return &n
}

func (b *Binder) typeOf(n *def.Node) *def.Type {
	t := b.catalog.TypeOf(n.Type, n.PortNames(), len(n.Children))
	if t != nil && (t.Category != spec.SubTree || n.IsSubTree()) {
		return t
	}
	if b.named[n.Type] == nil {
		b.named[n.Type] = &def.Type{Spec: spec.Spec{ID: n.Type}}
	}
	return b.named[n.Type]
}

func withPresets(given, presets []def.Attr) []def.Attr {
	attrs := slices.Clone(given)
	for _, preset := range presets {
		switch i := slices.IndexFunc(attrs, func(a def.Attr) bool { return a.Name == preset.Name }); {
		case i < 0:
			attrs = append(attrs, preset)
		case attrs[i].IsBlank():
			attrs[i] = preset
		}
	}
	return attrs
}
