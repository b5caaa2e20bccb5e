package bt

import (
	"maps"
	"reflect"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Compile checks a tree and prepares it for ticking. Its error lists every mistake, each with its place.
func Compile(root Node, opts ...CompileOption) (*Tree, error) {
	config := configure(def.Trees{}, opts)
	return compile(config.retargetTree(&def.Tree{ID: "Main", Root: root.definition()}), config)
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
	errors     *source.List
	substitute func(*def.Node, *source.List) *def.Type
	nodes      []node
	scripts    map[string]*script.Script // by their code
	uses       map[*value.Slot][]slotUse
	refused    map[*def.Node]bool // definitions whose type was found wanting already
}

func compile(main *def.Tree, config *compileConfig) (*Tree, error) {
	c, err := compileNodes(main, config)
	if err != nil {
		return nil, err
	}
	c.link(c.nodes)
	return c.Tree, nil
}

// compileNodes makes a record of each node, and finds every mistake.
func compileNodes(main *def.Tree, config *compileConfig) (*compiler, error) {
	expanded, err := outline.ExpandSoundPart(main, config)
	config.errors.Add(err)
	if expanded == nil {
		return nil, config.errors.Err()
	}
	c := &compiler{
		Tree:       &Tree{outline: expanded, enums: config.enums, target: config.target},
		errors:     &config.errors,
		substitute: config.substitute,
		nodes:      make([]node, len(expanded.Nodes)),
		scripts:    map[string]*script.Script{},
		uses:       map[*value.Slot][]slotUse{},
		refused:    map[*def.Node]bool{},
	}
	c.layout = layout{stateBytes: len(c.nodes), keys: keyTable{slotOf: map[outline.Entry]*value.Slot{}}, portTypes: map[string]*value.Type{}}
	c.refs = make([]nodeRef, len(c.nodes))
	for i := range c.refs {
		c.refs[i] = nodeRef{c.Tree, int32(i)}
	}
	c.addSubtreeLiterals()
	underHaltFirst := make([]bool, len(c.nodes))
	for i := 0; i < len(c.nodes) && !c.errors.Full(); i++ {
		if parent := expanded.Nodes[i].Parent; parent >= 0 {
			underHaltFirst[i] = underHaltFirst[parent] || c.nodes[parent].haltsFirst
		}
		c.compileNode(int32(i), underHaltFirst[i])
		c.mentions.ends = append(c.mentions.ends, int32(len(c.mentions.slots)))
		c.nodes[i].mentionsAny = len(c.mentions.of(int32(i))) > 0
	}
	return c, c.errors.Err()
}

func (c *compiler) compileNode(id int32, underHaltFirst bool) {
	d, n := c.outline.Nodes[id], &c.nodes[id]
	t := c.typeOf(d.Node)
	if t == nil {
		return
	}
	*n = node{id: id, ref: &c.refs[id], typ: t, memBytes: memoryBytes[t.memory.Holds], ownAt: -1}
	if n.memBytes > 0 {
		n.mem, n.forgets = int32(c.stateBytes), !t.memory.Kept
		c.stateBytes += int(n.memBytes)
	}
	c.hasAsync, c.waitsAlone = c.hasAsync || t.async, c.waitsAlone || canWaitAlone(t)
	if !t.IsBuiltin() && !t.async && len(t.others) > 0 {
		n.ownAt = c.reserveOwn()
	}
	if !t.IsBuiltin() && t.Category == spec.Control {
		n.listAt = c.reserveOwn()
	}
	bound := t.prototype
	if len(t.fields)+len(t.catchAll) > 0 {
		bound = reflect.New(bound.Type().Elem())
		bound.Elem().Set(t.prototype.Elem())
	}
	n.bound = bound.Interface()
	portsOK := d.IsSubTree() || c.bindPorts(n, d, bound)
	c.holdToTarget(d.Node)
	n.scripts = c.compileScripts(d)
	n.preemptsFirst = underHaltFirst && t.preempts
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
	if c.refused[d] {
		return nil
	}
	code := d.Impl
	if !code.HasCode() {
		code = c.substitute(d, c.errors)
	}
	if code != nil {
		t := code.Engine.(*nodeType)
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

func refuseUnknown(d *def.Node, mistakes *source.List) *def.Type {
	if d.Type == "" {
		mistakes.Addf(d.Pos, "a Node is the zero value: make it with a builder or a constructor")
	} else {
		mistakes.Addf(d.Pos, "unknown node type %q%s", d.Type, source.Suggest(d.Type, maps.Keys(builtins)))
	}
	return nil
}

func (c *compiler) countChildren(d *def.Node, t *nodeType) bool {
	if d.IsSubTree() || t.Children.Has(len(d.Children)) {
		return true
	}
	c.errors.Addf(d.Pos, "%s takes %v, but has %d", d.Type, t.Children, len(d.Children))
	return false
}

func (c *compiler) readHaltFirst(n *node, d *def.Node) {
	on, err := d.Flag(def.HaltFirst)
	c.errors.Add(err)
	if on && n.typ.Flow != spec.Reactive && n.typ.Flow != spec.Ranked {
		c.errors.Addf(d.Attr(def.HaltFirst).Pos, "%s applies to ReactiveSequence, ReactiveFallback and Utility, not to %s", def.HaltFirst, d.Type)
	}
	n.haltsFirst = on
}
