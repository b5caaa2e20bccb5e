package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A tick that breaks an assumption is dropped, so a state may be left with no tick at all, and every claim
// about what follows it is then true. If that befalls some runs it is a warning, and if all, an error.

// findCutOff returns the place of the first state that has no next tick, or none. One in which a then is still
// owed comes before the others, since it leaves the property open. It also settles which nodes are reached.
func (s *search) findCutOff() int32 {
	goesOn := s.leadingTo(s.graph.enders)
	for _, p := range s.graph.passed {
		s.main.reached[p.node] = s.main.reached[p.node] || goesOn[p.to]
	}
	first, count := s.firstUnmarked(goesOn)
	if count > 0 {
		s.result.Warnings = append(s.result.Warnings, fmt.Sprintf(
			"the assumptions cut some runs off: they allow no next tick from %s, so the answer says nothing of what would follow", plural.Count(count, "state")))
	}
	for place, number := range s.order {
		if goesOn[stateVertex(number)] {
			continue
		}
		if s.main.setState(s.states.key(number)); s.main.monitor.waiting > 0 {
			s.result.LeftOwing = true
			return int32(place)
		}
	}
	return first
}

// probeStates bounds the look for an endless run when a run has already decided the property.
const probeStates = 100_000

// checkAssumptions returns an error if they cut every run off.
func (s *search) checkAssumptions() error {
	r, budget := s.result, s.budget
	if len(s.main.monitor.assumed) == 0 || len(r.Gaps) > 0 || s.found == nil && r.CutOff == nil {
		return nil
	}
	if s.found != nil {
		budget.MaxStates = min(budget.MaxStates, probeStates)
	}
	t, err := s.main.newTicker()
	if err != nil {
		return err
	}
	t.monitor.property = nil // it has shaped the world, and must not end a run
	p := &probe{ctx: s.ctx, budget: budget, walker: &walker{ticker: t}, states: newTable(), longest: map[int32]int{}}
	const unsettled = "the search ended before it could tell whether the assumptions let any run go on for ever"
	switch longest, err := p.run(); {
	case err != nil, p.endless:
		return err
	case !p.gaveUp:
		return t.monitor.contradiction(longest)
	case s.found == nil:
		s.stop(unsettled)
	default:
		r.Warnings = append(r.Warnings, unsettled)
	}
	return nil
}

// contradiction blames the assumptions that some tick broke.
func (m *monitor) contradiction(longest int) error {
	broken := slices.DeleteFunc(slices.Clone(m.assumed), func(a assumed) bool { return !a.broken })
	if len(broken) == 0 {
		return errUnsteady
	}
	var texts []string
	for _, a := range broken {
		texts = append(texts, a.String())
	}
	when := "every first tick breaks"
	if longest > 0 {
		when = fmt.Sprintf("by tick %d every run has broken", longest+1)
	}
	if len(broken) > 1 {
		when += " one of these:"
	}
	return source.Errorf(broken[len(broken)-1].pos, "the assumptions cannot all be true: %s %s", when, strings.Join(texts, "; "))
}

// A probe looks, depth first, for a run that the assumptions never cut off: one that comes back to a state, or ends in a fault.
type probe struct {
	*walker
	ctx     context.Context
	budget  Options
	states  *table
	longest map[int32]int // by state: the ticks of the longest run from it, or onRun

	endless, gaveUp bool
}

const onRun = -1

// A stop is a state on the probe's run.
type stop struct {
	state   int32
	next    []int32 // some of the states that follow it, and are still to be tried
	asked   int     // for so many of them
	hasMore bool
	longest int
}

// run returns the length of the longest run, unless it finds an endless one or gives up.
func (p *probe) run() (longest int, err error) {
	p.tired = func(w *walker) bool {
		p.gaveUp = p.gaveUp || w.overran || p.ctx.Err() != nil || len(p.longest) > p.budget.MaxStates ||
			p.states.bytes()+w.points.bytes()+w.histories.bytes()+w.bytes() > p.budget.MaxMemory
		return p.gaveUp
	}
	first, _ := p.states.add(p.nextState(nil, 0))
	p.longest[first] = onRun
	for run := []stop{{state: first, hasMore: true}}; len(run) > 0 && err == nil && !p.endless && !p.gaveUp; {
		switch last := &run[len(run)-1]; {
		case len(last.next) > 0:
			if ticks, known := p.longest[last.next[0]]; known {
				last.longest, last.next = max(last.longest, ticks+1), last.next[1:]
			} else {
				p.longest[last.next[0]], run = onRun, append(run, stop{state: last.next[0], hasMore: true})
			}
		case last.hasMore:
			err = p.lookAhead(last)
		default:
			p.longest[last.state], run = last.longest, run[:len(run)-1]
		}
	}
	return p.longest[first], err
}

// lookAhead finds twice as many next states as it did before. There may be very many, and the first is usually enough.
func (p *probe) lookAhead(from *stop) error {
	from.asked, from.hasMore, p.points = max(2*from.asked, 8), false, newTable()
	return p.walk(stateVertex(from.state), p.states.key(from.state), func(out outcome) bool {
		if p.endless = out.fault != nil; p.endless {
			return false
		}
		p.key = p.nextState(p.key[:0], p.sim.Period())
		to, _ := p.states.add(p.key)
		from.next = append(from.next, to)
		p.endless, from.hasMore = p.longest[to] == onRun, len(from.next) == from.asked
		return !p.endless && !from.hasMore
	})
}
