package incident

import (
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/run/scenario"
)

const (
	mostLeadIns = 1500
	longHistory = 200 // events, of which a lead-in had better be made up than copied
)

// isSpent bounds a search. It counts ticks and not time, so that a search always ends in the same way.
func (s *subject) isSpent() bool {
	const ticks, wholeRuns = 300_000, 40
	return s.spent > ticks+wholeRuns*s.longest
}

func (r *run) follows() bool { return r.departure == "" }

func (r *run) isBetterThan(other *run) bool {
	left := func(r *run) int { return len(r.events) - r.next }
	switch {
	case other == nil:
		return true
	case r.follows() != other.follows():
		return r.follows()
	case r.follows():
		return r.slips < other.slips
	case (r.next < 0) != (other.next < 0):
		return r.next >= 0
	}
	return left(r) < left(other)
}

// isGood reports whether looking further is not worth it. Only a trace that is played tick for tick can be met exactly.
func (r *run) isGood() bool { return r.follows() && (r.slips == 0 || r.IsLog || r.pace.byTime) }

// search returns the run that follows the excerpt furthest. It prefers recorded history to a made-up lead-in.
func (s *subject) search() (best *run) {
	try := func(r *run) bool {
		if r.isBetterThan(best) {
			best = r
		}
		return best.isGood()
	}
	starts, triedCut := s.runStarts(), false
	for back := 0; back < len(starts); back = min(2*back+1, max(len(starts)-1, back+1)) { // a node may remember earlier runs
		p := s.planFrom(starts[back])
		if p.historyLength() > longHistory && !triedCut {
			if triedCut = true; try(s.searchLeadIns(s.planFrom(s.first))) {
				return best
			}
		}
		if try(s.repair(s.follow(p, false))) || s.isSpent() {
			return best
		}
	}
	if s.isNew || s.IsLog && len(starts) > 0 && s.first == 0 {
		return best
	}
	if s.IsLog && len(starts) == 0 && try(s.repair(s.follow(s.planFrom(0), false))) { // a log may lack no more than the root's start
		return best
	}
	if !try(s.searchLeadIns(s.planFrom(0))) && s.first > 0 && !triedCut {
		try(s.searchLeadIns(s.planFrom(s.first)))
	}
	return best
}

func (s *subject) planFrom(start int) plan {
	p := plan{timeline: s.newTimeline(start), slots: s.pace.slots(s.history[start:]), guesses: map[int][]scenario.Entry{}}
	for _, in := range s.inputs {
		if s.IsLog && !s.isSetAtFirst[in.name] {
			p.guesses[1] = append(p.guesses[1], entry(in.name, in.values[0]))
		}
	}
	return p
}

func (l *timeline) historyLength() (events int) {
	for _, e := range l.events {
		if e.tick < l.first && !e.isRepeat {
			events++
		}
	}
	return events
}

// searchLeadIns tries the plainest first.
func (s *subject) searchLeadIns(p plan) (best *run) {
	for seed := 0; seed < mostLeadIns && (best == nil || !best.isGood() && !s.isSpent()); seed++ {
		p.leadIn = &leadIn{seed: uint64(seed), detour: seed % (1 + min(seed/8, 24))}
		if s.hasTimers && seed%4 == 3 {
			p.leadIn.wait = seed / 4 % (1 + seed/8)
		}
		r := s.followLeadIn(p)
		if r.next >= 0 && (seed < 10 || !best.isBetterThan(r) && seed%8 == 0 || r.isBetterThan(best)) {
			r = s.repair(s.waitForTimers(r))
		}
		if r.isBetterThan(best) {
			best = r
		}
	}
	return best
}

// followLeadIn also tries what a lead-in must know of the times that it draws: how many are behind a node, and when it will end.
func (s *subject) followLeadIn(p plan) (best *run) {
	const mostPauses = 16
	for pauses := 0; pauses == 0 || s.backsOff && pauses <= mostPauses && !best.isGood() && !s.isSpent(); pauses++ {
		p.leadIn = new(*p.leadIn)
		p.leadIn.pauses, p.leadIn.settles = pauses, 0
		r := s.follow(p, false)
		if s.drawsTimes && r.next >= 0 && !r.isGood() {
			p.leadIn = new(*p.leadIn)
			p.leadIn.settles = r.settled
			if again := s.follow(p, false); again.isBetterThan(r) {
				r = again
			}
		}
		if s.backsOff && r.next >= 0 && !r.isGood() {
			r = s.waitForTimers(r)
		}
		if r.isBetterThan(best) {
			best = r
		}
		if r.next < 0 && pauses > 0 {
			break
		}
	}
	return best
}

// waitForTimers lengthens a lead-in by as much as a timer comes late.
func (s *subject) waitForTimers(r *run) *run {
	if !s.hasTimers || r.late == 0 && r.firstLate == 0 || r.leadIn.seed > 0 && s.spent > 2*longestTimer {
		return r
	}
	p, longer := r.plan, *r.leadIn
	p.patient = true
	longer.wait += s.follow(p, false).firstLate
	p.patient, p.leadIn = false, &longer
	if other := s.follow(p, false); other.isBetterThan(r) {
		return other
	}
	return r
}

// repair changes a plan for as long as that gets the run further.
func (s *subject) repair(r *run) *run {
	for improved := true; improved && !r.follows() && r.next >= 0; {
		improved = false
		for _, p := range r.repairs() {
			if s.isSpent() {
				return r
			}
			if other := s.follow(p, false); other.isBetterThan(r) || other.next == r.next && other.slot > r.slot {
				r, improved = other, true
				break
			}
		}
	}
	return r
}

// withoutNeedlessGuesses drops those that the run is as good without, as of an entry that a script writes first.
func (r *run) withoutNeedlessGuesses() *run {
	for _, in := range r.inputs {
		if len(r.guesses) == 0 || r.isSpent() {
			break
		}
		p := r.plan
		p.guesses = map[int][]scenario.Entry{}
		for tick, set := range r.guesses {
			p.guesses[tick] = slices.DeleteFunc(slices.Clone(set), func(e scenario.Entry) bool { return e.Key.Text == in.name })
		}
		if other := r.follow(p, false); other.follows() && !r.isBetterThan(other) {
			r = other
		}
	}
	return r
}

// repairs lists the plans that may get past a departure: an event that lost a close race against a timer comes sooner, or an
// entry that a log lacks has another value.
func (r *run) repairs() (plans []plan) {
	if r.next < len(r.events) && r.events[r.next].waits && r.slotOf(r.next)-r.slot <= 2+min(r.slot/20, 100) {
		for _, from := range []int{r.now, r.now - 1} {
			p := r.plan
			p.hurried = map[int]int{}
			maps.Copy(p.hurried, r.hurried)
			p.hurried[r.next], plans = from, append(plans, p)
		}
	}
	if !r.IsLog {
		return plans
	}
	due := r.now - r.late
	for _, tick := range slices.Compact([]int{due, max(due-1, 1), 1}) {
		for _, in := range r.inputs {
			for _, v := range in.values {
				p := r.plan
				p.guesses = maps.Clone(r.guesses)
				p.guesses[tick], plans = append(slices.Clone(p.guesses[tick]), entry(in.name, v)), append(plans, p)
			}
		}
	}
	return plans
}
