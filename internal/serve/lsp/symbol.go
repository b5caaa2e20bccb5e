package lsp

import (
	"go.lsp.dev/protocol"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
	"github.com/ticktree/ticktree/internal/tree/def"
)

// A symbol is what the cursor is on. At most one of tree, entry, attr, typeID and included is set.
type symbol struct {
	span
	index *index
	file  *file

	tree     *tree
	entry    entry
	attr     string // of a node
	typeID   string
	included *file

	nodeType *def.Type // for attr and typeID; nil if it is not known
}

func (s *server) symbolAt(p protocol.TextDocumentPositionParams) symbol {
	d := s.opened(p.TextDocument.URI)
	if d.kind() != treeKind {
		return symbol{}
	}
	x, offset := s.now.indexFor(d), d.offset(p.Position)
	found := symbol{index: x, file: x.byDoc[d]}
	for _, use := range x.treeUses {
		if use.touches(d, offset) {
			found.span, found.tree = use.span, use.tree
			return found
		}
	}
	for e, mentions := range x.mentions {
		for _, m := range mentions {
			if m.touches(d, offset) && !m.isImplied {
				found.span, found.entry = m.span, e
				return found
			}
		}
	}
	if path := descent(found.file.root, offset); len(path) > 0 {
		found.inTag(path, offset)
	}
	return found
}

func (s *symbol) inTag(path []*xmldoc.Element, offset int) {
	f, e := s.file, path[len(path)-1]
	if included := f.includes[e]; included != nil && f.extent(e).touches(f.document, offset) {
		s.span, s.included = f.extent(e), included
		return
	}
	isModel := len(path) > 1 && path[len(path)-2].Name == upgrade.ModelsTag
	if t := f.treeAt(e.Pos.Offset()); t == nil && !isModel {
		return
	}
	if s.nodeType = f.typeOf(e); f.typeSpan(e).touches(f.document, offset) || f.tagSpan(e.Pos).touches(f.document, offset) {
		s.span, s.typeID = f.typeSpan(e), upgrade.TypeID(e)
		return
	}
	for i := range e.Attrs {
		if at := f.nameSpan(&e.Attrs[i]); at.touches(f.document, offset) {
			s.span, s.attr = at, e.Attrs[i].Name
		}
	}
}

// typeSpan is where a node's type is written.
func (d *document) typeSpan(e *xmldoc.Element) span {
	if id := e.Attr(upgrade.IDAttr); id != nil && upgrade.IsCategory(e.Name) {
		return d.valueSpan(id)
	}
	return d.tagSpan(e.Pos)
}
