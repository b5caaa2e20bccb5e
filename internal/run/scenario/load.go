package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/load/yamldoc"
	"github.com/ticktree/ticktree/internal/text/source"
)

const maxBytes = 16 << 20

// Load reads a scenario file, and those that it extends.
func Load(path string) (*Scenario, error) { return load(path, nil, nil) }

// Unsaved returns the text that an editor has for a file, if it has one.
type Unsaved func(path string) (text []byte, ok bool)

// load reads a file that the last of chain extends.
func load(path string, chain []string, unsaved Unsaved) (*Scenario, error) {
	if unsaved != nil {
		if text, ok := unsaved(path); ok {
			return parse(path, text, chain, unsaved)
		}
	}
	data, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the scenario %s: %w", path, errors.Unwrap(err))
	}
	if bytes.HasPrefix(data, []byte("<?xml")) || bytes.HasPrefix(data, []byte("<root")) {
		return nil, source.Errorf(source.Place(path, 1, 1), "this is XML, and a scenario is YAML; 'bt run --help' shows one")
	}
	if settings.IsFile(path) {
		return nil, source.Errorf(source.Place(path, 0, 0), "this is the project file, which every command finds by itself, and not a scenario")
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s: a scenario may have at most %d MiB", path, maxBytes>>20)
	}
	return parse(path, data, chain, unsaved)
}

// readFile stops one byte past the limit.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, maxBytes+1))
}

// Parse reads a scenario in UTF-8, or in UTF-16 with a BOM. It reports all mistakes at once.
func Parse(name string, data []byte) (*Scenario, error) { return parse(name, data, nil, nil) }

// Parse is like the function Parse, but prefers the editor's text of a base to the file's.
func (u Unsaved) Parse(name string, data []byte) (*Scenario, error) { return parse(name, data, nil, u) }

func parse(name string, data []byte, chain []string, unsaved Unsaved) (*Scenario, error) {
	r := &reader{yamldoc.NewReader(name), append(slices.Clip(chain), name), unsaved}
	s := &Scenario{File: name}
	if root := r.Document(data); root != nil {
		r.scenario(root, s)
	}
	if err := r.Errors.Err(); err != nil {
		return nil, err
	}
	return s, nil
}
