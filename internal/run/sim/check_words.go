package sim

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/plural"
)

var verbs = map[scenario.EventKind]struct{ base, past string }{
	scenario.Started:   {"start", "started"},
	scenario.Ticked:    {"be ticked", "was ticked"},
	scenario.Succeeded: {"succeed", "succeeded"},
	scenario.Failed:    {"fail", "failed"},
	scenario.Halted:    {"be halted", "was halted"},
	scenario.IsRunning: {"be RUNNING", "was RUNNING"},
}

// words gives an event's subject, and what that is to do and has done.
func (p *pattern) words() (subject, base, past string) {
	values := listValues(p.Values, func(e scenario.Entry) any { return record.Plain(e.Value) })
	switch p.Kind {
	case scenario.HasStatus:
		return "the tree", "return " + p.Status.String(), "returned " + p.Status.String()
	case scenario.HasEntries:
		return "the blackboard", "have " + values, "had " + values
	default:
		if values != "" {
			values = " with " + values
		}
		return p.Node.Text, verbs[p.Kind].base + values, verbs[p.Kind].past + values
	}
}

func listValues(entries []scenario.Entry, valueOf func(scenario.Entry) any) string {
	var all []string
	for _, e := range entries {
		all = append(all, e.Key.Text+" = "+spell(valueOf(e)))
	}
	return strings.Join(all, ", ")
}

// mismatch has all but what actually happened.
func (t *tally) mismatch(tick, uid int) Mismatch {
	p := t.awaited()
	subject, expected, _ := p.words()
	switch {
	case t.Kind == scenario.CheckNever, t.Kind == scenario.CheckAlways:
		expected = string(t.Kind) + " " + expected
	case t.Kind == scenario.CheckOrder && t.count > 0:
		earlier, _, did := t.patterns[t.count-1].words()
		expected += fmt.Sprintf(" after %s %s in tick %d", earlier, did, t.ticks[t.count-1])
	case t.Kind != scenario.CheckCount:
		expected += " at some time"
	case t.Least == t.Most:
		expected += " exactly " + times(t.Least)
	case t.Most == scenario.Unbounded:
		expected += " at least " + times(t.Least)
	case t.Least == 0:
		expected += " at most " + times(t.Most)
	default:
		expected += fmt.Sprintf(" %d to %s", t.Least, times(t.Most))
	}
	if t.From != nil {
		expected += " from " + spellMoment(t.From)
	}
	if t.To != nil {
		expected += " up to " + spellMoment(t.To)
	}
	return Mismatch{Pos: p.Pos, Tick: tick, Field: Field(t.Kind), Key: subject, UID: cmp.Or(uid, p.subject()), Expected: expected}
}

func times(n int) string { return plural.Count(n, "time") }

func spellMoment(m *scenario.Moment) string {
	if m.Tick > 0 {
		return "tick " + m.String()
	}
	return m.String()
}

// which names the node, if the key leaves it open.
func (s *Simulation) which(p *pattern, uid int) string {
	if len(p.uids) < 2 || uid == 0 {
		return ""
	}
	return fmt.Sprintf(" (%s, one of %d matches)", s.header.Nodes[uid-1].Path, len(p.uids))
}

// sofar says how often the event has come, and when.
func (t *tally) sofar() string {
	var ticks []string
	for _, tick := range slices.Compact(slices.Clone(t.ticks)) {
		ticks = append(ticks, strconv.Itoa(tick))
	}
	if t.count > len(t.ticks) {
		ticks = append(ticks, "later")
	}
	unit := "tick"
	if len(ticks) > 1 {
		unit = "ticks"
	}
	return fmt.Sprintf("did so %s, in %s %s", times(t.count), unit, plural.List(ticks))
}

func (s *Simulation) tooOften(t *tally, d deed, tick int) Mismatch {
	p := t.awaited()
	if p.Kind == scenario.IsRunning {
		d.uid = p.uids[slices.IndexFunc(p.uids, func(uid int) bool { return s.running[uid-1] })]
	}
	m := t.mismatch(tick, d.uid)
	if _, _, m.Actual = p.words(); t.Kind == scenario.CheckCount {
		m.Actual = t.sofar()
	}
	m.Actual += s.which(p, d.uid)
	if p.Kind == scenario.Started {
		m.Why = s.inputSources(d.uid, p.Values)
	}
	return m
}

func (s *Simulation) wrongInputs(t *tally, uid, tick int) Mismatch {
	p, m := t.awaited(), t.mismatch(tick, uid)
	wrong := slices.DeleteFunc(slices.Clone(p.Values), func(e scenario.Entry) bool { return s.inputIs(uid, e) })
	m.Actual = "started with " + listValues(wrong, func(e scenario.Entry) any { return s.shownInput(uid, e) }) + s.which(p, uid)
	m.Pos, m.Why = wrong[0].Key.Pos, s.inputSources(uid, wrong)
	return m
}

// exception describes the occasion on which always did not hold.
func (s *Simulation) exception(t *tally, d deed, tick int) Mismatch {
	p, m := t.awaited(), t.mismatch(tick, d.uid)
	switch {
	case d.kind == scenario.Started:
		return s.wrongInputs(t, d.uid, tick)
	case d.uid > 0:
		m.Actual = verbs[d.kind].past + s.which(p, d.uid)
	default:
		m.Actual = s.state(p)
	}
	return m
}

// state says what the last tick had in place of an event.
func (s *Simulation) state(p *pattern) string {
	switch p.Kind {
	case scenario.HasStatus:
		return rootDid(s.last)
	case scenario.HasEntries:
		return "had " + listValues(p.Values, func(e scenario.Entry) any { return record.Plain(s.entries.Get(e.Key.Text)) })
	default:
		return s.describe(p.uids[0], activities(s.last.Events)[p.uids[0]]) + s.which(p, p.uids[0])
	}
}

func (s *Simulation) tooSeldom(t *tally) Mismatch {
	p, m := t.awaited(), t.mismatch(s.last.Number, 0)
	switch {
	case t.nearMiss != nil:
		if m = *t.nearMiss; t.Kind == scenario.CheckCount && t.count > 0 {
			m.Actual = fmt.Sprintf("%s, and in tick %d %s", t.sofar(), m.Tick, m.Actual)
		}
		m.AtClue = true
	case t.Kind == scenario.CheckCount && t.count > 0:
		m.Actual = t.sofar()
	case t.Kind == scenario.CheckAlways && isEnd(p.Kind):
		m.Actual = "never came to an end"
	case p.Kind == scenario.Started && t.count == 0:
		m.Actual = "never started"
	case p.isState():
		m.Actual = fmt.Sprintf("never did, and in tick %d %s", s.last.Number, s.state(p))
	default:
		m.Actual = "never did"
	}
	if t.Kind == scenario.CheckOrder && t.count > 0 && t.nearMiss == nil {
		m.Tick, m.AtClue = t.ticks[t.count-1], true
		m.Actual = fmt.Sprintf("did not from then to tick %d", s.last.Number)
	}
	return m
}

func (s *Simulation) unreached(when *scenario.Moment, tick int64) Mismatch {
	return Mismatch{
		Pos: when.Pos, Tick: int(min(tick, math.MaxInt32)), Field: Reached,
		Expected: "reach this tick", Actual: fmt.Sprintf("ended after tick %d", s.last.Number),
	}
}
