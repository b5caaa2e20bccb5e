package lsp

import (
	"context"
	"slices"
	"unicode"
	"unicode/utf8"

	"go.lsp.dev/protocol"
)

// CodeAction offers the fixes of the findings on the lines that are asked about. It waits for the check of the
// current text, since the fixes of an earlier one could land anywhere.
func (s *server) CodeAction(_ context.Context, p *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	actions, d := []protocol.CommandOrCodeAction{}, s.opened(p.TextDocument.URI)
	if only := p.Context.Only; d.kind() == otherKind || len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return actions, nil
	}
	for _, f := range s.now.findings()[d.path] {
		if r := f.at.toRange(); f.Fix == nil || r.End.Line < p.Range.Start.Line || r.Start.Line > p.Range.End.Line {
			continue
		}
		changes := edits{}
		for _, edit := range f.Fix.Edits {
			changes.replace(s.now.document(edit.File).spanOf(edit.Range), edit.NewText)
		}
		first, size := utf8.DecodeRuneInString(f.Fix.Title)
		actions = append(actions, &protocol.CodeAction{
			Title: validText(string(unicode.ToUpper(first)) + f.Fix.Title[size:]), Kind: new(protocol.CodeActionKindQuickFix),
			Diagnostics: []protocol.Diagnostic{s.now.diagnostic(f)}, Edit: &protocol.WorkspaceEdit{Changes: changes},
		})
	}
	return actions, nil
}
