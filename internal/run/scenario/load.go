package scenario

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/text/source"
)

const (
	maxBytes      = 16 << 20
	maxAliasBytes = 1 << 20 // what aliases may add to a file
)

// Load reads a scenario file.
func Load(path string) (*Scenario, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the scenario %s: %w", path, errors.Unwrap(err))
	}
	if bytes.HasPrefix(data, []byte("<?xml")) || bytes.HasPrefix(data, []byte("<root")) {
		return nil, source.Errorf(source.Place(path, 1, 1), "this is XML, and a scenario is YAML; 'bt run --help' shows one")
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s: a scenario may have at most %d MiB", path, maxBytes>>20)
	}
	return Parse(path, data)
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
func Parse(name string, data []byte) (*Scenario, error) {
	r := newReader(name)
	s := &Scenario{File: name}
	if root := r.document(data); root != nil && r.bounded(root, 2*len(data)+maxAliasBytes) {
		r.scenario(root, s)
	}
	if err := r.errors.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// document returns the top node, or nil if there is none.
func (r *reader) document(data []byte) (root *yaml.Node) {
	decoder := yaml.NewDecoder(bytes.NewReader(joinSurrogates(data)))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			r.errors.Add(syntaxError(&source.File{Name: r.file, Text: string(data)}, err))
			return nil
		case len(document.Content) == 0 || isNull(document.Content[0]):
		case root != nil:
			r.errorf(document.Content[0], "a second YAML document begins here, and a file holds one scenario")
			return root
		default:
			root = document.Content[0]
		}
	}
}

// The first branch keeps an escaped backslash from opening a pair.
var surrogatePair = regexp.MustCompile(`\\\\|(\\u[dD][89a-fA-F]..){2}`)

// joinSurrogates mends the one thing in JSON that YAML refuses: a character beyond U+FFFF written
// as two escapes, as Python writes an emoji.
func joinSurrogates(data []byte) []byte {
	if !json.Valid(data) {
		return data
	}
	return surrogatePair.ReplaceAllFunc(data, func(escapes []byte) []byte {
		var character string
		if escapes[1] != 'u' || json.Unmarshal(fmt.Appendf(nil, `"%s"`, escapes), &character) != nil {
			return escapes
		}
		return []byte(character)
	})
}

// bounded refuses aliases that form a cycle, or expand past a limit, before anything follows them.
func (r *reader) bounded(root *yaml.Node, limit int) bool {
	anchored := map[*yaml.Node]int{} // sizes; an anchor comes before its aliases, so a missing one is still open
	total := 0
	var visit func(n *yaml.Node) bool
	visit = func(n *yaml.Node) bool {
		before := total
		total += 1 + len(n.Value)
		if n.Kind == yaml.AliasNode {
			size, closed := anchored[n.Alias]
			if !closed {
				r.errorf(n, "the alias *%s is inside its own anchor", n.Value)
				return false
			}
			if total += size; total > limit {
				r.errorf(n, "aliases make this file too large; write the values out")
				return false
			}
		}
		for _, child := range n.Content {
			if !visit(child) {
				return false
			}
		}
		if n.Anchor != "" {
			anchored[n] = total - before
		}
		return true
	}
	return visit(root)
}
