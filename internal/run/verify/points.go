package verify

import (
	"encoding/binary"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A stack has a frame for each node whose tick is under way. With the engine's state it makes a point.
type stack struct {
	kinds  []frameKind // by node
	frames []frame
	inHalt int // frames that are ticked by a halt
	opaque int // frames of which no Spec tells

	rootGave spec.Status // once the tick has gone on to the cleanups that were left

	// Histories are numbered, so that a frame's is one number however many children it has ticked.
	histories *table
	steps     map[step]uint32 // some of them, without a lock
	scratch   []byte
}

// A frame holds what a node may have in its local variables. What it does next follows from that and the engine's state.
type frame struct {
	node    int32
	history uint32
	seen    spec.Set // results of its children
	inHalt  bool
	began   int // the calls before it
	marked  int // the calls before its last mark
}

// A frameKind says, from a node's Spec, what its frame must hold.
type frameKind struct {
	recalls   recall
	hasInputs bool // on entries, which may have changed since it read them
	isPinned  bool // it has taken a decision off the scenario's list
	resumes   bool // entered again in the state in which it last ticked a child, it does so again
}

type recall uint8

const (
	nothing     recall = iota
	whichSeen          // the results that its children have given, in any order
	eachResult         // every child that it has ticked, and with what result
	wholeStates        // those, and the state at each of these moments
)

type step struct {
	history uint32
	child   int32
	result  uint32 // as wide as the others, since a key with no padding is hashed at once
}

func newStack(w *world) stack {
	s := stack{kinds: make([]frameKind, len(w.nodes)), histories: newTable(), steps: map[step]uint32{}}
	for i, n := range w.outline.Nodes {
		if n.End == int32(i)+1 || !n.Impl.HasCode() && !w.isPinned(int32(i)) {
			continue
		}
		k, rules := &s.kinds[i], w.rules[i]
		for range w.engine.Ports(int32(i)) {
			k.hasInputs = true
		}
		switch flow := rules.Flow; {
		case !n.Impl.HasCode():
			k.recalls, k.isPinned = eachResult, true
		case flow == spec.Unknown, flow == spec.Ranked: // the order of a tick comes from entries that its children may change
			k.recalls = wholeStates
		case rules.SavesProgress:
			k.resumes = !k.hasInputs && (flow == spec.InOrder || flow == spec.Recover)
		case (flow == spec.Wrap || flow == spec.Gate) && !rules.HasTrigger():
		case !k.hasInputs && (rules.TakesTurns() || flow == spec.Overlap):
			k.recalls = whichSeen
		default:
			k.recalls = eachResult
		}
	}
	return s
}

func (s *stack) clearStack() {
	s.frames, s.inHalt, s.opaque, s.rootGave = s.frames[:0], 0, 0, spec.Idle
}

var noFrame = frame{node: none}

func (s *stack) top() *frame {
	if len(s.frames) == 0 {
		return &noFrame
	}
	return &s.frames[len(s.frames)-1]
}

func (t *ticker) push(node int32) {
	k, f := t.kinds[node], frame{node: node, began: t.calls, marked: t.calls}
	isLeft := t.rootGave != spec.Idle && len(t.frames) == 0 && t.outline.IsCleanup(node)
	switch {
	// A fault leaves its frames behind, so the top one may be the parent even in a halt.
	case t.outline.Nodes[node].Parent != t.top().node && !isLeft || t.engine.HasFaulted():
		f = t.haltFrame(node)
	case k.isPinned:
		f.history = t.number(binary.AppendUvarint(append(t.scratch[:0], byCue), uint64(t.sim.Cue(int(node)+1).Left)))
	case k.recalls == wholeStates || k.hasInputs:
		f.history = t.observe(node, step{})
	case t.rules[node].Flow == spec.CleanUp: // work that is SKIPPED needs its cleanup only if it had begun
		f.seen = t.engine.Status(node+1).Set() & spec.Runs
	}
	if k.recalls == wholeStates {
		t.opaque++
	}
	t.frames = append(t.frames, f)
}

// haltFrame returns the frame for a node that a halt calls, and counts it.
func (t *ticker) haltFrame(node int32) frame {
	f := frame{node: node, inHalt: true, history: t.uniqueHistory(), began: t.calls, marked: t.calls}
	for i := 0; t.opaque > 0 && i < len(t.frames); i++ { // such a node may see what the halt did, and then undo that
		t.frames[i].history = f.history
	}
	t.inHalt++
	return f
}

// pop is also called for a node whose guard gave its result, and which has no frame.
func (t *ticker) pop(node int32, result spec.Status) {
	if f := t.top(); f.node == node {
		if f.inHalt {
			t.inHalt--
		}
		if t.kinds[node].recalls == wholeStates {
			t.opaque--
		}
		t.frames = t.frames[:len(t.frames)-1]
	}
	if node == 0 {
		t.rootGave = result
	}
	f := t.top()
	if f.node == none || f.node != t.outline.Nodes[node].Parent {
		return
	}
	switch k, next := t.kinds[f.node], (step{f.history, node, uint32(result)}); {
	case k.recalls == nothing:
	case k.recalls == whichSeen:
		if result == spec.Running && !t.rules[f.node].GoOn.Has(spec.Runs) {
			result = spec.Success // it either stops here, or passes over the child as if that had succeeded
		}
		f.seen |= result.Set()
	case k.recalls == wholeStates || k.hasInputs:
		f.history = t.observe(f.node, next)
	default:
		if f.history = t.steps[next]; f.history == 0 {
			f.history = t.number(next.append(t.scratch[:0]))
			t.steps[next] = f.history
		}
	}
}

// What a history's key begins with.
const (
	bySteps = iota
	byCue
	byRun
)

func (s step) append(to []byte) []byte {
	to = binary.LittleEndian.AppendUint32(append(to, bySteps), s.history)
	return append(binary.LittleEndian.AppendUint32(to, uint32(s.child)), byte(s.result))
}

// observe numbers a step together with all that the node can see after it.
func (t *ticker) observe(node int32, s step) uint32 {
	key := s.append(t.scratch[:0])
	if t.kinds[node].recalls == wholeStates {
		return t.number(t.engine.AppendState(key))
	}
	return t.number(t.engine.AppendInputs(key, node))
}

// uniqueHistory is for a moment at which no frame tells what will follow, such as the middle of a halt.
// The last point does, with the option that was taken there and the calls since.
func (t *ticker) uniqueHistory() uint32 {
	key := binary.LittleEndian.AppendUint32(append(t.scratch[:0], byRun), uint32(t.at))
	return t.number(binary.AppendUvarint(binary.AppendUvarint(key, uint64(t.option)), uint64(t.calls-t.since)))
}

func (s *stack) number(history []byte) uint32 {
	s.scratch = history
	number, _ := s.histories.add(history)
	return uint32(number) + 1
}

// appendPoint appends all that decides the rest of the tick.
func (t *ticker) appendPoint(to []byte, c choice) []byte {
	const hasHistory = 0x80
	to = binary.AppendUvarint(to, uint64(c.node))
	if c.stage == (stage{}) {
		to = append(to, 0)
	} else {
		m := c.stage.move
		to = append(append(to, 1+byte(m.result), byte(len(m.verb))), m.verb...)
		to = binary.AppendUvarint(binary.AppendUvarint(to, uint64(m.child)), uint64(c.stage.output))
	}
	to = binary.AppendUvarint(to, uint64(len(t.frames))<<3|uint64(t.rootGave))
	for _, f := range t.frames {
		if f.history == 0 {
			to = append(to, byte(f.seen))
		} else { // at a fixed width, so that a search's size does not depend on the order of the numbers
			to = binary.LittleEndian.AppendUint32(append(to, byte(f.seen)|hasHistory), f.history)
		}
	}
	return t.appendMoment(to)
}

// appendMoment appends the state in the middle of a tick.
func (t *ticker) appendMoment(to []byte) []byte {
	to = append(t.appendState(to), t.monitor.did...)
	for _, fact := range t.decided {
		to = binary.AppendUvarint(to, uint64(fact)<<2|uint64(t.truths[fact]))
	}
	return to
}

func (t *ticker) setMoment(moment []byte) {
	rest := t.setState(moment)
	rest = rest[copy(t.monitor.did, rest):]
	for t.forgetFacts(wholeTick); len(rest) > 0; {
		n, width := binary.Uvarint(rest)
		t.truths[n>>2], t.decided, rest = truth(n&3), append(t.decided, int32(n>>2)), rest[width:]
	}
}
