package lsp

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/protocol"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A snapshot is what the editor has open at one moment. It never changes, and goroutines may share it.
type snapshot struct {
	options Options
	folders []string             // the editor's workspace
	open    map[string]*document // by path
	disk    *diskView

	unsaved  func() map[string][]byte
	findings func() map[string][]finding // by path
	setups   memo[string, *setup]        // by folder
	indexes  memo[scope, *index]
}

// A diskView is what has been read from the disk. It serves until something says that the disk may have changed.
type diskView struct {
	documents memo[string, *document]
	listings  memo[scope, []string]
}

// A memo works out the value for each key once.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, _ := m.values.LoadOrStore(key, sync.OnceValue(compute))
	return value.(func() V)()
}

func newSnapshot(o Options) *snapshot {
	return (&snapshot{options: o, open: map[string]*document{}}).afresh()
}

// afresh returns a copy that reads the disk again.
func (s *snapshot) afresh() *snapshot {
	next := &snapshot{options: s.options, folders: s.folders, open: maps.Clone(s.open), disk: new(diskView)}
	next.findings = sync.OnceValue(next.check)
	next.unsaved = sync.OnceValue(func() map[string][]byte {
		texts := map[string][]byte{}
		for path, d := range next.open {
			texts[path] = []byte(d.text)
			texts[realPath(path)] = texts[path] // as an include may name it
		}
		return texts
	})
	return next
}

func (s *snapshot) withOpen(d *document) *snapshot {
	next := s.afresh()
	next.open[d.path] = d
	// An edit changes which files a project has only if it changes what the file is, or is in the project file.
	if old := s.open[d.path]; old != nil && old.kind() == d.kind() && d.kind() != projectKind {
		next.disk = s.disk
	}
	return next
}

func (s *snapshot) without(path string) *snapshot {
	next := s.afresh()
	delete(next.open, path)
	return next
}

func (s *snapshot) withFolders(added, removed []protocol.WorkspaceFolder) *snapshot {
	next := s.afresh()
	next.folders = slices.DeleteFunc(slices.Clone(s.folders), func(path string) bool {
		return slices.ContainsFunc(removed, func(f protocol.WorkspaceFolder) bool { return f.URI.FsPath() == path })
	})
	for _, f := range added {
		if f.URI.IsFile() {
			next.folders = append(next.folders, filepath.Clean(f.URI.FsPath()))
		}
	}
	return next
}

// document returns a file's text: the editor's if it is open, under any name, and none if it cannot be read.
func (s *snapshot) document(path string) *document {
	path, _ = filepath.Abs(path)
	if d := s.open[path]; d != nil {
		return d
	}
	if real := realPath(path); s.unsaved()[real] != nil {
		for _, d := range s.open {
			if realPath(d.path) == real {
				return d
			}
		}
	}
	return s.disk.documents.get(path, func() *document { return newDocument(path, readText(path)) })
}

func realPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

// largestFile is more than any load takes.
const largestFile = 128 << 20

// readText decodes a file as an editor would.
func readText(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestFile {
		return ""
	}
	in, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = in.Close() }()
	var text strings.Builder
	_, _ = io.Copy(&text, transform.NewReader(in, unicode.BOMOverride(transform.Nop))) // the check reports what cannot be read
	return text.String()
}
