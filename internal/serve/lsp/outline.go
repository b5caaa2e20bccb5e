package lsp

import (
	"cmp"
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/ticktree/ticktree/internal/load/upgrade"
	"github.com/ticktree/ticktree/internal/load/xmldoc"
)

// deepestSymbol keeps an outline within the nesting that editors' JSON readers take.
const deepestSymbol = 100

func (s *server) DocumentSymbol(_ context.Context, p *protocol.DocumentSymbolParams) (protocol.DocumentSymbolResult, error) {
	symbols := protocol.DocumentSymbolSlice{}
	if d := s.opened(p.TextDocument.URI); d.kind() == treeKind {
		symbols = append(symbols, d.outline(d.parsed().Root, 0)...)
	}
	return symbols, nil
}

func (d *document) outline(parent *xmldoc.Element, depth int) (symbols []protocol.DocumentSymbol) {
	for _, e := range parent.Children {
		name, detail, kind := displayName(e), upgrade.TypeID(e), protocol.SymbolKindFunction
		switch {
		case e.Name == upgrade.TreeTag:
			name, kind = e.Get(upgrade.IDAttr), protocol.SymbolKindClass
		case e.Name == upgrade.IncludeTag:
			name, kind = e.Get(upgrade.PathAttr), protocol.SymbolKindFile
		case upgrade.IsSubTree(e):
			kind = protocol.SymbolKindModule
		case len(e.Children) > 0:
			kind = protocol.SymbolKindNamespace
		}
		symbol := protocol.DocumentSymbol{
			Name: cmp.Or(strings.TrimSpace(name), e.Name), Kind: kind,
			Range: d.extent(e).toRange(), SelectionRange: d.tagSpan(e.Pos).toRange(),
		}
		if detail != symbol.Name {
			symbol.Detail = &detail
		}
		if depth < deepestSymbol {
			symbol.Children = d.outline(e, depth+1)
		}
		if symbol.Name != "" {
			symbols = append(symbols, symbol)
		}
	}
	return symbols
}
