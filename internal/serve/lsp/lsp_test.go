package lsp

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

func codeOf(err error) jsonrpc2.Code {
	if e, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return e.Code
	}
	return 0
}

func TestRequestsComeBetweenInitializeAndShutdown(t *testing.T) {
	e, ctx := connect(t, t.TempDir(), Options{}), t.Context()
	hover := func() error {
		_, err := e.server.Hover(ctx, &protocol.HoverParams{TextDocumentPositionParams: protocol.TextDocumentPositionParams{TextDocument: e.id("closed.xml")}})
		return err
	}
	if err := hover(); codeOf(err) != jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized) {
		t.Errorf("before initialize: %v", err)
	}
	_, err := e.server.Initialize(ctx, new(protocol.InitializeParams))
	e.check(err)
	e.check(e.conn.Notify(ctx, protocol.MethodTextDocumentDidOpen, []int{1}))
	e.check(e.conn.Notify(ctx, "$/unheardOf", struct{}{}))
	if err := hover(); err != nil {
		t.Errorf("after notifications that make no sense: %v", err)
	}
	e.check(e.server.Shutdown(ctx))
	if err := hover(); codeOf(err) != jsonrpc2.InvalidRequest {
		t.Errorf("after shutdown: %v", err)
	}
	e.check(e.server.Exit(ctx))
	e.check(<-e.ended)
}

func TestExitWithoutShutdownIsAnError(t *testing.T) {
	e := newEditor(t, t.TempDir(), true, Options{})
	e.check(e.server.Exit(t.Context()))
	if err := <-e.ended; !errors.Is(err, ErrNoShutdown) {
		t.Errorf("got %v", err)
	}
}

func TestPartialChange(t *testing.T) {
	d := newDocument("a.xml", "a\r\n😀bc\nd")
	got := d.edited(protocol.Range{Start: protocol.Position{Line: 1, Character: 3}, End: protocol.Position{Line: 1, Character: 99}}, "X")
	if want := "a\n😀bX\nd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// TestHalfTypedFiles cuts each file short, or takes out a character, at many places. A panic is a failure,
// and so is a range that the text does not have.
func TestHalfTypedFiles(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/scenarios.txtar")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	step := 3
	if testing.Short() {
		step = 17
	}
	for _, name := range []string{"main.xml", "nodes.xml", "run.yaml"} {
		text, _ := os.ReadFile(filepath.Join(dir, name))
		for at := 0; at < len(text); at += step {
			askAll(t, filepath.Join(dir, name), string(text[:at]), at)
			askAll(t, filepath.Join(dir, name), string(text[:at])+string(text[at+1:]), at)
		}
	}
}

func TestFormattingKeepsLineEnds(t *testing.T) {
	for _, end := range []string{"\n", "\r\n"} {
		d := newDocument(filepath.Join(t.TempDir(), "a.xml"), `<root BTCPP_format="4">`+end+`<BehaviorTree ID="A"><B/></BehaviorTree></root>`)
		s := &server{now: newSnapshot(Options{}).withOpen(d)}
		edits, err := s.Formatting(t.Context(), &protocol.DocumentFormattingParams{TextDocument: protocol.TextDocumentIdentifier{URI: d.uri}})
		want := strings.Join([]string{`<root BTCPP_format="4">`, `  <BehaviorTree ID="A">`, "    <B/>", "  </BehaviorTree>", "</root>", ""}, end)
		if err != nil || len(edits) != 1 || edits[0].NewText != want {
			t.Errorf("with %q: %v, %v", end, edits, err)
		}
	}
}

func FuzzRequests(f *testing.F) {
	f.Add(`<root><BehaviorTree ID="A"><SubTree ID="A" a="{=}" _while='é&lt;@b'/><A></A></BehaviorTree></root>`, uint(44))
	f.Add("tree: a.xml\nleaves:\n- {'a': [b, {c: }]} # d", uint(30))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string, at uint) {
		text = unixLines(strings.TrimLeft(text, byteOrderMark))
		if offset := int(at % uint(len(text)+1)); utf8.ValidString(text[:offset]) && utf8.ValidString(text[offset:]) {
			askAll(t, filepath.Join(dir, "a.xml"), text, offset)
			askAll(t, filepath.Join(dir, "a.yaml"), text, offset)
		}
	})
}

// askAll calls the handlers themselves, so that nothing recovers from a panic.
func askAll(t *testing.T, path, text string, offset int) {
	d, ctx := newDocument(path, text), t.Context()
	s := &server{now: newSnapshot(Options{Notes: true}).withOpen(d)}
	at := protocol.TextDocumentPositionParams{TextDocument: protocol.TextDocumentIdentifier{URI: d.uri}, Position: positionAfter(text[:offset])}
	checkRange := func(what string, inner, outer protocol.Range) {
		start, end := offsetOf(text, inner.Start), offsetOf(text, inner.End)
		if start > end || start < offsetOf(text, outer.Start) || end > offsetOf(text, outer.End) {
			t.Fatalf("%s: %v is not within %v in:\n%s", what, inner, outer, text)
		}
	}
	all := protocol.Range{End: positionAfter(text)}
	for _, f := range s.now.findings()[path] {
		checkRange("finding", s.now.diagnostic(f).Range, all)
	}
	found, _ := s.Completion(ctx, &protocol.CompletionParams{TextDocumentPositionParams: at})
	if items := found.(protocol.CompletionItemSlice); len(items) > 0 {
		edit := items[0].TextEdit.(*protocol.TextEdit).Range
		checkRange("the cursor in a completion", protocol.Range{Start: at.Position, End: at.Position}, edit)
	}
	var checkSymbols func([]protocol.DocumentSymbol, protocol.Range)
	checkSymbols = func(symbols []protocol.DocumentSymbol, parent protocol.Range) {
		for _, symbol := range symbols {
			checkRange("symbol", symbol.Range, parent)
			checkRange("selection", symbol.SelectionRange, symbol.Range)
			checkSymbols(symbol.Children, symbol.Range)
		}
	}
	outline, _ := s.DocumentSymbol(ctx, &protocol.DocumentSymbolParams{TextDocument: at.TextDocument})
	checkSymbols(outline.(protocol.DocumentSymbolSlice), all)
	_, _ = s.Hover(ctx, &protocol.HoverParams{TextDocumentPositionParams: at})
	_, _ = s.Definition(ctx, &protocol.DefinitionParams{TextDocumentPositionParams: at})
	_, _ = s.References(ctx, &protocol.ReferenceParams{TextDocumentPositionParams: at})
	_, _ = s.Rename(ctx, &protocol.RenameParams{TextDocumentPositionParams: at, NewName: "other"})
	_, _ = s.CodeAction(ctx, &protocol.CodeActionParams{TextDocument: at.TextDocument, Range: all})
	_, _ = s.Formatting(ctx, &protocol.DocumentFormattingParams{TextDocument: at.TextDocument})
}
