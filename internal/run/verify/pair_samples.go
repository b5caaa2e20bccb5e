package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/run/calls"
	"github.com/ticktree/ticktree/internal/run/scenario"
)

// The world writes the same value to an entry of each edition. If the trees only hand those entries to leaves, one
// token that names the two serves for all values: two ports then hold the same token only if they hold the same write.
// Otherwise the tests of both trees sort the values into classes. One of each class covers the tests, and a second
// shows whether a value that is passed on came from here or from elsewhere.

// samples are the values that the world writes to two entries.
type samples struct {
	values   []any
	isToken  bool
	spelled  string // the token, in a scenario
	isListed bool   // by the scenario
	gap      string // why they do not cover every value
}

// cover reports whether the samples stand for a value too.
func (s *samples) cover(v value.Value) bool {
	first := value.Of(s.values[0])
	return s.gap == "" && (v.Kind() == first.Kind() || v.IsNumber() && first.IsNumber() && first.Kind() != value.Bool)
}

// A usage is what both editions do with the value of an entry.
type usage struct {
	entry  // with the assignments of both
	names  []string
	tests  []read
	other  string // a node that does more than test it
	isUsed bool   // by more than leaves
	passed bool   // it may be seen elsewhere than in the tests
}

func (p *pair) usageOf(entries [2]int) (u usage) {
	for side, i := range entries {
		s := p.sides[side]
		if i == none {
			continue
		}
		e := &s.entries[i]
		tests, other := s.survey.testsOf(i)
		if u.tests = append(u.tests, tests...); other != nil {
			u.other = s.place(other.node)
		}
		if u.slot == nil || e.slot.Type != nil {
			u.slot = e.slot
		}
		u.names, u.assigns = append(u.names, s.outline.Qualify(e.slot.Scope, e.slot.Key)), append(u.assigns, e.assigns...)
		u.isUsed = u.isUsed || len(e.reads) > 0 || e.watched || e.measured || e.given || len(e.assigns) > 0 || e.slot.Type != nil
		u.passed = u.passed || e.written || e.measured || s.isOnMock(i) || slices.ContainsFunc(e.reads, func(r read) bool { return r.into != none })
	}
	return u
}

func (s *side) isOnMock(entry int) bool {
	if s.onMocks == nil {
		s.onMocks = make([]bool, len(s.entries))
		for node, n := range s.outline.Nodes {
			if n.Impl.HasCode() {
				continue
			}
			for _, i := range s.engine.Ports(int32(node)) {
				s.onMocks[i] = true
			}
			for _, byDefault := range s.defaultEntries(int32(node)) {
				if i, isUsed := s.entryIndex[byDefault]; isUsed {
					s.onMocks[i] = true
				}
			}
		}
	}
	return s.onMocks[entry]
}

// samplesFor is given the type that the writer declares, or nil.
func (p *pair) samplesFor(entries [2]int, typ *value.Type, writer string) samples {
	for side, s := range p.sides {
		if i := slices.IndexFunc(s.scenario.Values, func(c scenario.Choice) bool { return s.survey.find(0, c.Key.Text) == entries[side] }); i >= 0 {
			return samples{values: s.scenario.Values[i].Values, isListed: true}
		}
	}
	u, enums := p.usageOf(entries), p.sides[0].survey.enums
	if !u.isUsed {
		return p.tokenFor(entries, u.names)
	}
	if typ == nil || !isBasic(typ) {
		typ = u.likelyType(u.tests)
	}
	candidates, isClear := u.candidates(typ, enums)
	var s samples
	if u.other != "" || !isClear {
		s.gap = fmt.Sprintf("%s may write any value to %q, and %s does more with it than compare it with constants of one type; "+
			"give it a value under blackboard in a scenario, or list its values under values", writer, u.slot.Key, cmp.Or(u.other, "the tree"))
	}
	taken := map[string][]value.Value{}
	for _, v := range candidates {
		class, wanted := classOf(v, u.tests, enums), 1
		if s.gap != "" {
			wanted = len(plainNumbers)
		} else if u.passed {
			wanted = 2
		}
		isNear := func(w value.Value) bool { return v.IsNumber() && script.Equal(v, w) || calls.Equal(v, w) }
		if len(taken[class]) < wanted && !slices.ContainsFunc(taken[class], isNear) {
			taken[class], s.values = append(taken[class], v), append(s.values, v.Any())
		}
	}
	return s
}

// tokenFor gives no two pairs of entries the same token, though they may have the same names.
func (p *pair) tokenFor(entries [2]int, names []string) samples {
	if _, known := p.tokens[entries]; !known {
		name := strings.Join(slices.Compact(names), " or ")
		if p.namesakes[name]++; p.namesakes[name] > 1 {
			name = fmt.Sprint(name, " ", p.namesakes[name])
		}
		// Each state holds it, so it is short. No file can hold a text that begins so.
		p.tokens[entries] = samples{values: []any{"\x00" + strconv.Itoa(len(p.tokens))}, isToken: true, spelled: "<" + name + ">"}
	}
	return p.tokens[entries]
}

// entryFor gives one of the samples as a scenario has it.
func (s *samples) entryFor(key string, option int) scenario.Entry {
	if s.spelled != "" {
		return scenario.Entry{Key: scenario.Text{Text: key}, Value: s.spelled}
	}
	return scenario.Entry{Key: scenario.Text{Text: key}, Value: s.values[option]}
}

// candidates has two values of each class that has two, if it is clear what the classes are.
func (u *usage) candidates(typ *value.Type, enums value.Enums) (all []value.Value, isClear bool) {
	var unclear *read
	switch typ.Kind {
	case value.Bool:
		return []value.Value{value.OfBool(false), value.OfBool(true)}, true
	case value.Text:
		all, unclear = textSamples(u.tests, enums)
		for _, v := range all {
			all = append(all, value.OfText(v.Text()+"2"))
		}
	case value.Int, value.Real:
		u.tests = numericCases(u.tests, enums)
		all, unclear = numberSamples(u.tests, typ, enums)
		for _, v := range all {
			for _, step := range []float64{1, -1} {
				if next, err := typ.Convert(value.OfReal(v.Real()+step), enums); err == nil {
					all = append(all, next)
				}
			}
		}
	default: // no value of such a type can be made up, but most can be read from text
		return []value.Value{value.OfText("1"), value.OfText("1;2")}, false
	}
	return all, unclear == nil
}
