package bt

import (
	"slices"
	"sync"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The data layout.
//
// A Tree holds one record per node, in pre-order, so a subtree is an index range. Everything that can
// be decided before the first tick is decided there: which function ticks the node, which slot each
// port uses, what each literal and script means.
//
// An Instance holds its nodes' statuses and memory as bytes (state.go), and its blackboard as a slice of entries
// (blackboard.go). Users' structs, observers and all else that most agents never need hang off one pointer,
// which starts out nil.
//
// A tree has a program for each mode, all with the same layout. All but one are made when they are first needed.
// The plain one reports to nobody, and so pays nothing for observers.

// A Tree is a compiled tree. It never changes, and any number of goroutines may share it.
type Tree struct {
	outline *outline.Outline
	enums   value.Enums
	target  spec.Target
	layout

	refs        []nodeRef
	plain       *program
	observed    func() *program
	thorough    func() *program
	rehearsed   func() *program
	edition     func() *edition
	editPlans   sync.Map // by the earlier edition's number or text
	fingerprint func() [fingerprintBytes]byte
}

// A layout says what an instance of a tree holds.
type layout struct {
	stateBytes int
	ownCount   int // users' structs and their lists of children
	keys       keyTable
	portTypes  map[string]*value.Type // by their Go names
	mentions   mentions
	lookedInto []int32 // the slots whose fields, elements or length a script reads
	finallies  []int32 // in the order of their cleanups
	hasAsync   bool
	waitsAlone bool // some node can be RUNNING with no action of the program's
}

// A mode says how a program ticks its nodes.
type mode uint8

const (
	plain     mode = iota // with fast paths
	observed              // with events, and the fast paths that can make them
	thorough              // with events, timing and an interceptor, and every node through a wrapper
	rehearsed             // as plain, but with none of the program's code
)

type program struct {
	*Tree
	root       *node
	nodes      []node
	isObserved bool
	isThorough bool
}

type tickFunc func(*engine, *node) Status

// A node is the compiled form of one node.
type node struct {
	// What the fast paths read comes first, and fills one cache line.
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

	otherwise *node // set if it is the first condition of a branch: that of the next branch
	instant   doer  // set if it is an Instant without state that its parent may call directly
	sole      *node // set if it is a branch in which only this action can run
	soleAt    place // its place while that runs

	reactive      bool
	resetsOwn     bool // it never ends with a child that is not IDLE
	haltsFirst    bool // it has _haltFirst
	preemptsFirst bool // an ancestor has, and it applies to this node
	mentionsAny   bool // its ports or scripts name an entry
	forgets       bool // its memory is cleared when it ends
	memBytes      uint8

	ref     *nodeRef
	kids    []*node
	own     tickFunc
	halt    func(*engine, *node) // halts its children, then tells its own code; nil if there is neither
	bound   any                  // its type's struct, with the ports bound
	ownAt   int32                // the index of an instance's copy of bound, or -1 if all share it
	listAt  int32                // the index of an instance's []Child
	scripts *scripts             // nil if it has no guards or post scripts
	typ     *nodeType
	ports   []*binding
}

func (t *Tree) newProgram(nodes []node, m mode) *program {
	p := &program{Tree: t, root: &nodes[0], nodes: nodes, isObserved: m == observed || m == thorough, isThorough: m == thorough}
	kids := make([]*node, 0, len(nodes)-1)
	writersEnd := int32(0) // of the nodes under one whose ports may write on the way down
	for i := range nodes {
		n, first := &nodes[i], len(kids)
		for child := range t.outline.Children(n.id) {
			kids = append(kids, &nodes[child])
		}
		if n.typ.wire(n); n.goOn != Idle && !p.isObserved {
			n.useFastPath()
		} else if n.goOn != Idle && m == observed {
			n.own = tickChildrenHeard
		}
		if n.adopt(slices.Clip(kids[first:])); m == rehearsed {
			n.rehearse()
		}
		switch {
		case m == observed && n.scripts == nil && !n.preemptsFirst && !n.mentionsAny:
			n.tick, n.direct = tickHeard, n.goOn != Idle
		case m == observed && n.scripts == nil && !n.preemptsFirst && n.id >= writersEnd:
			n.wrap(tickHeard)
		case p.isObserved:
			n.wrap(tickObserved)
		case n.scripts.isOneGuard() && !n.preemptsFirst:
			n.wrap(oneGuardFor(n))
		case n.scripts != nil || n.preemptsFirst:
			n.wrap(tickGuarded)
		default:
			n.tick = n.own
		}
		if n.mentionsAny && len(n.ports) > 0 {
			writersEnd = max(writersEnd, t.outline.Nodes[i].End)
		}
	}
	for i := range nodes {
		nodes[i].findSoleAction()
		nodes[i].chainBranches()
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

// wrap makes every tick of n go through a wrapper.
func (n *node) wrap(wrapper tickFunc) {
	n.tick = wrapper
	n.dropFastPaths()
}

func (t *Tree) link(nodes []node) {
	t.plain = t.newProgram(nodes, plain)
	t.observed = sync.OnceValue(func() *program { return t.newProgram(slices.Clone(nodes), observed) })
	t.thorough = sync.OnceValue(func() *program { return t.newProgram(slices.Clone(nodes), thorough) })
	t.rehearsed = sync.OnceValue(func() *program { return t.newProgram(slices.Clone(nodes), rehearsed) })
	t.edition = sync.OnceValue(t.describeEdition)
	t.fingerprint = sync.OnceValue(t.computeFingerprint)
}

func (t *Tree) info(id int32) NodeInfo { return NodeInfo{&t.refs[id]} }

// parent returns nil for the root.
func (p *program) parent(n *node) *node {
	if n.id == 0 {
		return nil
	}
	return &p.nodes[p.outline.Nodes[n.id].Parent]
}
