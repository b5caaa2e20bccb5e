package outline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

func leaf(attrs ...def.Attr) *def.Node { return &def.Node{Type: "Leaf", Attrs: attrs} }

func call(id string) *def.Node { return &def.Node{Type: def.SubTreeType, Callee: id} }

func over(children ...*def.Node) *def.Node { return &def.Node{Type: "Sequence", Children: children} }

func named(name string, n *def.Node) *def.Node {
	n.Name = name
	return n
}

// stack puts levels of parents over n, each with the level below as all its children.
func stack(levels, width int, n *def.Node) *def.Node {
	for range levels {
		n = over(slices.Repeat([]*def.Node{n}, width)...)
	}
	return n
}

func TestLimits(t *testing.T) {
	deep, thousand, long := stack(998, 1, leaf()), stack(1, 1000, leaf()), strings.Repeat("x", 1<<20)
	trees := def.Trees{
		"Deep":  {ID: "Deep", Root: deep},
		"Wide":  {ID: "Wide", Root: stack(1, 999, stack(1, 999, named(long[:500], leaf())))},
		"Wider": {ID: "Wider", Root: named(long[:1000], call("Wide"))},
		"Ping":  {ID: "Ping", Root: call("Pong")},
		"Pong":  {ID: "Pong", Root: over(leaf(), call("Ping"))},
	}
	for name, c := range map[string]struct {
		root *def.Node
		want string
	}{
		"deepest":               {over(deep), "1000 nodes"},
		"too deep":              {over(over(deep)), "limit of 1,000 levels"},
		"too deep when reused":  {over(deep, over(deep)), "limit of 1,000 levels"},
		"deepest call":          {call("Deep"), "1000 nodes"},
		"too deep through call": {over(call("Deep")), "limit of 1,000 levels"},
		"largest":               {stack(1, 999, thousand), "1000000 nodes"},
		"too large":             {over(stack(1, 999, thousand)), "limit of 1,000,000 nodes"},
		"doubling":              {stack(200, 2, leaf()), "limit of 1,000,000 nodes"},
		"most scripts":          {stack(1, 32, leaf(def.Attr{Name: def.Post, Text: long})), "33 nodes"},
		"too many scripts":      {stack(1, 33, leaf(def.Attr{Name: def.Post, Text: long})), "32 MiB of scripts"},
		"many attributes":       {stack(1, 255, leaf(def.Attr{Name: "a", Text: long})), "256 nodes"},
		"too many attributes":   {stack(1, 256, leaf(def.Attr{Name: "a", Text: long})), "256 MiB of attributes or 32 MiB of scripts"},
		"longest name":          {&def.Node{Type: "Leaf", Name: strings.Repeat("é", 1000)}, "1 nodes"},
		"too long a name":       {&def.Node{Type: "Leaf", Name: long[:1001]}, "limit of 1,000 characters"},
		"too long a type":       {&def.Node{Type: long}, "limit of 1,000 characters"},
		"too long an ID":        {call(long), "limit of 1,000 characters"},
		"long paths":            {named(long[:1000], call("Wide")), "999002 nodes"},
		"too long paths":        {named(long[:1000], call("Wider")), "2 GiB of paths; give its subtrees shorter names, or nest them less deeply"},
		"cycle":                 {call("Ping"), "subtree cycle: Ping → Pong → Ping"},
		"misspelt":              {call("Depe"), `did you mean "Deep"?`},
	} {
		expanded, err := outline.Expand(&def.Tree{ID: "Main", Root: c.root}, trees)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(len(expanded.Nodes), " nodes")
		}
		if !strings.HasSuffix(got, c.want) || strings.Contains(got, "\n") {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestALargeTreeWithABrokenCallIsNotExpanded(t *testing.T) {
	for name, c := range map[string]struct {
		beside   *def.Node
		expanded bool
	}{
		"small":           {stack(1, 9000, leaf()), true},
		"many nodes":      {stack(14, 2, leaf()), false},
		"long attributes": {stack(1, 3, leaf(def.Attr{Name: "a", Text: strings.Repeat("x", 1<<20)})), false},
	} {
		main := &def.Tree{ID: "Main", Root: over(c.beside, call("Main"))}
		o, err := outline.ExpandSoundPart(main, def.Trees{"Main": main})
		if (o != nil) != c.expanded || !strings.Contains(fmt.Sprint(err), "subtree cycle") {
			t.Errorf("%s: expanded is %v, with %v", name, o != nil, err)
		}
	}
}
