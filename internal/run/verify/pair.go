package verify

import (
	"encoding/binary"
	"iter"
	"math"
	"time"

	"github.com/ticktree/ticktree/internal/run/calls"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A pair ticks two editions of a tree in step, each on its own engine. The first leads: whenever it calls the
// world, the second runs on, in a coroutine, to its own next call. If the two calls are the same, the world
// answers both alike (pair_calls.go). So no list of calls need be kept, and runs merge at points as those of one
// tree do. What the world writes to root entries is chosen when a tree first touches them (pair_roots.go).
type pair struct {
	ofBranches bool // see [CompareBranches]
	sides      [2]*side
	outlines   [2]*outline.Outline
	names      calls.Names          // nil until they are needed
	resume     func() (event, bool) // runs the second edition to its next event
	close      func()
	roots      []root
	meetings   map[[2]int32]*meeting
	tokens     map[[2]int]samples // by their entries
	namesakes  map[string]int     // how many tokens have a name
	gaps       []string
	faulted    bool // some run has ended in a fault in both

	// Of the tick that is under way:
	behind  event  // where the second edition waits
	answer  answer // what it is to do there
	known   []knowledge
	turns   int // of the decorator above the branches
	differs bool
	err     error

	plays []Play // the run that is being written down
	play  *Play  // its last tick; nil during the search
}

// A side is one edition's ticker, whose world is the pair.
type side struct {
	*ticker
	survey  *surveyor
	yield   func(event) bool // nil for the leader
	touches []touches        // by node
	onMocks []bool           // by entry
}

// An event is a moment at which the editions must agree.
type event struct {
	kind   eventKind
	node   int32
	status spec.Status // that a child gave an unknown decorator, or that the root gave

	lot        string // that a built-in draws from
	childBegun bool   // the unknown decorator's child is not IDLE
}

type eventKind uint8

const (
	noEvent eventKind = iota
	leafStarts
	leafGoesOn
	nodeHalts
	parentDecides
	gateMeasures
	builtinDraws
	tickEnds
	tickFaults
)

func newPair(editions [2]Edition, ofBranches bool) (*pair, error) {
	p := &pair{ofBranches: ofBranches, meetings: map[[2]int32]*meeting{}, tokens: map[[2]int]samples{}, namesakes: map[string]int{}}
	for i, e := range editions {
		s := &side{ticker: &ticker{pair: p}}
		const never = math.MaxInt // a mark would let only one edition pass over its calls
		w, err := newWorld(&task{project: e.Project, scenario: e.Scenario, program: newProgram(nil), markEvery: never}, s)
		if err != nil {
			return nil, err
		}
		w.hasHangs = false // editions that go round for ever with the same calls are the same
		s.world, s.monitor = w, newMonitor(w, nil, nil)
		p.sides[i], p.outlines[i] = s, w.outline
	}
	p.shareRootKeys()
	for _, s := range p.sides {
		s.survey = s.surveyEntries(s.monitor)
		for i := range s.entries {
			s.entries[i].decides = true // any value may reach a leaf or a root entry
		}
		s.findFacts(nil)
		s.outputs, s.reached, s.stack = make([][]output, len(s.nodes)), make([]bool, len(s.nodes)), newStack(s.world)
		if node := s.survey.dynamic; node != none {
			p.noteGap(s.place(node) + " runs a script from an entry, which could be any script")
		}
	}
	p.findRoots()
	p.resume, p.close = iter.Pull(func(yield func(event) bool) {
		second := p.sides[1]
		for second.yield = yield; yield(second.tick()); {
		}
	})
	return p, nil
}

func (s *side) tick() event {
	status, fault := s.engine.Tick()
	if fault != nil {
		return event{kind: tickFaults}
	}
	return event{kind: tickEnds, status: status}
}

func (e event) endsTick() bool { return e.kind == tickEnds || e.kind == tickFaults }

// run is [ticker.run] for both editions. What it looks for is a difference.
func (p *pair) run(from vertex, state []byte) (outcome, error) {
	for _, s := range p.sides {
		state = s.setState(state)
		s.clearStack()
		s.progress, s.dropped = progress{at: from}, false
	}
	p.setKnowledge(state)
	p.behind, p.turns, p.differs = event{}, 0, false
	leader := p.sides[0]
	end := leader.tick()
	if !leader.dropped {
		if p.behind, _ = p.resume(); !leader.dropped && (p.behind != end || end.kind == tickEnds && !p.rootsAgree()) {
			p.differ()
		}
	}
	for p.behind.kind != noEvent && !p.behind.endsTick() {
		p.behind, _ = p.resume()
	}
	if p.differs {
		leader.dropped = false
		return outcome{found: true}, p.err
	}
	if end.kind == tickFaults && !leader.dropped {
		p.faulted, leader.dropped = true, true
	}
	return outcome{}, p.err
}

func (p *pair) drop() { p.sides[0].dropped, p.sides[1].dropped = true, true }

func (p *pair) differ() {
	p.differs = true
	p.drop()
}

// ask makes a choice for both editions.
func (p *pair) ask(c choice) int {
	leader, second := p.sides[0], p.sides[1]
	if leader.dropped || c.options == 1 {
		return 0
	}
	option := leader.ask(c)
	second.at, second.option, second.since, second.dropped = leader.at, option, second.calls, leader.dropped
	return option
}

// anywhere is the node of a choice that is made where the frames do not tell what follows.
const anywhere = -2

func (p *pair) appendPoint(to []byte, c choice) []byte {
	leader := p.sides[0]
	if c.node == anywhere { // the way there tells
		to = binary.LittleEndian.AppendUint32(append(to, 0), uint32(leader.at))
		return binary.AppendUvarint(to, uint64(leader.option))
	}
	to = leader.appendPoint(append(to, 1), c)
	return p.appendKnowledge(p.sides[1].appendPoint(to, choice{node: p.behind.node}))
}

func (p *pair) nextState(to []byte, period time.Duration) []byte {
	p.forgetRoots([2]int32{wholeTick, wholeTick})
	for _, s := range p.sides {
		to = s.nextState(to, period)
	}
	return p.appendKnowledge(to)
}

// Enter implements [hook.Watcher], as do the next three.
func (s *side) Enter(node int32) bool {
	s.pair.touch(s.touches[node].guards)
	return s.ticker.Enter(node)
}

func (s *side) Begin(node int32) {
	s.pair.touch(s.touches[node].own)
	s.ticker.Begin(node)
}

func (s *side) Result(node int32, result spec.Status) {
	if result.IsFinished() {
		s.pair.touch(s.touches[node].after)
	}
}

func (s *side) Halted(node int32) { s.pair.touch(s.touches[node].halted) }
