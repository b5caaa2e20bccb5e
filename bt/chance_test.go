package bt_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
)

// saying jots down a word and returns a status.
func saying(word string, s bt.Status) bt.Node {
	return bt.InstantFunc("Say"+word+s.String(), func(c *bt.Context) bt.Status { jot(c, word); return s })
}

func seeded(tree *bt.Tree, t *testing.T, seed uint64) *story {
	s := &story{t: t}
	s.Instance = tree.New(bt.WithAgent(s), bt.WithSeed(seed))
	return s
}

// finish ticks whenever the instance asks for it, and returns the diary, the result and the time that it took.
func (s *story) finish() string {
	for now := time.Duration(0); ; now = s.NextWake() {
		status, err := s.TickAt(now)
		if err != nil {
			s.t.Fatal(err)
		}
		if status != bt.Running {
			return strings.TrimSpace(fmt.Sprint(strings.Join(s.diary, ""), " ", status, " ", now))
		}
	}
}

func TestTheOddsAreThoseOnPaper(t *testing.T) {
	const ms, runs = time.Millisecond, 6000
	a, b, c := saying("a", bt.Failure), saying("b", bt.Failure), saying("c", bt.Failure)
	x, y := saying("x", bt.Success), saying("y", bt.Success)
	for name, test := range map[string]struct {
		root bt.Node
		want map[string]float64
	}{
		"all orders": {bt.RandomFallback(a, b, c), map[string]float64{
			"abc FAILURE 0s": 1. / 6, "acb FAILURE 0s": 1. / 6, "bac FAILURE 0s": 1. / 6,
			"bca FAILURE 0s": 1. / 6, "cab FAILURE 0s": 1. / 6, "cba FAILURE 0s": 1. / 6,
		}},
		"weighted orders": {bt.RandomFallback(a, b, c).With("weights", "3;2;1"), map[string]float64{
			"abc FAILURE 0s": 1. / 3, "acb FAILURE 0s": 1. / 6, "bac FAILURE 0s": 1. / 4,
			"bca FAILURE 0s": 1. / 12, "cab FAILURE 0s": 1. / 10, "cba FAILURE 0s": 1. / 15,
		}},
		"a Fallback stops at a success": {bt.RandomFallback(a, x, y).With("weights", "0.5; 0.5; 0"), map[string]float64{
			"ax SUCCESS 0s": .5, "x SUCCESS 0s": .5,
		}},
		"a Sequence stops at a failure": {bt.RandomSequence(x, a), map[string]float64{"xa FAILURE 0s": .5, "a FAILURE 0s": .5}},
		"a child that waits keeps its turn": {bt.RandomSequence(bt.Sequence(x, bt.Sleep(ms)), bt.Sequence(y, bt.Sleep(ms))), map[string]float64{
			"xy SUCCESS 2ms": .5, "yx SUCCESS 2ms": .5,
		}},
		"a skipped child":         {bt.RandomSequence(x.With("_skipIf", "true"), y), map[string]float64{"y SUCCESS 0s": 1}},
		"all are skipped":         {bt.RandomFallback(x.With("_skipIf", "true"), a.With("_skipIf", "true")), map[string]float64{"SKIPPED 0s": 1}},
		"one draw for each start": {bt.Chance(0.2, bt.Sleep(ms)), map[string]float64{"SUCCESS 1ms": .2, "FAILURE 0s": .8}},
		"never":                   {bt.Chance(0, x), map[string]float64{"FAILURE 0s": 1}},
		"always":                  {bt.Chance(1, x), map[string]float64{"x SUCCESS 0s": 1}},
		"both ends of a wait":     {bt.RandomWait(0, 2*ms), map[string]float64{"SUCCESS 0s": 1. / 3, "SUCCESS 1ms": 1. / 3, "SUCCESS 2ms": 1. / 3}},
		"back-off":                {bt.RetryWithBackoff(5, 10*ms, 50*ms, a), map[string]float64{"aaaaa FAILURE 120ms": 1}}, // 10+20+40+50
		"another factor":          {bt.RetryWithBackoff(4, 100*ms, time.Hour, a).With("factor", 1.5), map[string]float64{"aaaa FAILURE 475ms": 1}},
		"no attempt":              {bt.RetryWithBackoff(0, ms, ms, x), map[string]float64{"FAILURE 0s": 1}},
		"jitter": {bt.RetryWithBackoff(3, 2*ms, time.Hour, a).With("jitter", 0.5), map[string]float64{ // 1 or 2, and then 2, 3 or 4
			"aaa FAILURE 3ms": 1. / 6, "aaa FAILURE 4ms": 2. / 6, "aaa FAILURE 5ms": 2. / 6, "aaa FAILURE 6ms": 1. / 6,
		}},
		"attempts that may succeed": {bt.RetryWithBackoff(3, ms, time.Hour, bt.Chance(0.5, x)), map[string]float64{
			"x SUCCESS 0s": .5, "x SUCCESS 1ms": .25, "x SUCCESS 3ms": .125, "FAILURE 3ms": .125,
		}},
	} {
		tree, got := bt.MustCompile(test.root), map[string]float64{}
		for seed := range uint64(runs) {
			got[seeded(tree, t, seed).finish()]++
		}
		for outcome, p := range test.want {
			if len(got) != len(test.want) || math.Abs(got[outcome]-p*runs) > 4*math.Sqrt(runs*p*(1-p)) {
				t.Errorf("%s: want %q about %.0f times, but got %v", name, outcome, p*runs, got)
			}
		}
	}
}

func TestWeightsFromAnEntryAreReadForEachDraw(t *testing.T) {
	for _, spell := range []func(...float64) any{
		func(w ...float64) any { return w },
		func(w ...float64) any { return fmt.Sprintf("%v;%v;%v", w[0], w[1], w[2]) },
		func(w ...float64) any { return []int{int(w[0]), int(w[1]), int(w[2])} },
	} {
		s := newStory(t, bt.RandomSequence(choreNamed("a"), choreNamed("b"), choreNamed("c")).With("weights", "{w}"))
		s.with("w", spell(0, 1, 0)).at(0, "start b, RUNNING")
		s.with("w", spell(0, 0, 7)).at(1, "RUNNING")
		s.with("b", bt.Success).at(2, "start c, RUNNING")
		s.with("c", bt.Success).at(3, "SUCCESS")
	}
}

func TestAHaltForgetsTriedChildrenAndFailures(t *testing.T) {
	s := newStory(t, bt.ReactiveSequence(bt.ScriptCondition("on"), bt.RandomSequence(saying("x", bt.Success), choreNamed("go")).With("weights", "1e300;1")))
	s.with("on", true).at(0, "x, start go, RUNNING")
	s.with("on", false).at(1, "halt go, FAILURE")
	s.with("on", true).at(2, "x, start go, RUNNING")

	s = newStory(t, bt.ReactiveSequence(bt.ScriptCondition("on"), bt.RetryWithBackoff(3, 10*time.Millisecond, time.Hour, saying("a", bt.Failure))))
	s.with("on", true).at(0, "a, RUNNING").at(10, "a, RUNNING")
	s.with("on", false).at(11, "FAILURE")
	s.with("on", true).at(12, "a, RUNNING").at(21, "RUNNING").at(22, "a, RUNNING").at(41, "RUNNING").at(42, "a, FAILURE")
}

func TestAnEndlessBackoffWithoutAWaitGivesWay(t *testing.T) {
	newStory(t, bt.RetryWithBackoff(-1, 0, 0, saying("a", bt.Failure))).at(0, "a, RUNNING").at(0, "a, RUNNING")
}

func TestDrawsGoOnAfterASaveAndAnEdit(t *testing.T) {
	const ms = time.Millisecond
	step := func(word string) bt.Node {
		return bt.Sequence(bt.RandomWait(ms, 50*ms), saying(word, bt.Success)).Named(word)
	}
	root := func(last bt.Node) *bt.Tree {
		retry := bt.RetryWithBackoff(4, 10*ms, time.Hour, saying("f", bt.Failure)).With("jitter", 0.5)
		return bt.MustCompile(bt.Sequence(bt.RandomSequence(step("a"), step("b"), step("c"), bt.Inverter(retry)), last))
	}
	tree, edited := root(bt.AlwaysSuccess()), root(bt.ForceSuccess(bt.AlwaysFailure()))
	for name, change := range map[string]func(s *story) error{
		"Restore": func(s *story) error {
			data, _ := s.Save()
			s.Instance = tree.New(bt.WithAgent(s))
			return s.Restore(data)
		},
		"Reload": func(s *story) error {
			_, err := s.Reload(map[*bt.Tree]*bt.Tree{tree: edited, edited: tree}[s.Tree()])
			return err
		},
	} {
		for seed := range uint64(20) {
			s, now := seeded(tree, t, seed), time.Duration(0)
			for status, _ := s.TickAt(0); status == bt.Running && now < time.Second; status, _ = s.TickAt(now) {
				if now += ms; change(s) != nil {
					t.Fatal(name, change(s))
				}
			}
			if got, want := fmt.Sprint(strings.Join(s.diary, ""), " SUCCESS ", now), seeded(tree, t, seed).finish(); got != want {
				t.Errorf("with a %s after each tick: got %s, want %s", name, got, want)
			}
		}
	}
}

func TestBadOddsNameTheNodeAndItsLine(t *testing.T) {
	yes := bt.AlwaysSuccess()
	pick, chance, wait, retry := bt.RandomFallback(yes, yes), bt.Chance(1, yes), bt.RandomWait(0, time.Second), bt.RetryWithBackoff(2, 0, time.Second, yes)
	for _, c := range []struct {
		node             bt.Node
		port, text, want string
	}{
		{pick, "weights", "1", "a number for each child, so 2, but has 1 number"},
		{pick, "weights", "1;2;3", "but has 3 numbers"},
		{pick, "weights", "1;-1", "child 2 is -1"},
		{pick, "weights", "0;0", "all weights are 0"},
		{pick, "weights", "1;much", "much"},
		{pick, "weights", "nan;1", "child 1 is NaN"},
		{pick, "weights", "1e308;1e308", "too large"},
		{chance, "probability", "25", "0.25 for 25%"},
		{chance, "probability", "-0.1", "from 0 to 1"},
		{wait, "min_msec", "1001", "more than max_msec"},
		{retry, "delay_msec", "1001", "more than max_delay_msec"},
		{retry, "factor", "0.5", "1 or more"},
		{retry, "jitter", "2", "from 0 to 1"},
		{retry, "num_attempts", "-2", "neither a count nor -1"},
	} {
		_, err := bt.Compile(c.node.With(c.port, c.text))
		wantMention(t, err, lineBelow(-1)+inside.Def(c.node).Type, c.want)
		s := newStory(t, c.node.Named("culprit").With(c.port, "{x}"))
		wantMention(t, s.with("x", c.text).at(0, "fault").fault, lineBelow(-1)+"culprit", c.want)
	}
	s := newStory(t, pick.With("weights", "{x}"))
	wantMention(t, s.with("x", []float64{1, math.NaN()}).at(0, "fault").fault, lineBelow(-1), "child 2 is NaN")
}

func TestDrawsDoNotAllocate(t *testing.T) {
	no := bt.AlwaysFailure()
	s := newStory(t, bt.Fallback(
		bt.RandomFallback(no, no, bt.Chance(0.5, no)).With("weights", "1;2;3"),
		bt.RandomFallback(no, no).With("weights", "{text}"), bt.RandomFallback(no, no).With("weights", "{slice}"),
		bt.RandomSequence(bt.RandomWait(0, time.Millisecond), bt.RetryWithBackoff(2, time.Millisecond, time.Second, no).With("jitter", 1)),
	)).with("text", "1;2").with("slice", []float64{1, 2})
	now := time.Duration(0)
	if n := testing.AllocsPerRun(10, func() {
		for range 20 {
			now += time.Millisecond
			if _, err := s.TickAt(now); err != nil {
				t.Fatal(err)
			}
		}
	}); n != 0 && testing.CoverMode() == "" {
		t.Errorf("%v allocations in 20 ticks", n)
	}
}
