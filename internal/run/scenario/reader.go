package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A reader takes typed values from YAML nodes. After a mistake it goes on with a zero value, so
// that one pass finds them all. The nodes that its methods take are never aliases.
type reader struct {
	file   string
	errors source.List
	places map[*yaml.Node]source.Pos // one Pos per node, so that its aliases do not repeat its mistakes
}

func newReader(file string) *reader { return &reader{file: file, places: map[*yaml.Node]source.Pos{}} }

func (r *reader) pos(n *yaml.Node) source.Pos {
	pos, ok := r.places[n]
	if !ok {
		pos = source.Place(r.file, n.Line, n.Column)
		r.places[n] = pos
	}
	return pos
}

func (r *reader) errorf(n *yaml.Node, format string, args ...any) {
	r.errors.Addf(r.pos(n), format, args...)
}

func (r *reader) want(n *yaml.Node, wanted string) {
	found := fmt.Sprintf("%.60q", n.Value)
	switch {
	case n.Kind == yaml.MappingNode:
		found = "a mapping"
	case n.Kind == yaml.SequenceNode:
		found = "a list"
	case isNull(n):
		found = "nothing"
	}
	r.errorf(n, "expected %s, found %s", wanted, found)
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func unalias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// items returns a list's items. Anything else is a list of one, and nothing is a list of none.
func items(n *yaml.Node) []*yaml.Node {
	if isNull(n) {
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

type pair struct {
	key   Text
	value *yaml.Node
}

// pairs returns a mapping's own pairs in order, and then those that it merges in with <<.
func (r *reader) pairs(n *yaml.Node, example string) []pair {
	if n.Kind != yaml.MappingNode {
		if !isNull(n) {
			r.want(n, "a mapping such as "+example)
		}
		return nil
	}
	var own, merged []pair
	lines := map[string]int{}
	for two := range slices.Chunk(n.Content, 2) {
		key, item := unalias(two[0]), unalias(two[1])
		switch first, repeated := lines[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			r.want(key, "a key")
		case key.ShortTag() == "!!merge":
			for _, mapping := range items(item) {
				merged = append(merged, r.pairs(mapping, example)...)
			}
		case repeated:
			r.errorf(key, "%q is given twice, first on line %d", key.Value, first)
		case n.Style&yaml.FlowStyle != 0 && item.Value == "" && isNull(item):
			// YAML would take {battery:80} and the 5 of {speed: 1,5} for keys that are null.
			r.errorf(key, "%q has no value; inside {braces} a colon needs a space after it, and a comma ends a value", key.Value)
		default:
			lines[key.Value] = key.Line
			own = append(own, pair{Text{key.Value, r.pos(key)}, item})
		}
	}
	for _, p := range merged {
		if _, overridden := lines[p.key.Text]; !overridden {
			lines[p.key.Text] = p.key.Pos.Line()
			own = append(own, p)
		}
	}
	return own
}

// fields says how to read each field of a mapping.
type fields map[string]func(*yaml.Node)

func (r *reader) fields(n *yaml.Node, example string, known fields) {
	for _, p := range r.pairs(n, example) {
		if read, ok := known[p.key.Text]; ok {
			read(p.value)
			continue
		}
		hint := source.Suggest(p.key.Text, maps.Keys(known))
		if hint == "" {
			hint = "; the fields here are " + strings.Join(slices.Sorted(maps.Keys(known)), ", ")
		}
		r.errors.Addf(p.key.Pos, "unknown field %q%s", p.key.Text, hint)
	}
}

func (r *reader) text(n *yaml.Node, wanted string) Text {
	if n.Kind != yaml.ScalarNode || isNull(n) || n.Value == "" {
		r.want(n, wanted)
		return Text{}
	}
	return Text{n.Value, r.pos(n)}
}

func (r *reader) boolean(n *yaml.Node) (b bool) {
	if b, ok := value.ParseBool(n.Value); ok {
		return b
	}
	if n.Kind != yaml.ScalarNode || isNull(n) || n.Decode(&b) != nil {
		r.want(n, "true or false")
	}
	return b
}

func (r *reader) integer(n *yaml.Node, least int, wanted string) int {
	number, _ := value.Number(value.Of(r.value(n)), nil)
	whole, ok := number.Whole()
	if !ok || number.Kind() == value.Bool || whole < int64(least) || whole != int64(int(whole)) {
		r.want(n, wanted)
	}
	return int(whole)
}

func (r *reader) duration(n *yaml.Node, least time.Duration, wanted string) time.Duration {
	d, err := parseDuration(n.Value)
	if err != nil || d < least {
		r.want(n, wanted)
	}
	return d
}

func parseDuration(text string) (time.Duration, error) {
	return time.ParseDuration(strings.ReplaceAll(text, " ", ""))
}

// value reads what an entry can hold.
func (r *reader) value(n *yaml.Node) any {
	switch n.Kind {
	case yaml.SequenceNode:
		list := []any{}
		for _, item := range items(n) {
			list = append(list, r.value(item))
		}
		return list
	case yaml.MappingNode:
		mapping := map[string]any{}
		for _, p := range r.pairs(n, "") {
			mapping[p.key.Text] = r.value(p.value)
		}
		return mapping
	default:
		return r.scalar(n)
	}
}

// scalar keeps dates and the like as the text that was written.
func (r *reader) scalar(n *yaml.Node) any {
	switch n.ShortTag() {
	case "!!null":
		return nil
	case "!!bool":
		return r.boolean(n)
	case "!!int", "!!float":
		whole, err := strconv.ParseInt(n.Value, 10, 64) // first, since YAML 1.1 takes 010 for eight
		if err == nil || n.ShortTag() == "!!int" && n.Decode(&whole) == nil {
			return whole
		}
		var x float64
		if n.Decode(&x) != nil {
			r.want(n, "a number")
		}
		return x
	}
	return n.Value
}
