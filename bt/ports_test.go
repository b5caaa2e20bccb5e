package bt_test

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
)

func TestLiteralsParseIntoThePortsType(t *testing.T) {
	newStory(t, bt.Sequence(
		echoOf[uint8]("255"), echoOf[float32](2), echoOf[bool]("True"), echoOf[time.Duration]("90s"),
		echoOf[[]int]("1;RED"), echoOf[bt.Status]("skipped"), echoOf[*regexp.Regexp]("a+"), echoOf[string](`{"a": {}}`),
	), bt.WithEnums(map[string]int{"RED": 7})).at(0, `255, 2, true, 1m30s, [1 7], SKIPPED, a+, {"a": {}}, SUCCESS`)
}

func TestEntriesConvertWhenNothingIsLost(t *testing.T) {
	s := newStory(t, echoOf[int8](" { in } "), bt.WithEnums(map[string]int{"RED": 7}))
	for _, v := range []any{7, 7.0, uint64(7), "7", "RED"} {
		s.with("in", v).at(0, "7, SUCCESS")
	}
	for _, v := range []any{7.5, 128, "seven", time.Second} {
		wantMention(t, s.with("in", v).at(0, "fault").fault, `port "in", entry "in": `, "from -128 to 127")
	}
	wantMention(t, s.with("in", nil).at(0, "fault").fault, `entry "in", which is not set`)
	wantMention(t, newStory(t, echoOf[int](nil)).at(0, "fault").fault, "is not given and has no default")
}

func TestOutputsFeedInputs(t *testing.T) {
	newStory(t, bt.Sequence(
		relayOf[int16](-3, "{out}"), relayOf[float64]("{out}", "{=}"), echoOf[string]("{out}"),
		relayOf[time.Duration]("1s", "{d}"), echoOf[fmt.Stringer]("{d}"),
		relayOf[int](1, nil), // an output with no entry is dropped
	)).at(0, "-3, 1s, SUCCESS")
}

func TestScriptsKeepToAPortsType(t *testing.T) {
	s := newStory(t, bt.Sequence(bt.Script("n = x / 2"), echoOf[int]("{n}")))
	s.with("x", 4).at(0, "2, SUCCESS")
	wantMention(t, s.with("x", 3).at(0, "fault").fault, `cannot write entry "n": 1.5 is not a whole number`)
}

type stepper struct {
	Sum   bt.InOut[int] `port:"sum" default:"10"`
	Step  bt.In[int]    `port:"step" default:"1"`
	Limit bt.In[int]    `port:"limit" default:"{=}"`
}

func (p stepper) Do(c *bt.Context) bt.Status {
	p.Sum.Set(c, p.Sum.Get(c)+p.Step.Get(c))
	limit, limited := p.Limit.Lookup(c)
	jot(c, p.Sum.Get(c), limit, limited)
	return bt.Success
}

func TestDefaultsLookupAndInOut(t *testing.T) {
	step := bt.Instant("Step", stepper{})
	s := newStory(t, bt.Sequence(step, step.With("step", ""), step.With("sum", "{sum}").With("step", 5)))
	s.with("sum", 0).at(0, "11 0 false, 11 0 false, 5 0 false, SUCCESS")
	s.with("limit", 9).at(0, "12 9 true, 12 9 true, 10 9 true, SUCCESS")
	if v, _ := s.Get("sum"); v != 10 {
		t.Errorf("sum is %#v", v)
	}
}

type openEnded struct {
	Known bt.In[int] `port:"known"`
	Rest  bt.Ports
}

func (o openEnded) Do(c *bt.Context) bt.Status {
	for _, name := range append(o.Rest.Names(), "absent") {
		v, ok := o.Rest.Lookup(c, name)
		jot(c, name, v, ok, o.Rest.Set(c, name, 5))
	}
	return bt.Success
}

func TestPortsTakesTheOtherAttributes(t *testing.T) {
	s := newStory(t, bt.Instant("Open", openEnded{}).With("z", "hi").With("known", 1).With("_skipIf", "0").With("a", "{a}"))
	s.at(0, "z hi true false, a <nil> false true, absent <nil> false false, SUCCESS")
	s.at(0, "z hi true false, a 5 true true, absent <nil> false false, SUCCESS")
}

func TestSubtreesSeeOnlyWhatIsRemapped(t *testing.T) {
	show := bt.WithSubtree("Show", bt.Sequence(echoOf[int]("{@g}"), echoOf[int]("{n}")))
	call := bt.SubTree("Show")
	newStory(t, bt.Sequence(call.With("n", "{g}"), call.With("n", "3"), call.With("_autoremap", true), call), show).
		with("g", 1).with("n", 2).at(0, "1, 1, 1, 3, 1, 2, 1, fault")
}

func TestBlackboardChecks(t *testing.T) {
	for _, c := range []struct {
		kind            string
		literal         string
		same, different any
	}{
		{"Int", "3", "3", 3.5},
		{"Int", "9007199254740993", int64(1<<53 + 1), int64(1 << 53)},
		{"Double", "0.3", 0.30000001, 0.31},
		{"Bool", "true", 1, false},
		{"String", "3", 3, "3.0"},
		{"String", "", "", nil},
	} {
		check := bt.Builtin("BlackboardCheck"+c.kind).With("value_A", "{a}").With("value_B", c.literal).Children(choreNamed("go"))
		s := newStory(t, check)
		s.with("a", c.same).at(0, "start go, RUNNING")
		s.with("a", c.different).at(0, "halt go, FAILURE")
		newStory(t, check.With("return_on_mismatch", "SUCCESS")).at(0, "SUCCESS")
	}
}
