package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/ticktree/ticktree/internal/load/upgrade"
)

// Definition leads to a subtree, to an entry's writers, to a node's model, or to an included file.
func (s *server) Definition(_ context.Context, p *protocol.DefinitionParams) (protocol.DefinitionResult, error) {
	var places []span
	switch at := s.symbolAt(p.TextDocumentPositionParams); {
	case at.tree != nil:
		places = append(places, at.tree.idSpan())
	case at.entry.tree != nil:
		for _, m := range at.index.writers(at.entry) {
			places = append(places, m.span)
		}
	case at.included != nil:
		places = append(places, span{doc: at.included.document})
	case at.typeID != "" || at.attr != "":
		places = at.model()
	}
	return protocol.LocationSlice(locations(places)), nil
}

func (t *tree) idSpan() span {
	if id := t.Attr(upgrade.IDAttr); id != nil {
		return t.file.valueSpan(id)
	}
	return t.file.tagSpan(t.Pos)
}

// model returns where a file describes the symbol's type or port, if one does.
func (s symbol) model() []span {
	for _, f := range s.index.files {
		if s.nodeType == nil || f.models[s.nodeType.ID] != s.nodeType {
			continue
		}
		path := descent(f.root, s.nodeType.Pos.Offset()+1)
		model := path[len(path)-1]
		if s.attr == "" {
			return []span{f.typeSpan(model)}
		}
		for _, port := range model.Children {
			if name := port.Attr(upgrade.NameAttr); name != nil && name.Value == s.attr {
				return []span{f.valueSpan(name)}
			}
		}
	}
	return nil
}

// References lists the calls of a tree, the mentions of an entry under all its names, or the nodes of a type.
func (s *server) References(_ context.Context, p *protocol.ReferenceParams) ([]protocol.Location, error) {
	var places []span
	switch at := s.symbolAt(p.TextDocumentPositionParams); {
	case at.tree != nil:
		for _, use := range at.index.treeUses {
			if use.tree == at.tree && (!use.isDefinition || p.Context.IncludeDeclaration) {
				places = append(places, use.span)
			}
		}
	case at.entry.tree != nil:
		for _, m := range at.index.mentionsOf(at.entry.aliases()) {
			places = append(places, m.span)
		}
	case at.typeID != "":
		if p.Context.IncludeDeclaration {
			places = at.model()
		}
		places = append(places, at.index.nodesOf(at.typeID)...)
	}
	return locations(places), nil
}

func (x *index) nodesOf(typeID string) (places []span) {
	for _, f := range x.files {
		for _, t := range f.trees {
			for e := range t.Descendants() {
				if upgrade.TypeID(e) == typeID {
					places = append(places, f.typeSpan(e))
				}
			}
		}
	}
	return places
}

func locations(places []span) []protocol.Location {
	all := []protocol.Location{}
	for _, place := range slices.Compact(places) {
		all = append(all, place.toLocation())
	}
	return all
}
