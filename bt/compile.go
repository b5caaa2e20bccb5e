package bt

import (
	"fmt"
	"maps"
	"reflect"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// A CompileOption adds to what [Compile] knows.
type CompileOption struct{ apply func(*compileConfig) }

type compileConfig struct {
	enums  value.Enums
	trees  map[string]*def.Tree
	errors source.List
}

// WithEnums names integers, for scripts and literals.
func WithEnums[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32](enums map[string]T) CompileOption {
	enums = maps.Clone(enums)
	return CompileOption{func(config *compileConfig) {
		for name, n := range enums {
			config.enums[name] = int64(n)
		}
	}}
}

// WithSubtree defines the tree that a [SubTree] of that ID calls.
func WithSubtree(id string, root Node) CompileOption {
	return withTree(&def.Tree{ID: id, Root: root.definition(), Pos: source.Caller(1)})
}

func withTree(tree *def.Tree) CompileOption {
	return CompileOption{func(config *compileConfig) {
		if other := config.trees[tree.ID]; other != nil && other.Root != tree.Root {
			config.errors.Addf(tree.Pos, "subtree %q is also defined at %v", tree.ID, other.Pos)
		}
		config.trees[tree.ID] = tree
	}}
}

func configure(trees map[string]*def.Tree, options []CompileOption) *compileConfig {
	config := &compileConfig{enums: value.Enums{}, trees: map[string]*def.Tree{}}
	maps.Copy(config.trees, trees)
	for _, option := range options {
		if option.apply != nil {
			option.apply(config)
		}
	}
	return config
}

// Compile checks a tree and prepares it for ticking. Its error lists every mistake, each with its place.
func Compile(root Node, opts ...CompileOption) (*Tree, error) {
	return compile(&def.Tree{ID: "Main", Root: root.definition()}, configure(nil, opts))
}

// MustCompile is [Compile] for package-level variables. It panics on an error.
func MustCompile(root Node, opts ...CompileOption) *Tree {
	tree, err := Compile(root, opts...)
	if err != nil {
		panic(err)
	}
	return tree
}

type compiler struct {
	*Tree
	errors  *source.List
	nodes   []node
	scripts map[string]*script.Script // by their code
	uses    map[*value.Slot][]slotUse
	refused map[*def.Node]bool // definitions whose type was found wanting already
}

func compile(main *def.Tree, config *compileConfig) (*Tree, error) {
	expanded, err := outline.ExpandSoundPart(main, config.trees)
	config.errors.Add(err)
	if expanded == nil {
		return nil, config.errors.Err()
	}
	c := compiler{
		Tree:    &Tree{outline: expanded, enums: config.enums},
		errors:  &config.errors,
		nodes:   make([]node, len(expanded.Nodes)),
		scripts: map[string]*script.Script{},
		uses:    map[*value.Slot][]slotUse{},
		refused: map[*def.Node]bool{},
	}
	c.layout = layout{stateBytes: len(c.nodes), slotOf: map[outline.Entry]*value.Slot{}, portTypes: map[string]*value.Type{}}
	c.addSubtreeLiterals()
	underHaltFirst := make([]bool, len(c.nodes))
	for i := 0; i < len(c.nodes) && !c.errors.Full(); i++ {
		if parent := expanded.Nodes[i].Parent; parent >= 0 {
			underHaltFirst[i] = underHaltFirst[parent] || c.nodes[parent].haltsFirst
		}
		c.compileNode(int32(i), underHaltFirst[i])
	}
	if err := c.errors.Err(); err != nil {
		return nil, err
	}
	c.link(c.nodes)
	return c.Tree, nil
}

func (c *compiler) compileNode(id int32, underHaltFirst bool) {
	d, n := c.outline.Nodes[id], &c.nodes[id]
	t := c.typeOf(d.Node)
	if t == nil {
		return
	}
	*n = node{id: id, typ: t, mem: int32(c.stateBytes), working: uint8(t.working), ownAt: -1}
	c.stateBytes += t.working + t.kept
	c.hasAsync = c.hasAsync || t.async
	if !t.Builtin && !t.async && len(t.others) > 0 {
		n.ownAt = c.reserveOwn()
	}
	if !t.Builtin && t.Category == def.Control {
		n.listAt = c.reserveOwn()
	}
	bound := t.prototype
	if len(t.fields)+len(t.catchAll) > 0 {
		bound = reflect.New(bound.Type().Elem())
		bound.Elem().Set(t.prototype.Elem())
	}
	n.bound = bound.Interface()
	portsOK := d.IsSubTree() || c.bindPorts(n, d, bound)
	n.scripts = c.compileScripts(d)
	t.wire(n)
	n.yieldsFirst = underHaltFirst && t.preempts
	c.readHaltFirst(n, d.Node)
	if p, ok := n.bound.(preparer); c.countChildren(d.Node, t) && ok && portsOK {
		if err := p.prepare(c, n); err != nil {
			c.errors.Addf(d.Pos, "%s: %w", d.Type, err)
		}
	}
}

// A preparer is a built-in with more to check or to work out than its ports' types.
type preparer interface{ prepare(*compiler, *node) error }

func (c *compiler) reserveOwn() int32 {
	c.ownCount++
	return int32(c.ownCount - 1)
}

// typeOf returns nil, and reports why, if the node has no type that can be used.
func (c *compiler) typeOf(d *def.Node) *nodeType {
	model := d.Impl
	if model == nil {
		model = builtins[d.Type]
	}
	switch {
	case c.refused[d]:
	case model == nil && d.Type == "":
		c.errors.Addf(d.Pos, "a Node is the zero value: make it with a builder or a constructor")
	case model == nil:
		c.errors.Addf(d.Pos, "unknown node type %q%s", d.Type, source.Suggest(d.Type, maps.Keys(builtins)))
	default:
		t := model.Engine.(*nodeType)
		if len(t.problems) == 0 {
			return t
		}
		for _, problem := range t.problems {
			c.errors.Addf(t.Pos, "node type %s: %s", t.ID, problem)
		}
	}
	c.refused[d] = true
	return nil
}

func (c *compiler) countChildren(d *def.Node, t *nodeType) bool {
	count := len(d.Children)
	if d.IsSubTree() || count >= t.least && count <= t.most {
		return true
	}
	var want string
	switch {
	case t.most == 0:
		want = "no children"
	case t.most == 1 && t.least == 1:
		want = "exactly 1 child"
	case t.most == t.least:
		want = fmt.Sprintf("exactly %d children", t.least)
	case t.most == unlimited && t.least == 1:
		want = "at least 1 child"
	case t.most == unlimited:
		want = fmt.Sprintf("at least %d children", t.least)
	default:
		want = fmt.Sprintf("%d to %d children", t.least, t.most)
	}
	c.errors.Addf(d.Pos, "%s takes %s, but has %d", d.Type, want, count)
	return false
}

func (c *compiler) readHaltFirst(n *node, d *def.Node) {
	on, err := d.Flag(def.HaltFirst)
	c.errors.Add(err)
	if on && !n.reactive {
		c.errors.Addf(d.Attr(def.HaltFirst).Pos, "%s applies to ReactiveSequence and ReactiveFallback, not to %s", def.HaltFirst, d.Type)
	}
	n.haltsFirst = on
}
