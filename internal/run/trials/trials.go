// Package trials runs a scenario many times, each with its own seed, and sums up how often it fails and how long it takes.
//
// A run's seed follows from its number, and a tally holds only counts and runs that are first by some order.
// So no figure depends on which core made which run, and memory does not grow with the number of runs.
package trials

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/study/why"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Options are what a caller may choose beside the scenario, whose seed decides all the runs.
type Options struct {
	Runs    int // 1 or more
	Workers int // 0 for one on each core
	Sim     sim.Options

	Progress func(begun int) // is called after some runs, from one goroutine
}

// Run makes the runs.
func Run(p *project.Project, sc *scenario.Scenario, o Options) (*Report, error) {
	workers := make([]*worker, min(cmp.Or(o.Workers, runtime.GOMAXPROCS(0)), o.Runs))
	for i := range workers {
		s, err := sim.New(p, sc, o.Sim)
		if err != nil {
			return nil, err
		}
		workers[i] = &worker{sim: s, explainer: why.New(s.Header()), tally: newTally()}
	}
	first := workers[0]
	notices := first.sim.Notices()
	if !first.sim.HasChance() {
		notices = append(notices, source.Errorf(source.Place(sc.File, 0, 0),
			"no mock leaves anything to chance, so all runs are the same; in a scenario's leaves, write such as Move: {fails: 0.1, after: 2s..5s}"))
	}

	var (
		group sync.WaitGroup
		taken atomic.Int64
	)
	for _, w := range workers {
		group.Go(func() {
			for n := taken.Add(1); n <= int64(o.Runs); n = taken.Add(1) {
				w.tally.add(w.run(int(n), seedOf(sc.Seed, n)))
				if w == first && o.Progress != nil {
					o.Progress(int(n))
				}
			}
		})
	}
	group.Wait()
	for _, w := range workers[1:] {
		first.tally.merge(w.tally)
	}

	report := first.tally.report(sc.Seed, first.sim)
	report.Worst.Scenario = first.replay(*sc, first.tally.worst)
	if o.Sim.Ticks > 0 || o.Sim.Limit > 0 {
		report.Worst.Scenario.Ticks, report.Worst.Scenario.Limit = o.Sim.Ticks, o.Sim.Limit
	}
	report.Worst.Scenario.Main.Text = cmp.Or(o.Sim.Main, sc.Main.Text)
	report.Notices = append(notices, first.sim.Notices()...)
	return report, nil
}

// seedOf keeps to 53 bits, which any reader of JSON can hold.
func seedOf(seed int, run int64) int {
	return int(sim.Stream(sim.Stream(seed).At(0)).At(uint64(run)) >> 11)
}

// An Ending is how a run ended. A worse one is greater.
type Ending int

// The endings. Those that are results go by the first that the root gave.
const (
	Succeeded Ending = iota
	Skipped
	Failed
	Unfinished
	Faulted
)

var endingNames = [...]string{"succeeded", "skipped", "failed", "unfinished", "faulted"}

func (e Ending) String() string { return endingNames[e] }

// MarshalText returns what String does.
func (e Ending) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// A run is what came of one seed.
type run struct {
	number, seed int
	ending       Ending
	ticks        int // until the root's result, or else all of them
	cause        origin
	fault        *sim.Fault
	unmet        []sim.Mismatch
}

// An origin is the event to which a failure goes back.
type origin struct {
	uid      int
	status   spec.Status
	guard    string
	cutShort bool // it halted its child
}

type worker struct {
	sim       *sim.Simulation
	explainer *why.Explainer
	tally     *tally
}

func (w *worker) run(number, seed int) run {
	w.sim.Restart(seed)
	r := run{number: number, seed: seed, ending: Unfinished}
	unmet, err := w.sim.Run(func(t record.Tick) error {
		if r.ending != Unfinished {
			return nil
		}
		switch r.ticks = t.Number; {
		case len(t.Faults) > 0, t.CleanupsOnly:
		case t.Status == spec.Success:
			r.ending = Succeeded
		case t.Status == spec.Skipped:
			r.ending = Skipped
		case t.Status == spec.Failure:
			r.ending, r.cause = Failed, w.originIn(t)
		}
		return nil
	})
	r.unmet = unmet
	if fault, ok := errors.AsType[*sim.Fault](err); ok {
		r.ending, r.fault, r.ticks = Faulted, fault, fault.Tick
	}
	return r
}

func (w *worker) originIn(t record.Tick) origin {
	t.Events = slices.Clone(t.Events) // the explainer keeps them, and the simulation reuses them
	t.Reset = true                    // the tick that the explainer saw before is of another run
	w.explainer.Add(t)
	e := w.explainer.Origin(1)
	o := origin{uid: e.UID, status: e.Status, guard: e.Guard}
	for i := 1; i < len(t.Events); i++ {
		if before := t.Events[i-1]; &t.Events[i] == e && before.Kind == record.Halt {
			o.cutShort = w.sim.Header().Nodes[before.UID-1].Parent == e.UID
		}
	}
	return o
}

// replay makes a run again, and returns the scenario with what its mocks drew in place of their chances.
func (w *worker) replay(sc scenario.Scenario, r run) *scenario.Scenario {
	w.sim.KeepDraws()
	w.run(r.number, r.seed)
	w.sim.WriteDraws(&sc)
	sc.Trees, sc.Values, sc.Properties = nil, nil, nil // a proof about one draw would say little
	return &sc
}
