package verify

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/run/scenario"
)

// An Edition is one of two trees that are compared.
type Edition struct {
	Project  *project.Project
	Scenario *scenario.Scenario // both have the same period, blackboard and values, and neither has chance or assumptions
}

// A Comparison says whether some run tells two editions apart.
type Comparison struct {
	Stats
	Stopped     string   // why the search is incomplete
	Gaps        []string // what it could not cover, however long it went on
	Assumptions []string
	Faults      bool   // some runs end in a fault in both
	Run         []Play // a shortest one that differs, by tick; nil if none was found
}

// A Play is what the world does in one tick of a run of both editions, as far as they agree.
type Play struct {
	Set     []scenario.Entry               // before the tick
	Results [2]map[int32][]scenario.Result // of each edition's free mocks, triggers, unknown decorators and draws, by index
}

// Compare looks for a run in which two editions call the world differently, or end a tick differently.
func Compare(ctx context.Context, editions [2]Edition, o Options) (*Comparison, error) {
	return compare(ctx, editions, false, o)
}

// CompareBranches is Compare for editions whose root is an unknown decorator that stands for the rest of a tree.
// Whenever that has its turn, it may read, write and unset any root entry.
func CompareBranches(ctx context.Context, editions [2]Edition, o Options) (*Comparison, error) {
	return compare(ctx, editions, true, o)
}

func compare(ctx context.Context, editions [2]Edition, ofBranches bool, o Options) (*Comparison, error) {
	o.MaxStates, o.MaxMemory = cmp.Or(o.MaxStates, DefaultStates), cmp.Or(o.MaxMemory, DefaultMemory)
	o.sharedBatch = math.MaxInt32 // a pair is not shared out
	p, err := newPair(editions, ofBranches)
	if err != nil {
		return nil, err
	}
	defer p.close()
	s := newSearch(ctx, p.sides[0].ticker, o)
	s.graph = nil
	if err := s.explore(); err != nil {
		return nil, cmp.Or(p.err, err)
	}
	s.result.States = len(s.order)
	c := &Comparison{Stats: s.result.Stats, Stopped: s.result.Stopped, Gaps: slices.Clone(p.gaps), Assumptions: p.assumptions(), Faults: p.faulted}
	if s.found == nil {
		return c, nil
	}
	ticksTo, err := s.findTicks([]int32{s.found.from})
	if err != nil {
		return nil, err
	}
	ticks := []ending{*s.found}
	for place := s.found.from; place != 0; place = ticksTo[place].from {
		ticks = append(ticks, ticksTo[place])
	}
	for _, tick := range slices.Backward(ticks) {
		p.record(s.states.key(s.order[tick.from]), tick.path)
	}
	c.Run = p.plays
	c.Stopped, c.Run[0].Set = "", append(p.firstTokens(), c.Run[0].Set...)
	return c, nil
}

// record plays a tick again, and writes down what the world does.
func (p *pair) record(state []byte, path []branch) {
	t := p.sides[0].ticker
	t.choose = func(choice) int { return int(branchAt(path, t.taken).option) }
	p.plays = append(p.plays, Play{Results: [2]map[int32][]scenario.Result{{}, {}}})
	p.play = &p.plays[len(p.plays)-1]
	_, _ = p.run(0, state) // the search has met any error
}

// A walker goes through the ticks of its ticker, or else of the pair that the ticker leads.

func (w *walker) run(from vertex, state []byte) (outcome, error) {
	if w.pair != nil {
		return w.pair.run(from, state)
	}
	return w.ticker.run(from, state)
}

func (w *walker) nextState(to []byte, period time.Duration) []byte {
	if w.pair != nil {
		return w.pair.nextState(to, period)
	}
	return w.ticker.nextState(to, period)
}

func (w *walker) appendPoint(to []byte, c choice) []byte {
	if w.pair != nil {
		return w.pair.appendPoint(to, c)
	}
	return w.ticker.appendPoint(to, c)
}
