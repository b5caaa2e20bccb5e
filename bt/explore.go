package bt

import (
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An explorer drives an instance for the model checker; see [hook.Explorer]. It has a program of its own,
// in which every node goes through tickNode.
type explorer struct {
	e       *engine
	program *program
	watcher hook.Watcher

	parts    []part  // by node
	touched  []int32 // every node that is not as it began is among these or the open ones
	open     []int32 // the nodes whose ticks are under way
	watchers []*node // whose memory is a write count

	details []hook.Detail // by entry
	watched []bool
	kept    []int32
	boxes   *sync.Map // boxName → value.Value
	scratch []byte

	hasProgram bool  // some node is a program's own
	running    int32 // the node whose code is running, if hasProgram
	outsider   int32
	outside    string
}

// A part is what one node adds to a state.
type part struct {
	own       any    // its struct, if that has state
	fresh     string // the struct as it began
	plain     bool   // reflection captures the struct
	isProgram bool
	hasMemory bool
	hidden    bool
	touched   bool
}

const noNode = -1

// A rewinder is a struct of this module's that holds instants; see [hook.Pause].
type rewinder interface{ Rewind(hook.Pause) }

func (internals) Explore(instance any, w hook.Watcher) hook.Explorer {
	e := &instance.(*Instance).engine
	t, entries := e.program.Tree, len(e.board.Entries)
	x := &explorer{
		e: e, watcher: w, program: t.newProgram(slices.Clone(t.plain.nodes), thorough), parts: make([]part, len(t.plain.nodes)),
		details: make([]hook.Detail, entries), watched: make([]bool, entries), boxes: new(sync.Map), running: noNode,
	}
	x.program.isObserved = false // it has no fast paths, but no observers either
	e.program, e.stream = x.program, streamOf(0)
	e.needServices()
	for i := range x.program.nodes {
		x.adopt(&x.program.nodes[i])
	}
	return x
}

func (x *explorer) adopt(n *node) {
	p, written := &x.parts[n.id], x.program.outline.Nodes[n.id].Impl
	p.isProgram, p.hasMemory = written.HasCode() && written.Origin == spec.Program, n.memBytes > 0
	x.hasProgram = x.hasProgram || p.isProgram
	switch n.typ.memory.Holds {
	case spec.WriteCount:
		x.watchers, x.watched[watchedSlot(n).Index] = append(x.watchers, n), true
	case tickedRange: // it only saves time, and would tell equal states apart
		x.e.state.noteTicked(n, 0)
		x.e.state.noteTicked(n, uint32(max(len(n.kids), 1)-1))
		n.forgets, p.hasMemory = false, false
	}
	if _, marshals := n.bound.(marshalable); n.ownAt >= 0 && written.HasCode() && (marshals || p.isProgram) {
		p.own, p.plain = x.e.ownCopy(n), p.isProgram && n.typ.isPlain()
		p.fresh = string(x.capture(n, p))
	}
	halt := n.halt
	n.tick, n.halt = x.tickNode, func(e *engine, n *node) {
		if halt != nil {
			caller := x.run(n.id)
			halt(e, n)
			x.run(caller)
		}
		x.watcher.Halted(n.id)
	}
}

func watchedSlot(n *node) *value.Slot {
	return n.ports[slices.IndexFunc(n.typ.Ports, func(p spec.Port) bool { return p.Role == spec.Watches })].slot
}

func (x *explorer) Tick() (spec.Status, error) {
	e := x.e
	e.clock.set(0)
	e.phase = busy
	s, err := e.pass(wholeTree)
	e.leave()
	x.run(noNode)
	x.touchOpen()
	x.open = x.open[:0]
	return spec.Status(s), err
}

// tickNode is tickGuarded with a watcher.
func (x *explorer) tickNode(e *engine, n *node) Status {
	if !x.watcher.Enter(n.id) {
		return Running
	}
	depth, caller := len(x.open), x.run(noNode)
	x.open = append(x.open, n.id)
	s, _ := n.scripts.askGuards(e, n)
	if s == Idle {
		x.watcher.Begin(n.id)
		if n.preemptsFirst && !e.state.isRunning(n) {
			haltLaterBranches(e, n)
		}
		x.run(n.id)
		s = n.own(e, n)
	}
	x.run(caller)
	x.watcher.Result(n.id, spec.Status(s))
	n.scripts.afterResult(e, n, s)
	x.watcher.Leave(n.id, spec.Status(s))
	x.touch(n.id)
	x.open = x.open[:depth]
	return s
}

// run notes whose code runs from now on, and returns whose did.
func (x *explorer) run(id int32) (before int32) {
	if !x.hasProgram {
		return noNode
	}
	return x.watchProgram(id)
}

// watchProgram lets a program's node find the clock unread, so that a reading shows.
func (x *explorer) watchProgram(id int32) (before int32) {
	e, before := x.e, x.running
	switch {
	case before == noNode || !x.parts[before].isProgram:
	case e.extra.services.missedAgent:
		x.noteOutsider(before, "it reads the agent")
	case e.extra.services.programDrew:
		x.noteOutsider(before, "it draws from Rand")
	case e.clock.source != wallUnread:
		x.noteOutsider(before, "it reads the clock")
	}
	e.clock.set(0)
	e.extra.services.programDrew = false
	if x.running, e.extra.services.missedAgent = id, false; id != noNode && x.parts[id].isProgram {
		e.clock.source = wallUnread
	}
	return before
}

func (x *explorer) noteOutsider(id int32, why string) {
	if x.outside == "" {
		x.outsider, x.outside = id, why
	}
}

func (x *explorer) Outsider() (node int32, why string) {
	why, x.outside = x.outside, ""
	return x.outsider, why
}

func (x *explorer) Share(with hook.Explorer) { x.boxes = with.(*explorer).boxes }

func (x *explorer) Ports(id int32) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for _, port := range x.program.nodes[id].ports {
			if port.index >= 0 && !yield(port.name, int(port.index)) {
				return
			}
		}
	}
}

func (x *explorer) HideStatus(id int32) { x.parts[id].hidden = true }

func (x *explorer) Status(id int32) spec.Status {
	return spec.Status(x.e.state.status(&x.program.nodes[id]))
}

func (x *explorer) HasFaulted() bool { return x.e.phase == haltingAfterFault }

func (x *explorer) pause(n *node, by time.Duration) hook.Pause {
	parent := x.program.parent(n)
	return hook.Pause{
		By: by, Own: spec.Status(x.e.state.status(n)), Child: spec.Status(x.e.state.status(n.first)),
		KeepsFailure: parent != nil && parent.typ.LeavesFinished().Has(spec.Fails),
		Guarded:      n.scripts != nil && len(n.scripts.onStart) > 0,
	}
}

func (x *explorer) Rewind(by time.Duration) {
	e := x.e
	for _, id := range x.touched {
		n := &x.program.nodes[id]
		if n.typ.memory.Holds.HasDeadline() && e.state.deadline(n) != Forever {
			e.state.setDeadline(n, max(e.state.deadline(n)-by, 0))
		}
		if r, ok := x.parts[id].own.(rewinder); ok {
			r.Rewind(x.pause(n, by))
		}
	}
	// All that matters of a write count is whether a node has seen it.
	for _, n := range x.watchers {
		if x.touch(n.id); e.state.word(n) == e.board.entry(watchedSlot(n)).Writes {
			e.state.setWord(n, 1)
		} else {
			e.state.setWord(n, 0)
		}
	}
	for _, n := range x.watchers {
		e.board.entry(watchedSlot(n)).Writes = 1
	}
}
