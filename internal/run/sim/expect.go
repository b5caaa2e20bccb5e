package sim

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Field is the part of an expectation that did not hold.
type Field string

// The fields, as a scenario spells them. Reached is for a tick that the run never came to. That of a check is its kind.
const (
	Status     Field = "status"
	Started    Field = "started"
	Halted     Field = "halted"
	Running    Field = "running"
	NotTicked  Field = "not_ticked"
	Blackboard Field = "blackboard"
	Faulted    Field = "fault"
	Reached    Field = "reached"
)

// A Mismatch is an expectation that did not hold.
type Mismatch struct {
	Pos      source.Pos // in the scenario
	Tick     int
	Field    Field
	Key      string // the node or entry, as the scenario names it
	UID      int    // the node to ask about; 0 if there is none
	Expected string // completes "expected it to"
	Actual   string // completes "but it"

	Check  int    // its number among the scenario's checks, from 1; 0 for a part of expect
	AtClue bool   // Tick is that of the check's latest Clue
	Why    string // if UID cannot tell
}

// Subject is what the expectation was about, in words.
func (m Mismatch) Subject() string {
	switch m.Field {
	case Status, Faulted:
		return "the tree"
	case Reached:
		return "the run"
	case Blackboard:
		return "entry " + m.Key
	default:
		return m.Key
	}
}

func (m Mismatch) Error() string {
	text := source.Errorf(m.Pos, "tick %d: expected %s to %s, but it %s", m.Tick, m.Subject(), m.Expected, m.Actual).Error()
	if m.Why != "" {
		text += ". " + m.Why
	}
	return text
}

// An activity is what one node did in one tick.
type activity struct {
	started, ticked, halted bool
	last                    *record.Event // nil if it did nothing
}

// check holds a tick against expectations. What is RUNNING and what the entries hold are taken as they are now.
func (s *Simulation) check(expectations []scenario.Expectation, t record.Tick) (mismatches []Mismatch) {
	if len(expectations) == 0 {
		return nil
	}
	did, judged := activities(t.Events), map[claim]*Mismatch{}
	for _, e := range expectations {
		if e.Status != spec.Idle && (e.Status != t.Status || t.CleanupsOnly) {
			mismatches = append(mismatches, Mismatch{
				Pos: e.StatusPos, Tick: t.Number, Field: Status, UID: 1,
				Expected: "return " + e.Status.String(), Actual: rootDid(t),
			})
		}
		mismatches = append(append(mismatches, s.checkNodes(e, t.Number, did, judged)...), s.checkEntries(e.Blackboard)...)
	}
	return mismatches
}

func activities(events []record.Event) map[int]activity {
	did := map[int]activity{}
	for i := range events {
		e := &events[i]
		a := did[e.UID]
		a.started = a.started || e.Kind == record.Start
		a.ticked = a.ticked || e.Kind == record.Start || e.Kind == record.Running
		a.halted = a.halted || e.Kind == record.Halt
		a.last = e
		did[e.UID] = a
	}
	return did
}

// A claim is what an expectation says of the nodes that one key matches.
type claim struct {
	field Field
	key   string
}

type nodeRule struct {
	field    Field
	keys     []scenario.Text
	expected string
	test     func(uid int) bool
}

// checkNodes judges each claim once in a tick, since a key may match any number of nodes.
func (s *Simulation) checkNodes(e scenario.Expectation, tick int, did map[int]activity, judged map[claim]*Mismatch) (mismatches []Mismatch) {
	for _, rule := range []nodeRule{
		{Started, e.Started, "start", func(uid int) bool { return did[uid].started }},
		{Halted, e.Halted, "be halted", func(uid int) bool { return did[uid].halted }},
		{Running, e.Running, "be RUNNING", func(uid int) bool { return s.running[uid-1] }},
		{NotTicked, e.NotTicked, "get no tick", func(uid int) bool { return did[uid].ticked }},
	} {
		for _, key := range rule.keys {
			c := claim{rule.field, key.Text}
			m, done := judged[c]
			if !done {
				m = s.judge(rule, key.Text, did)
				judged[c] = m
			}
			if m != nil {
				if m.Pos = key.Pos; rule.field != Running {
					m.Tick = tick
				}
				mismatches = append(mismatches, *m)
			}
		}
	}
	return mismatches
}

// judge returns nil if the rule holds for a key.
func (s *Simulation) judge(rule nodeRule, key string, did map[int]activity) *Mismatch {
	uids := s.Find(key)
	culprit := slices.IndexFunc(uids, rule.test)
	if (culprit >= 0) != (rule.field == NotTicked) {
		return nil
	}
	m := &Mismatch{Tick: s.last.Number, Field: rule.field, Key: key, Expected: rule.expected, Actual: "is not in this tree"}
	if culprit < 0 {
		culprit = slices.IndexFunc(uids, func(uid int) bool { return did[uid].last != nil })
	}
	if len(uids) > 0 {
		m.UID = uids[max(culprit, 0)]
		m.Actual = s.describe(m.UID, did[m.UID])
	}
	if len(uids) > 1 {
		m.Actual += fmt.Sprintf(" (%s, one of %d matches)", s.header.Nodes[m.UID-1].Path, len(uids))
	}
	return m
}

func (s *Simulation) describe(uid int, a activity) string {
	switch {
	case a.last == nil:
	case a.last.Kind == record.Guard:
		return fmt.Sprintf("got %v from its guard %s", a.last.Status, a.last.Guard)
	case a.last.Kind == record.Halt && a.ticked:
		return "was ticked and then halted"
	case a.last.Kind == record.Halt:
		return "was halted"
	case a.last.Kind == record.Start:
		return "started and returned " + a.last.Status.String()
	case a.last.Kind == record.Running:
		return "was already running and returned " + a.last.Status.String()
	}
	if s.running[uid-1] {
		return "stayed RUNNING without a tick"
	}
	return "was not ticked"
}

func (s *Simulation) checkEntries(entries []scenario.Entry) (mismatches []Mismatch) {
	for _, e := range entries {
		want, got := record.Plain(e.Value), record.Plain(s.entries.Get(e.Key.Text))
		if got == nil {
			s.checkEntryName(e.Key)
		}
		if !s.entryIs(e) {
			mismatches = append(mismatches, Mismatch{
				Pos: e.Key.Pos, Tick: s.last.Number, Field: Blackboard, Key: e.Key.Text,
				Expected: "be " + spell(want), Actual: "is " + spell(got),
			})
		}
	}
	return mismatches
}

func (s *Simulation) entryIs(want scenario.Entry) bool {
	return same(record.Plain(want.Value), record.Plain(s.entries.Get(want.Key.Text)), inside.Enums(s.instance.Tree()))
}

// same compares plain values as a script's == does, and lists and mappings item by item.
func same(want, got any, enums value.Enums) bool {
	sameItem := func(want, got any) bool { return same(want, got, enums) }
	switch want := want.(type) {
	case nil:
		return got == nil
	case []any:
		got, ok := got.([]any)
		return ok && slices.EqualFunc(want, got, sameItem)
	case map[string]any:
		got, ok := got.(map[string]any)
		return ok && maps.EqualFunc(want, got, sameItem)
	case string:
		if got, ok := got.(string); ok {
			return got == want
		}
	}
	a, errA := value.Number(value.Of(want), enums)
	b, errB := value.Number(value.Of(got), enums)
	if a.Kind() == value.Int && b.Kind() == value.Int {
		return a.Int() == b.Int()
	}
	return errA == nil && errB == nil && script.Near(a.Real(), b.Real())
}

func spell(plain any) string {
	if plain == nil {
		return "unset"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(plain) // plain values always encode
	return strings.TrimSpace(text.String())
}
