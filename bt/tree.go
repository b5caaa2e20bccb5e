package bt

import (
	"slices"
	"sync"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// The data layout.
//
// A Tree holds one record per node, in pre-order, so a subtree is an index range. Everything that can
// be decided before the first tick is decided there: which function ticks the node, which slot each
// port uses, what each literal and script means.
//
// An Instance holds one byte slice: a status per node, then the memory of the nodes that need some.
// Its blackboard is a slice of entries, by slot. Users' structs, observers and all else that most agents
// never need hang off one pointer, which starts out nil.
//
// A tree has two programs with the same layout. In the watched one every node goes through a wrapper
// that reports to observers, so the plain one pays nothing for them.

// A Tree is a compiled tree. It never changes, and any number of goroutines may share it.
type Tree struct {
	outline *outline.Outline
	enums   value.Enums
	layout

	plain       *program
	watched     func() *program
	fingerprint func() [fingerprintBytes]byte
}

// A layout says what an instance of a tree holds.
type layout struct {
	stateBytes int
	ownCount   int // users' structs and their lists of children
	slots      []*value.Slot
	named      []*value.Slot // slots, with nil for each private one
	slotOf     map[outline.Entry]*value.Slot
	portTypes  map[string]*value.Type // by their Go names
	hasAsync   bool
}

type program struct {
	*Tree
	root      *node
	nodes     []node
	isWatched bool
}

type tickFunc func(*Context, *node) Status

// A node is the compiled form of one node.
type node struct {
	// What a tick of a Sequence or its kin reads comes first, and fills one cache line.
	check  func(*Context) bool // set if it is a condition that its parent may call directly
	action actor               // set if it is an action without state that its parent may call directly
	tick   tickFunc            // what its parent calls otherwise: own, or a wrapper around own
	first  *node               // child
	next   *node               // sibling
	id     int32               // its index, and that of its status
	mem    int32               // where its memory begins
	at     place               // among its siblings
	goOn   Status              // set for a Sequence and its kin
	passes bool                // the result of check that lets its parent go on
	direct bool                // it is a Sequence or its kin that its parent may enter directly

	reactive    bool
	tidy        bool // it never ends with a child that is not IDLE
	haltsFirst  bool // it has _haltFirst
	yieldsFirst bool // an ancestor has, and it applies to this node
	working     uint8

	kids    []*node
	own     tickFunc
	halt    func(*Context, *node) // halts its children, then tells its own code; nil if there is neither
	bound   any                   // its type's struct, with the ports bound
	ownAt   int32                 // the index of an instance's copy of bound, or -1 if all share it
	listAt  int32                 // the index of an instance's []Child
	scripts *scripts              // nil if it has no guards or post scripts
	typ     *nodeType
	ports   []*binding
}

func (t *Tree) newProgram(nodes []node, watched bool) *program {
	p := &program{Tree: t, root: &nodes[0], nodes: nodes, isWatched: watched}
	kids := make([]*node, 0, len(nodes)-1)
	for i := range nodes {
		n, first := &nodes[i], len(kids)
		for child := range t.outline.Children(n.id) {
			kids = append(kids, &nodes[child])
		}
		n.adopt(slices.Clip(kids[first:]))
		switch {
		case watched:
			n.wrap(tickWatched)
		case n.scripts.isOneGuard() && !n.yieldsFirst:
			n.wrap(tickOneGuard)
		case n.scripts != nil || n.yieldsFirst:
			n.wrap(tickGuarded)
		default:
			n.tick = n.own
		}
	}
	return p
}

// adopt links n and its children.
func (n *node) adopt(kids []*node) {
	n.kids = kids
	link := &n.first
	for position, child := range kids {
		child.at, child.passes = placeAt(position), n.goOn == Success
		*link, link = child, &child.next
	}
}

// wrap makes every tick of n go through a wrapper, with no shortcut around it.
func (n *node) wrap(wrapper tickFunc) {
	n.tick, n.check, n.action, n.direct = wrapper, nil, nil, false
}

func (t *Tree) link(nodes []node) {
	t.plain = t.newProgram(nodes, false)
	t.watched = sync.OnceValue(func() *program { return t.newProgram(slices.Clone(nodes), true) })
	t.fingerprint = sync.OnceValue(t.computeFingerprint)
}

// parent returns nil for the root.
func (p *program) parent(n *node) *node {
	if n.id == 0 {
		return nil
	}
	return &p.nodes[p.outline.Nodes[n.id].Parent]
}

// A NodeInfo identifies one node of a Tree. The zero NodeInfo is no node, and gives zero values.
type NodeInfo struct {
	tree *Tree
	id   int32
}

// UID numbers the node from 1, in depth-first order with subtrees expanded.
func (n NodeInfo) UID() int {
	if n.tree == nil {
		return 0
	}
	return int(n.id) + 1
}

// Type returns the ID of the node's type.
func (n NodeInfo) Type() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.outline.Nodes[n.id].Type
}

// Name returns the node's name, which defaults to its type, or to the ID of the subtree that it calls.
func (n NodeInfo) Name() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.outline.Nodes[n.id].DisplayName()
}

// Path returns the node's name behind those of the subtrees around it, such as "front/Measure::8".
func (n NodeInfo) Path() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.outline.Path(n.id)
}

// Source returns where the node was written, as file:line, with a column if it is from a tree file.
func (n NodeInfo) Source() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.outline.Nodes[n.id].Pos.String()
}
