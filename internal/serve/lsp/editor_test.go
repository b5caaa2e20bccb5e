package lsp

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// An editor talks to a server through a pipe. It counts columns by itself, so that it checks the server's counting.
type editor struct {
	testing.TB
	protocol.UnimplementedClient
	server  protocol.Server
	conn    jsonrpc2.Conn
	dir     string
	buffers map[string]string // by name
	version int32
	ended   chan error

	mu        sync.Mutex
	shown     map[uri.URI][]protocol.Diagnostic
	published chan struct{} // nil unless someone waits on it
}

func connect(tb testing.TB, dir string, o Options) *editor {
	e := &editor{TB: tb, dir: dir, buffers: map[string]string{}, shown: map[uri.URI][]protocol.Diagnostic{}, ended: make(chan error, 1)}
	near, far := net.Pipe()
	go func() { e.ended <- Serve(context.Background(), far, o) }()
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(near), jsonrpc2.WithCodec(codec{}))
	e.conn.Go(context.Background(), protocol.ClientHandler(e, jsonrpc2.MethodNotFoundHandler))
	e.server = protocol.ServerDispatcher(e.conn)
	tb.Cleanup(func() { _, _ = near.Close(), far.Close() })
	return e
}

// newEditor has dir as its workspace, if it has any.
func newEditor(tb testing.TB, dir string, hasWorkspace bool, o Options) *editor {
	e, p := connect(tb, dir, o), new(protocol.InitializeParams)
	if hasWorkspace {
		p.WorkspaceFolders = protocol.NewNullable([]protocol.WorkspaceFolder{{URI: uri.File(dir)}})
	}
	_, err := e.server.Initialize(tb.Context(), p)
	e.check(err)
	return e
}

func (e *editor) check(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

func (e *editor) PublishDiagnostics(_ context.Context, p *protocol.PublishDiagnosticsParams) error {
	e.mu.Lock()
	e.shown[p.URI] = p.Diagnostics
	published := e.published
	e.mu.Unlock()
	if published != nil {
		published <- struct{}{}
	}
	return nil
}

func (e *editor) LogMessage(_ context.Context, p *protocol.LogMessageParams) error {
	e.Error(p.Message)
	return nil
}

func (e *editor) id(name string) protocol.TextDocumentIdentifier {
	return protocol.TextDocumentIdentifier{URI: uri.File(filepath.Join(e.dir, name))}
}

func (e *editor) name(id uri.URI) string {
	name, err := filepath.Rel(uri.File(e.dir).FsPath(), id.FsPath())
	e.check(err)
	return filepath.ToSlash(name)
}

func (e *editor) text(name string) string {
	if text, isOpen := e.buffers[name]; isOpen {
		return text
	}
	data, _ := os.ReadFile(filepath.Join(e.dir, name)) // a new file is empty
	return string(data)
}

// set opens a file, if need be, with a text.
func (e *editor) set(name, text string) {
	_, isOpen := e.buffers[name]
	e.buffers[name] = text
	if !isOpen {
		e.check(e.server.DidOpen(e.Context(), &protocol.DidOpenTextDocumentParams{
			TextDocument: protocol.TextDocumentItem{URI: e.id(name).URI, Version: e.version, Text: text},
		}))
		return
	}
	e.change(name, &protocol.TextDocumentContentChangeWholeDocument{Text: text})
}

func (e *editor) change(name string, change protocol.TextDocumentContentChangeEvent) {
	e.version++
	e.check(e.server.DidChange(e.Context(), &protocol.DidChangeTextDocumentParams{
		TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: e.id(name), Version: e.version},
		ContentChanges: []protocol.TextDocumentContentChangeEvent{change},
	}))
}

var lineEnd = regexp.MustCompile("\r\n|\r|\n")

func positionAfter(text string) protocol.Position {
	lines := lineEnd.Split(text, -1)
	return protocol.Position{Line: uint32(len(lines) - 1), Character: uint32(len(utf16.Encode([]rune(lines[len(lines)-1]))))}
}

func offsetOf(text string, p protocol.Position) (offset int) {
	if p.Line > 0 {
		offset = lineEnd.FindAllStringIndex(text, int(p.Line))[p.Line-1][1]
	}
	line := utf16.Encode([]rune(lineEnd.Split(text[offset:], 2)[0]))
	return offset + len(string(utf16.Decode(line[:p.Character:len(line)])))
}

func (e *editor) covered(name string, r protocol.Range) string {
	text := e.text(name)
	return text[offsetOf(text, r.Start):offsetOf(text, r.End)]
}

// apply makes edits that may come in any order, and must not overlap.
func (e *editor) apply(name string, changes []protocol.TextEdit) {
	text, done := e.text(name), 0
	var out strings.Builder
	for _, change := range sortedEdits(changes) {
		out.WriteString(text[done:offsetOf(text, change.Range.Start)] + change.NewText)
		done = offsetOf(text, change.Range.End)
	}
	e.set(name, out.String()+text[done:])
}
