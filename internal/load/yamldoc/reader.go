// Package yamldoc reads the YAML files that people write, and places each mistake in them.
package yamldoc

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Reader takes typed values from YAML nodes. After a mistake it goes on with a zero value, so
// that one pass finds them all. The nodes that its methods take are never aliases.
type Reader struct {
	file   string
	Errors source.List
	places map[*yaml.Node]source.Pos // one Pos per node, so that its aliases do not repeat its mistakes
}

// NewReader returns a Reader for the nodes of one file.
func NewReader(file string) *Reader { return &Reader{file: file, places: map[*yaml.Node]source.Pos{}} }

// A Text is a key, a name or a script, with its place in the file.
type Text struct {
	Text string
	Pos  source.Pos
}

// Pos returns where a node is.
func (r *Reader) Pos(n *yaml.Node) source.Pos {
	pos, ok := r.places[n]
	if !ok {
		pos = source.Place(r.file, n.Line, n.Column)
		r.places[n] = pos
	}
	return pos
}

// Errorf adds a mistake at a node.
func (r *Reader) Errorf(n *yaml.Node, format string, args ...any) {
	r.Errors.Addf(r.Pos(n), format, args...)
}

// Want adds the mistake that a node is not what was wanted.
func (r *Reader) Want(n *yaml.Node, wanted string) {
	found := fmt.Sprintf("%.60q", n.Value)
	switch {
	case n.Kind == yaml.MappingNode:
		found = "a mapping"
	case n.Kind == yaml.SequenceNode:
		found = "a list"
	case IsNull(n):
		found = "nothing"
	}
	r.Errorf(n, "expected %s, found %s", wanted, found)
}

// IsNull reports whether a node is nothing.
func IsNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func unalias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Items returns a list's items. Anything else is a list of one, and nothing is a list of none.
func Items(n *yaml.Node) []*yaml.Node {
	if IsNull(n) {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}
	}
	all := make([]*yaml.Node, len(n.Content))
	for i, item := range n.Content {
		all[i] = unalias(item)
	}
	return all
}

// A Pair is one key of a mapping.
type Pair struct {
	Key   Text
	Value *yaml.Node
}

// Pairs returns a mapping's own pairs in order, and then those that it merges in with <<.
func (r *Reader) Pairs(n *yaml.Node, example string) []Pair {
	if n.Kind != yaml.MappingNode {
		if !IsNull(n) {
			r.Want(n, "a mapping such as "+example)
		}
		return nil
	}
	var own, merged []Pair
	lines := map[string]int{}
	for two := range slices.Chunk(n.Content, 2) {
		key, item := unalias(two[0]), unalias(two[1])
		switch first, repeated := lines[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			r.Want(key, "a key")
		case key.ShortTag() == "!!merge":
			for _, mapping := range Items(item) {
				merged = append(merged, r.Pairs(mapping, example)...)
			}
		case repeated:
			r.Errorf(key, "%q is given twice, first on line %d", key.Value, first)
		case n.Style&yaml.FlowStyle != 0 && item.Value == "" && IsNull(item):
			// YAML would take {battery:80} and the 5 of {speed: 1,5} for keys that are null.
			r.Errorf(key, "%q has no value; inside {braces} a colon needs a space after it, and a comma ends a value", key.Value)
		default:
			lines[key.Value] = key.Line
			own = append(own, Pair{Text{key.Value, r.Pos(key)}, item})
		}
	}
	for _, p := range merged {
		if _, overridden := lines[p.Key.Text]; !overridden {
			lines[p.Key.Text] = p.Key.Pos.Line()
			own = append(own, p)
		}
	}
	return own
}

// Fields says how to read each field of a mapping.
type Fields map[string]func(*yaml.Node)

// Fields reads a mapping, which may have no other keys than the known ones.
func (r *Reader) Fields(n *yaml.Node, example string, known Fields) {
	for _, p := range r.Pairs(n, example) {
		if read, ok := known[p.Key.Text]; ok {
			read(p.Value)
			continue
		}
		hint := source.Suggest(p.Key.Text, maps.Keys(known))
		if hint == "" {
			hint = "; the fields here are " + strings.Join(slices.Sorted(maps.Keys(known)), ", ")
		}
		r.Errors.Addf(p.Key.Pos, "unknown field %q%s", p.Key.Text, hint)
	}
}

// Text reads a scalar that is not empty.
func (r *Reader) Text(n *yaml.Node, wanted string) Text {
	if n.Kind != yaml.ScalarNode || IsNull(n) || n.Value == "" {
		r.Want(n, wanted)
		return Text{}
	}
	return Text{n.Value, r.Pos(n)}
}

// Boolean reads true or false.
func (r *Reader) Boolean(n *yaml.Node) (b bool) {
	if b, ok := value.ParseBool(n.Value); ok {
		return b
	}
	if n.Kind != yaml.ScalarNode || IsNull(n) || n.Decode(&b) != nil {
		r.Want(n, "true or false")
	}
	return b
}

// Integer reads a whole number.
func (r *Reader) Integer(n *yaml.Node, least int, wanted string) int {
	number, _ := value.Number(value.Of(r.Value(n)), nil)
	whole, ok := number.Whole()
	if !ok || number.Kind() == value.Bool || whole < int64(least) || whole != int64(int(whole)) {
		r.Want(n, wanted)
	}
	return int(whole)
}

// Value reads what an entry can hold.
func (r *Reader) Value(n *yaml.Node) any {
	switch n.Kind {
	case yaml.SequenceNode:
		list := []any{}
		for _, item := range Items(n) {
			list = append(list, r.Value(item))
		}
		return list
	case yaml.MappingNode:
		mapping := map[string]any{}
		for _, p := range r.Pairs(n, "") {
			mapping[p.Key.Text] = r.Value(p.Value)
		}
		return mapping
	default:
		return r.scalar(n)
	}
}

// scalar keeps dates and the like as the text that was written.
func (r *Reader) scalar(n *yaml.Node) any {
	switch n.ShortTag() {
	case "!!null":
		return nil
	case "!!bool":
		return r.Boolean(n)
	case "!!int", "!!float":
		whole, err := strconv.ParseInt(n.Value, 10, 64) // first, since YAML 1.1 takes 010 for eight
		if err == nil || n.ShortTag() == "!!int" && n.Decode(&whole) == nil {
			return whole
		}
		var x float64
		if n.Decode(&x) != nil {
			r.Want(n, "a number")
		}
		return x
	}
	return n.Value
}

// Target reads the name of a target.
func (r *Reader) Target(n *yaml.Node) spec.Target {
	name := r.Text(n, "a release, such as humble")
	target, err := spec.ParseTarget(name.Text)
	if err != nil && name.Text != "" {
		r.Errorf(n, "%w", err)
	}
	return target
}

// Enums reads names with their numbers.
func (r *Reader) Enums(n *yaml.Node) map[string]int {
	enums := map[string]int{}
	for _, p := range r.Pairs(n, "{DOCKED: 1}") {
		enums[p.Key.Text] = r.Integer(p.Value, math.MinInt, "a whole number")
	}
	return enums
}
