package sim

import (
	"reflect"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A journal has what the mocks did, as results that leave nothing to chance.
type journal map[part]*played

// A part is one list of results, as one mock goes through it. The list is known by its last result, which stays.
type part struct {
	uid  int
	last *scenario.Result
}

type played struct {
	results []scenario.Result
	waited  int           // so many at the end only stand for a wait that may go on
	elapsed time.Duration // at the latest call
}

// KeepDraws begins to note what the mocks do and the built-ins draw, for WriteDraws.
func (s *Simulation) KeepDraws() { s.journal, s.draws = journal{}, nil }

// note writes a call that waits as a RUNNING result, in case a halt comes next. A later call of the same start takes its place.
func (c Call) note(w way, elapsed time.Duration) {
	coming := c.state.results
	key := part{c.UID, &coming[len(coming)-1]}
	p := c.sim.journal[key]
	if p == nil {
		p = new(played)
		c.sim.journal[key] = p
	}
	if c.Starting {
		p.waited = 0
	}
	result := coming[0]
	result.After, result.Latest, result.Fails = 0, 0, 0
	switch w {
	case waits:
		if result = (scenario.Result{Status: spec.Running}); c.state.last != nil {
			result.IfHalted = c.state.last.IfHalted
		}
	case failsInstead:
		result = scenario.Result{Status: spec.Failure}
	case asWritten:
	}
	if p.waited > 0 && elapsed > p.elapsed {
		p.results, p.waited, result.After = p.results[:len(p.results)-p.waited], 0, elapsed
	}
	p.results, p.elapsed = append(p.results, result), elapsed
	if p.waited++; w != waits {
		p.waited = 0
	}
}

// WriteDraws takes all chance out of sc, which is a copy of the simulation's scenario: its nodes do what they have
// done since KeepDraws. It changes none of the lists that the two share, and ends the noting.
func (s *Simulation) WriteDraws(sc *scenario.Scenario) {
	sc.Seed, sc.Leaves, sc.At = 0, s.drawn(sc.Leaves), slices.Clone(sc.At)
	for i := range sc.At {
		sc.At[i].Leaves = s.drawn(sc.At[i].Leaves)
	}
	sc.Draws, s.journal = s.ScriptOfDraws(s.draws), nil
}

func (s *Simulation) drawn(leaves []scenario.Leaf) (plain []scenario.Leaf) {
	for _, leaf := range leaves {
		if !scenario.HasChance(leaf.Results) {
			plain = append(plain, leaf)
			continue
		}
		// The key stays, for the mocks that were not called. Those that were get a closer one, if they need it.
		own, uids := len(plain), s.Find(leaf.Key.Text)
		plain = append(plain, scenario.Leaf{Key: leaf.Key, Results: slices.Clone(leaf.Results)})
		for i := range leaf.Results {
			plain[own].Results[i].Latest, plain[own].Results[i].Fails = 0, 0
		}
		for _, uid := range uids {
			switch p := s.journal[part{uid, &leaf.Results[len(leaf.Results)-1]}]; {
			case p == nil:
			case len(uids) == 1:
				plain[own].Results = WithoutRepeats(p.results)
			default:
				plain = append(plain, scenario.Leaf{Key: scenario.Text{Text: s.Key(uid)}, Results: WithoutRepeats(p.results)})
			}
		}
	}
	return plain
}

// WithoutRepeats leaves out the results at the end that need not be said, since the last one repeats.
func WithoutRepeats(results []scenario.Result) []scenario.Result {
	for n := len(results); n > 1 && reflect.DeepEqual(results[n-1], results[n-2]); n-- {
		results = results[:n-1]
	}
	return results
}
