package lsp

import (
	"context"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// advance makes a snapshot the current one. It takes the place of one whose check has not begun.
func (s *server) advance(next *snapshot) {
	s.now = next
	select {
	case <-s.due:
	default:
	}
	s.due <- next
}

// opened returns the document that a request is about. One that is not open, or is no file, is empty.
func (s *server) opened(id uri.URI) *document {
	if d := s.now.open[id.FsPath()]; d != nil && id.IsFile() {
		return d
	}
	return newDocument("", "")
}

func (s *server) setText(id uri.URI, version int32, text string) {
	if id.IsFile() {
		d := newDocument(id.FsPath(), text)
		d.uri, d.version = id, protocol.NewOptional(version)
		s.advance(s.now.withOpen(d))
	}
}

func (s *server) DidOpen(_ context.Context, p *protocol.DidOpenTextDocumentParams) error {
	s.setText(p.TextDocument.URI, p.TextDocument.Version, p.TextDocument.Text)
	return nil
}

func (s *server) DidChange(_ context.Context, p *protocol.DidChangeTextDocumentParams) error {
	d := s.opened(p.TextDocument.URI)
	if d.path == "" {
		return nil
	}
	for _, change := range p.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			d = newDocument(d.path, change.Text)
		case *protocol.TextDocumentContentChangePartial:
			d = newDocument(d.path, d.edited(change.Range, change.Text))
		}
	}
	s.setText(p.TextDocument.URI, p.TextDocument.Version, d.mark+d.text)
	return nil
}

func (s *server) DidClose(_ context.Context, p *protocol.DidCloseTextDocumentParams) error {
	s.advance(s.now.without(s.opened(p.TextDocument.URI).path))
	return nil
}

func (s *server) DidSave(context.Context, *protocol.DidSaveTextDocumentParams) error {
	s.advance(s.now.afresh())
	return nil
}

func (s *server) DidChangeWatchedFiles(context.Context, *protocol.DidChangeWatchedFilesParams) error {
	s.advance(s.now.afresh())
	return nil
}

func (s *server) DidChangeWorkspaceFolders(_ context.Context, p *protocol.DidChangeWorkspaceFoldersParams) error {
	s.advance(s.now.withFolders(p.Event.Added, p.Event.Removed))
	return nil
}
