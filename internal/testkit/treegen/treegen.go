// Package treegen draws random trees that compile, for property tests.
package treegen

import (
	"flag"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Inputs are the root entries that the trees read. Give each 0 or 1 before the first tick, and at will later.
var Inputs = []string{"a", "b", "c"}

// Events are the names of those that the trees take.
var Events = []string{"ping", "pong"}

// Counter is the root entry in which scripts leave a trace of their order. Give it a number before the first tick.
const Counter = "count"

// Options say what a tree may hold. The zero Options give built-ins alone.
type Options struct {
	Target   spec.Target // the tree has only what this has
	MaxNodes int         // roughly, before subtrees are expanded; 0 is 20
	Builtins []string    // the IDs to use; nil is all
	Types    []bt.Node   // the test's own, with no required port; controls must take 1 to 4 children

	Guards, PostScripts, Subtrees, Nav2, HaltFirst bool
	Events                                         bool // the tree may take events
	Faults                                         bool // the tree may unset an input that it reads
}

// A Tree is a root and the subtrees that it calls.
type Tree struct {
	Root    bt.Node
	Options []bt.CompileOption
}

// Compile compiles the tree.
func (t Tree) Compile() (*bt.Tree, error) { return bt.Compile(t.Root, t.Options...) }

// XML returns the tree as a version 4 file.
func (t Tree) XML() (string, error) {
	var text strings.Builder
	err := btxml.Write(&text, t.Root, t.Options...)
	return text.String(), err
}

// Check is [rapid.Check] with a fixed seed and number of runs, unless rapid's flags give others.
// It must not run in parallel with itself.
func Check(t *testing.T, runs int, property func(*rapid.T)) {
	t.Helper()
	for name, setting := range map[string]string{"seed": "1", "checks": strconv.Itoa(runs), "nofailfile": "true"} {
		if f := flag.Lookup("rapid." + name); f.Value.String() == f.DefValue {
			if err := f.Value.Set(setting); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = f.Value.Set(f.DefValue) })
		}
	}
	rapid.Check(t, property)
}

// Draw returns a random tree.
func Draw(t *rapid.T, o Options) Tree {
	if o.MaxNodes == 0 {
		o.MaxNodes = 20
	}
	if o.Target.In(spec.Version3) {
		o.Guards, o.PostScripts = false, false
	}
	g := generator{t: t, Options: o}
	leavesCleanups := o.Builtins == nil && g.oneIn(5) // which takes several types together, so it would be rare by chance
	for _, typ := range stock.Types {
		if typ = typ.For(o.Target); typ == nil {
			continue
		}
		switch n := inside.Node(&def.Node{Type: typ.ID, Impl: typ}); {
		case typ.Category == spec.SubTree, typ.PortFor(spec.Score) != nil, typ.TakesEvents() && !o.Events:
		case !typ.IsBuiltin():
			if o.Nav2 {
				g.offer(1, n)
			}
		case o.Builtins != nil && !slices.Contains(o.Builtins, typ.ID):
		case leavesCleanups && typ.Flow == spec.CleanUp:
			g.offer(60, n)
		case leavesCleanups && (typ.Flow == spec.Reactive || typ.Flow == spec.SideBySide):
			g.offer(15, n)
		case typ.TakesTurns() || typ.Flow == spec.SideBySide || typ.Flow == spec.CleanUp:
			g.offer(4, n)
		default:
			g.offer(1, n)
		}
	}
	g.offer(8, o.Types...)
	root := g.node(o.MaxNodes/2 + g.below(o.MaxNodes/2+1))
	return Tree{root, append(g.subtrees, bt.WithTarget(o.Target.String()))}
}

type generator struct {
	Options
	t               *rapid.T
	leaves, parents []bt.Node // each as often as its weight
	subtrees        []bt.CompileOption
}

func (g *generator) offer(weight int, types ...bt.Node) {
	for _, n := range types {
		pool := &g.parents
		if model(n).Category.IsLeaf() {
			pool = &g.leaves
		}
		*pool = append(*pool, slices.Repeat([]bt.Node{n}, weight)...)
	}
}

func model(n bt.Node) *def.Type { return inside.Def(n).Impl }

// below draws evenly, whereas rapid's integers favour the small ones. It still shrinks to 0.
func (g *generator) below(n int) int {
	const largePrime = 1_000_003
	return int(rapid.Uint64().Draw(g.t, "choice") % (1 << 40) * largePrime % uint64(n))
}

func (g *generator) oneIn(n int) bool { return g.below(n) == n-1 }

func pick[T any](g *generator, choices ...T) T { return choices[g.below(len(choices))] }

// node draws a tree of about that many nodes.
func (g *generator) node(size int) bt.Node {
	switch {
	case size <= 1 || len(g.parents) == 0:
		return g.withScripts(g.withPorts(pick(g, g.leaves...), 0))
	case g.Subtrees && g.oneIn(12):
		return g.withScripts(g.subtree(size - 1))
	}
	n := pick(g, g.parents...)
	children := make([]bt.Node, g.childCount(model(n)))
	left := size - 1
	for i := range children {
		share := left
		if i < len(children)-1 {
			share = g.below(max(2*left/(len(children)-i), 1))
		}
		children[i], left = g.node(share), left-max(share, 1)
	}
	return g.withScripts(g.withChildren(n, children))
}

func (g *generator) subtree(size int) bt.Node {
	root := g.node(size)
	id := "Sub" + strconv.Itoa(len(g.subtrees)+1)
	g.subtrees = append(g.subtrees, bt.WithSubtree(id, root))
	call := bt.SubTree(id)
	if g.oneIn(2) {
		return call.With(def.AutoRemap, "true")
	}
	for _, key := range Inputs {
		same := "{=}"
		if g.Target.In(spec.Version3) {
			same = "{" + key + "}"
		}
		call = call.With(key, pick(g, same, "{"+g.input()+"}", "0", "1"))
	}
	return call
}

func (g *generator) childCount(t *def.Type) int {
	return min(max(pick(g, 2, 3, 1, 2, 3, 4), t.Children.Least), t.Children.Most)
}

// Node draws one node of a type, with its ports, over as many children as it chooses.
func Node(t *rapid.T, typ *def.Type, target spec.Target, child func(position int) bt.Node) bt.Node {
	g := generator{t: t, Options: Options{Target: target}}
	children := make([]bt.Node, g.childCount(typ))
	for i := range children {
		children[i] = child(i)
	}
	return g.withChildren(inside.Node(&def.Node{Type: typ.ID, Impl: typ}), children)
}

// Target draws a target. Half the time it is none.
func Target(t *rapid.T) spec.Target {
	g := generator{t: t}
	return spec.Target(max(g.below(2*int(spec.BTCPP4))+1-int(spec.BTCPP4), 0))
}
