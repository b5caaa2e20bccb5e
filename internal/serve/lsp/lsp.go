// Package lsp is the language server, for tree files, scenarios and the project file.
//
// Messages are handled one at a time, in order. Each change makes a new snapshot of the open documents, and all
// that is learnt from a snapshot is learnt once, when it is first asked for. One other goroutine checks the
// latest snapshot and publishes its findings, so typing never waits for a check.
//
// Findings come from package lint, as those of bt check do. Everything else comes from an index, which is built
// on the parser's best guess at each file, and so works while a file is half typed.
package lsp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Options are those of bt check, and beat the project file.
type Options struct {
	Models  []string
	Target  spec.Target
	Notes   bool   // notes are shown too
	Version string // of the command
}

// ErrNoShutdown is the end of a session that the editor did not announce.
var ErrNoShutdown = errors.New("the editor left without asking for a shutdown")

type server struct {
	protocol.UnimplementedServer
	client protocol.Client
	now    *snapshot
	due    chan *snapshot // the latest, until its check begins

	isStarted, canWatch, takesSnippets bool
	isShutDown                         atomic.Bool
	exit                               func()
}

// Serve answers one editor until it leaves. The caller closes the connection.
func Serve(ctx context.Context, editor io.ReadWriteCloser, o Options) error {
	ctx, exit := context.WithCancel(ctx)
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(editor), jsonrpc2.WithCodec(codec{}))
	s := &server{client: protocol.ClientDispatcher(conn), now: newSnapshot(o), due: make(chan *snapshot, 1), exit: exit}
	var publisher sync.WaitGroup
	publisher.Go(func() { s.publishAll(ctx) })
	defer publisher.Wait()
	defer exit()
	// protocol.NewServer would handle messages at the same time, and so could take an edit after a request that needs it.
	conn.Go(ctx, s.guard(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)))
	select {
	case <-ctx.Done():
	case <-conn.Done():
		if err := conn.Err(); err != nil {
			return fmt.Errorf("cannot talk to the editor: %w", err)
		}
	}
	if !s.isShutDown.Load() {
		return ErrNoShutdown
	}
	return nil
}

// codec gives the connection the protocol's own JSON, which has unions.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error) { return protocol.Marshal(v) }

// Unmarshal copies, since the texts in a union point into data, which the connection uses again.
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(bytes.Clone(data), v) }

// guard holds the editor to the protocol's order, and keeps one bad message from ending the session.
func (s *server) guard(handle jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, r *jsonrpc2.Request) (result any, err error) {
		switch method := r.Method(); {
		case method != protocol.MethodExit && s.isShutDown.Load():
			err = jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has been shut down")
		case method != protocol.MethodExit && method != protocol.MethodInitialize && !s.isStarted:
			err = jsonrpc2.NewError(jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized), "the first request must be initialize")
		default:
			if fault := s.survive(ctx, func() { result, err = handle(ctx, r) }); fault != nil {
				err = fault
			}
		}
		if !r.IsCall() { // nobody waits for the error, and the connection would end on it
			return nil, nil
		}
		return result, err
	}
}

// survive turns a panic into an error, which it also logs in the editor.
func (s *server) survive(ctx context.Context, work func()) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("this is a bug in bt lsp: %v", fault)
			_ = s.client.LogMessage(ctx, &protocol.LogMessageParams{Type: protocol.MessageTypeError, Message: err.Error()})
		}
	}()
	work()
	return nil
}

func (s *server) Initialize(_ context.Context, p *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	folders, _ := p.WorkspaceFolders.Get()
	if root := p.RootURI; len(folders) == 0 && root != nil { //nolint:staticcheck // older editors send nothing else
		folders = []protocol.WorkspaceFolder{{URI: *root}}
	}
	s.now, s.isStarted = s.now.withFolders(folders, nil), true
	if w := p.Capabilities.Workspace; w != nil && w.DidChangeWatchedFiles != nil {
		s.canWatch = w.DidChangeWatchedFiles.DynamicRegistration != nil && *w.DidChangeWatchedFiles.DynamicRegistration
	}
	if t := p.Capabilities.TextDocument; t != nil && t.Completion != nil && t.Completion.CompletionItem != nil {
		s.takesSnippets = t.Completion.CompletionItem.SnippetSupport != nil && *t.Completion.CompletionItem.SnippetSupport
	}
	yes := protocol.Boolean(true)
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "bt", Version: protocol.NewOptional(s.now.options.Version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:           &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: yes},
			CompletionProvider:         &protocol.CompletionOptions{TriggerCharacters: []string{"<", "/", `"`, "{"}},
			RenameProvider:             &protocol.RenameOptions{PrepareProvider: new(true)},
			HoverProvider:              yes,
			DefinitionProvider:         yes,
			ReferencesProvider:         yes,
			DocumentSymbolProvider:     yes,
			CodeActionProvider:         yes,
			DocumentFormattingProvider: yes,
			Workspace: &protocol.WorkspaceOptions{
				WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: yes},
			},
		},
	}, nil
}

// Initialized asks to be told of files that change outside the editor.
func (s *server) Initialized(ctx context.Context, _ *protocol.InitializedParams) error {
	if !s.canWatch {
		return nil
	}
	watched, err := protocol.Marshal(protocol.DidChangeWatchedFilesRegistrationOptions{
		Watchers: []protocol.FileSystemWatcher{{GlobPattern: protocol.Pattern("**/*.{xml,btproj,yaml}")}},
	})
	if err != nil {
		return err
	}
	jsonrpc2.Async(ctx) // so that the editor's answer can be read
	return s.client.RegisterCapability(ctx, &protocol.RegistrationParams{
		Registrations: []protocol.Registration{{ID: "files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: watched}},
	})
}

func (s *server) Shutdown(context.Context) error {
	s.isShutDown.Store(true)
	return nil
}

func (s *server) Exit(context.Context) error {
	s.exit()
	return nil
}
