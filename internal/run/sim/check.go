package sim

// A scenario's checks follow the run as it happens, and each keeps only a count and a few words.
// What a node does reaches them in the order of time: a start before the node's logic runs, and so
// before its children's, and a result after it. What is so after a tick reaches them last.

import (
	"math"
	"slices"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A tally follows one check.
type tally struct {
	scenario.Check
	number   int // among the checks, from 1
	patterns []pattern
	from, to int64 // ticks; to is openEnd if the check has none

	count     int   // the occurrences so far; for an order, the events that have come
	ticks     []int // of the first few of them, and for an order of all
	lastTick  int   // of the latest
	occasions int   // on which always was asked
	nearMiss  *Mismatch
	decided   bool
}

const openEnd = math.MaxInt64

// A pattern is an event with the nodes that its key matches.
type pattern struct {
	scenario.Event
	uids []int // in order
}

// A deed is what one node has just done. With no uid, it is the end of a tick.
type deed struct {
	kind scenario.EventKind
	uid  int
}

// A Clue says that the last tick is the one to show if a check fails later on. It replaces the check's earlier clue.
type Clue struct {
	Check int
	UID   int // the node to ask about; 0 if there is none
}

type checker struct {
	tallies    []*tally
	byNode     map[int][]*tally // by UID
	mismatches []Mismatch       // of this tick
	clues      []Clue
}

// Clues returns those of the last tick.
func (s *Simulation) Clues() []Clue { return s.checker.clues }

func (s *Simulation) planChecks(sc *scenario.Scenario, mistakes *source.List) {
	s.checker.byNode = map[int][]*tally{}
	for i, c := range sc.Checks {
		t := &tally{Check: c, number: i + 1, from: 1, to: openEnd}
		if c.From != nil {
			t.from = firstTickAt(*c.From, s.period)
		}
		if c.To != nil {
			if t.to = lastTickBy(*c.To, s.period); t.from > t.to {
				mistakes.Addf(c.To.Pos, "the range is empty: with a period of %v, no tick lies from %v to %v", s.period, c.From, c.To)
			}
		}
		for _, e := range c.Events {
			t.patterns = append(t.patterns, s.patternOf(e, t, mistakes))
		}
		s.checker.tallies = append(s.checker.tallies, t)
	}
	s.checkEntriesExist(sc, mistakes)
}

// patternOf needs a node of the running tree, since a check about any other could not fail.
func (s *Simulation) patternOf(e scenario.Event, t *tally, mistakes *source.List) pattern {
	if e.Node.Text == "" || mistakes.Full() {
		return pattern{Event: e}
	}
	p := pattern{e, s.Find(e.Node.Text)}
	if len(p.uids) == 0 {
		mistakes.Addf(e.Node.Pos, "%q is not the path, name or type of any node of the tree that runs%s", e.Node.Text, s.names.suggest(e.Node.Text))
		return p
	}
	s.checkInputNames(p, mistakes)
	for _, uid := range p.uids {
		if followers := s.checker.byNode[uid]; len(followers) == 0 || followers[len(followers)-1] != t {
			s.checker.byNode[uid] = append(followers, t)
		}
	}
	return p
}

func (s *Simulation) followChecks() {
	if len(s.checker.byNode) == 0 {
		return
	}
	tell := func(kind scenario.EventKind, uid int) {
		for _, t := range s.checker.byNode[uid] {
			s.see(t, deed{kind, uid}, s.last.Number+1)
		}
	}
	inside.OnStart(s.instance, func(node int32) {
		tell(scenario.Started, int(node)+1)
		tell(scenario.Ticked, int(node)+1)
	})
	s.instance.Observe(func(e bt.Event) {
		switch e.Kind {
		case bt.EventHalt:
			tell(scenario.Halted, e.Node.UID())
		case bt.EventStart, bt.EventRunning, bt.EventGuard:
			if e.Kind == bt.EventRunning {
				tell(scenario.Ticked, e.Node.UID())
			}
			switch e.Status {
			case bt.Success:
				tell(scenario.Succeeded, e.Node.UID())
			case bt.Failure:
				tell(scenario.Failed, e.Node.UID())
			default:
			}
		default:
		}
	})
}

// checksAfterTick returns the checks that the last tick has broken.
func (s *Simulation) checksAfterTick() []Mismatch {
	for _, t := range s.checker.tallies {
		if s.see(t, deed{}, s.last.Number); t.to == int64(s.last.Number) {
			s.conclude(t)
		}
	}
	return s.checker.takeMismatches()
}

// checksAtEnd returns those that the end of the run breaks.
func (s *Simulation) checksAtEnd() []Mismatch {
	for _, t := range s.checker.tallies {
		s.conclude(t)
	}
	return s.checker.takeMismatches()
}

func (c *checker) takeMismatches() (taken []Mismatch) {
	taken, c.mismatches = c.mismatches, nil
	return taken
}

func (s *Simulation) see(t *tally, d deed, tick int) {
	if t.decided || int64(tick) < t.from || int64(tick) > t.to {
		return
	}
	p := t.awaited()
	if p.Kind == scenario.HasStatus && s.last.CleanupsOnly {
		return
	}
	concerns := d.kind == p.Kind && p.has(d.uid) || d.uid == 0 && p.isState()
	switch occurs := concerns && s.occurs(p, d); {
	case t.Kind == scenario.CheckAlways:
		s.seeAlways(t, d, tick, occurs)
	case occurs:
		s.seeOccurrence(t, d, tick)
	case concerns && p.Kind == scenario.Started && t.nearMiss == nil:
		t.nearMiss = new(s.wrongInputs(t, d.uid, tick))
		s.checker.clues = append(s.checker.clues, Clue{Check: t.number})
	}
}

func (s *Simulation) seeOccurrence(t *tally, d deed, tick int) {
	const mostListed = 5
	if t.count++; t.count <= mostListed || t.Kind == scenario.CheckOrder {
		t.ticks = append(t.ticks, tick)
	}
	switch least, most := t.bounds(); {
	case t.count > most:
		s.broken(t, s.tooOften(t, d, tick))
	case t.count >= least && most == scenario.Unbounded:
		t.decided = true
	case t.Kind == scenario.CheckOrder:
		t.nearMiss = nil
		s.checker.clues = append(s.checker.clues, Clue{t.number, t.awaited().subject()})
	}
}

// seeAlways asks on each start for inputs, on each end for a way of ending, and otherwise once in each tick.
func (s *Simulation) seeAlways(t *tally, d deed, tick int, occurs bool) {
	p := t.awaited()
	if occurs {
		t.lastTick = tick
	}
	switch {
	case p.Kind == scenario.Started && len(p.Values) > 0:
		if d.kind != scenario.Started {
			return
		}
	case isEnd(p.Kind):
		if !isEnd(d.kind) {
			return
		}
	case d.uid > 0:
		return
	default:
		occurs = t.lastTick == tick
	}
	if t.occasions++; !occurs {
		s.broken(t, s.exception(t, d, tick))
	}
}

// conclude decides a check whose range is over, or will get no more ticks.
func (s *Simulation) conclude(t *tally) {
	last := int64(s.last.Number)
	switch least, _ := t.bounds(); {
	case t.decided:
	case last < t.from:
		s.broken(t, s.unreached(t.From, t.from))
	case t.Kind == scenario.CheckAlways && t.occasions == 0, t.count < least:
		s.broken(t, s.tooSeldom(t))
	case last < t.to && t.to != openEnd:
		s.broken(t, s.unreached(t.To, t.to))
	default:
		t.decided = true
	}
}

func (s *Simulation) broken(t *tally, m Mismatch) {
	t.decided, m.Check = true, t.number
	s.checker.mismatches = append(s.checker.mismatches, m)
}

// occurs is for a deed that the pattern concerns.
func (s *Simulation) occurs(p *pattern, d deed) bool {
	switch p.Kind {
	case scenario.IsRunning:
		return slices.ContainsFunc(p.uids, func(uid int) bool { return s.running[uid-1] })
	case scenario.HasStatus:
		return s.last.Status == p.Status
	case scenario.HasEntries:
		return !slices.ContainsFunc(p.Values, func(e scenario.Entry) bool { return !s.entryIs(e) })
	default:
		return !slices.ContainsFunc(p.Values, func(e scenario.Entry) bool { return !s.inputIs(d.uid, e) })
	}
}

// bounds says how often the check's events must come.
func (t *tally) bounds() (least, most int) {
	switch t.Kind {
	case scenario.CheckNever:
		return 0, 0
	case scenario.CheckCount:
		return t.Least, t.Most
	case scenario.CheckAlways:
		return 0, scenario.Unbounded
	default:
		return len(t.patterns), scenario.Unbounded
	}
}

// awaited is the next event of an order, and the only one of any other check.
func (t *tally) awaited() *pattern { return &t.patterns[min(t.count, len(t.patterns)-1)] }

// subject returns the UID to ask about when no one node is to blame, or 0.
func (p *pattern) subject() int {
	switch {
	case len(p.uids) > 0:
		return p.uids[0]
	case p.Kind == scenario.HasStatus:
		return 1
	}
	return 0
}

func (p *pattern) has(uid int) bool {
	_, found := slices.BinarySearch(p.uids, uid)
	return found
}

func (p *pattern) isState() bool {
	return p.Kind == scenario.IsRunning || p.Kind == scenario.HasStatus || p.Kind == scenario.HasEntries
}

func isEnd(kind scenario.EventKind) bool {
	return kind == scenario.Succeeded || kind == scenario.Failed || kind == scenario.Halted
}
