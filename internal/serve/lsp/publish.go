package lsp

import (
	"context"
	"reflect"
	"strings"
	"unicode"

	"go.lsp.dev/protocol"

	"github.com/ticktree/ticktree/internal/study/lint"
)

var severities = map[lint.Severity]protocol.DiagnosticSeverity{
	lint.Error:   protocol.DiagnosticSeverityError,
	lint.Warning: protocol.DiagnosticSeverityWarning,
	lint.Note:    protocol.DiagnosticSeverityHint,
}

// publishAll checks each snapshot that is due, until ctx ends.
func (s *server) publishAll(ctx context.Context) {
	shown := map[string]*protocol.PublishDiagnosticsParams{}
	for {
		select {
		case <-ctx.Done():
			return
		case latest := <-s.due:
			_ = s.survive(ctx, func() { shown = s.publish(ctx, latest, shown) })
		}
	}
}

// publish sends the lists that differ from those shown, and returns what is shown then.
// An error in sending means that the editor has gone, which the connection reports.
func (s *server) publish(ctx context.Context, latest *snapshot, shown map[string]*protocol.PublishDiagnosticsParams) map[string]*protocol.PublishDiagnosticsParams {
	lists := map[string]*protocol.PublishDiagnosticsParams{}
	for path, found := range latest.findings() {
		d := latest.document(path)
		list := &protocol.PublishDiagnosticsParams{URI: d.uri, Version: d.version, Diagnostics: []protocol.Diagnostic{}}
		for _, f := range found {
			list.Diagnostics = append(list.Diagnostics, latest.diagnostic(f))
		}
		if lists[path] = list; !reflect.DeepEqual(list, shown[path]) {
			_ = s.client.PublishDiagnostics(ctx, list)
		}
	}
	for path, old := range shown {
		if lists[path] == nil && len(old.Diagnostics) > 0 {
			_ = s.client.PublishDiagnostics(ctx, &protocol.PublishDiagnosticsParams{URI: old.URI, Diagnostics: []protocol.Diagnostic{}})
		}
	}
	return lists
}

func (s *snapshot) diagnostic(f finding) protocol.Diagnostic {
	d := protocol.Diagnostic{
		Range: f.at.toRange(), Severity: severities[f.Severity], Code: protocol.String(f.Rule),
		Source: protocol.NewOptional("bt"), Message: protocol.String(validText(f.Message)),
	}
	for _, r := range f.Related {
		if r.File != "" {
			at := visible(s.document(r.File).spanOf(r.Range))
			d.RelatedInformation = append(d.RelatedInformation, protocol.DiagnosticRelatedInformation{Location: at.toLocation(), Message: validText(r.Message)})
		}
	}
	return d
}

// visible stretches a span that covers nothing, as those in YAML do, over the word that begins there.
func visible(s span) span {
	if s.start == s.end {
		rest := s.doc.text[s.start:]
		s.end += len(rest) - len(strings.TrimLeftFunc(rest, func(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune(",:]}", r) }))
	}
	return s
}

// validText mends text that quotes bad bytes, which JSON cannot carry.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
