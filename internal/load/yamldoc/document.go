package yamldoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/text/source"
)

const maxAliasBytes = 1 << 20 // what aliases may add to a file

// Document returns the top node of a text in UTF-8, or in UTF-16 with a BOM. It is nil if there is none that can be read.
func (r *Reader) Document(data []byte) *yaml.Node {
	if root := r.parse(data); root != nil && r.bounded(root, 2*len(data)+maxAliasBytes) {
		return root
	}
	return nil
}

func (r *Reader) parse(data []byte) (root *yaml.Node) {
	decoder := yaml.NewDecoder(bytes.NewReader(joinSurrogates(data)))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			r.Errors.Add(syntaxError(&source.File{Name: r.file, Text: string(data)}, err))
			return nil
		case len(document.Content) == 0 || IsNull(document.Content[0]):
		case root != nil:
			r.Errorf(document.Content[0], "a second YAML document begins here, and a file may hold only one")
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
func (r *Reader) bounded(root *yaml.Node, limit int) bool {
	anchored := map[*yaml.Node]int{} // sizes; an anchor comes before its aliases, so a missing one is still open
	total := 0
	var visit func(n *yaml.Node) bool
	visit = func(n *yaml.Node) bool {
		before := total
		total += 1 + len(n.Value)
		if n.Kind == yaml.AliasNode {
			size, closed := anchored[n.Alias]
			if !closed {
				r.Errorf(n, "the alias *%s is inside its own anchor", n.Value)
				return false
			}
			if total += size; total > limit {
				r.Errorf(n, "aliases make this file too large; write the values out")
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
