package bt_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
)

// A diary is the agent of the tests of the nodes that choose and loop.
type diary struct {
	lines []string
	needs map[string]float64
}

func (d *diary) take() string {
	defer func() { d.lines = nil }()
	return strings.Join(d.lines, ", ")
}

// A duty runs until it is halted, or until its entry holds a result.
type duty struct {
	Result bt.In[bt.Status] `port:"result"`
}

func (*duty) note(c *bt.Context, what string) {
	if d, ok := c.Agent().(*diary); ok {
		d.lines = append(d.lines, what+" "+c.Path())
	}
}

func (k *duty) OnStart(c *bt.Context) bt.Status { k.note(c, "start"); return k.OnRunning(c) }
func (k *duty) OnHalted(c *bt.Context)          { k.note(c, "halt") }

func (k *duty) OnRunning(c *bt.Context) bt.Status {
	if s, ok := k.Result.Lookup(c); ok {
		return s
	}
	c.QuietUntil(bt.Forever)
	return bt.Running
}

var dutyType = bt.Action("Duty", duty{})

func dutyNamed(name string) bt.Node {
	return dutyType.Named(name).With("result", "{@"+name+"Result}")
}

// A beat is one tick: the entries to set before it, and what it must do.
type beat struct {
	set  map[string]any
	want bt.Status
	did  string
}

func playBeats(t *testing.T, in *bt.Instance, d *diary, beats ...beat) {
	t.Helper()
	for i, b := range beats {
		for key, v := range b.set {
			in.Set(key, v)
			if x, ok := v.(float64); ok && d.needs != nil {
				d.needs[key] = x
			}
		}
		s, err := in.TickAt(time.Duration(i) * time.Millisecond)
		if did := d.take(); err != nil || s != b.want || did != b.did {
			t.Fatalf("tick %d: got %v, %q, %v; want %v, %q", i+1, s, did, err, b.want, b.did)
		}
	}
}

func requireMention(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v; want an error with %q", err, part)
		}
	}
}

func need(name string) func(*bt.Context) float64 {
	return func(c *bt.Context) float64 { return c.Agent().(*diary).needs[name] }
}

func scriptedNeeds() bt.Node {
	return bt.Utility(1, bt.Score("hunger", dutyNamed("eat")), bt.Score("fear", dutyNamed("flee")), bt.Score("0", dutyNamed("idle")))
}

func TestUtility(t *testing.T) {
	fromGo := bt.UtilityFunc("Needs", map[string]func(*bt.Context) float64{"eat": need("hunger"), "flee": need("fear")}).
		With("margin", 1).Children(dutyNamed("eat"), dutyNamed("flee"), bt.Score("0", dutyNamed("idle")))
	type set = map[string]any
	for name, root := range map[string]bt.Node{"scripts": scriptedNeeds(), "Go": fromGo} {
		t.Run(name, func(t *testing.T) {
			d := &diary{needs: map[string]float64{}}
			playBeats(t, bt.MustCompile(root).New(bt.WithAgent(d)), d,
				beat{set{"hunger": 2.0, "fear": 2.0}, bt.Running, "start eat"}, // a tie goes to the earlier
				beat{set{"fear": 3.0}, bt.Running, ""},                         // within the margin
				beat{set{"fear": 3.5}, bt.Running, "start flee, halt eat"},
				beat{set{"hunger": 4.5}, bt.Running, ""},                                  // a tie with the margin stays
				beat{set{"hunger": 9.0, "eatResult": "FAILURE"}, bt.Running, "start eat"}, // a winner that fails halts nobody
				beat{set{"eatResult": "SKIPPED", "fleeResult": "FAILURE"}, bt.Running, "start eat, start idle"},
				beat{set{"eatResult": "SUCCESS"}, bt.Success, "start eat, halt idle"},
				beat{set{"eatResult": "SKIPPED", "idleResult": "SKIPPED"}, bt.Failure, "start eat, start flee, start idle"},
				beat{set{"fleeResult": "SKIPPED", "hunger": -1.0}, bt.Skipped, "start flee, start idle, start eat"},
			)
		})
	}
}

func TestUtilityCanHaltFirst(t *testing.T) {
	d := &diary{}
	playBeats(t, bt.MustCompile(scriptedNeeds().With("_haltFirst", true)).New(bt.WithAgent(d)), d,
		beat{map[string]any{"hunger": 2, "fear": 0}, bt.Running, "start eat"},
		beat{map[string]any{"fear": 5}, bt.Running, "halt eat, start flee"},
		beat{map[string]any{"fear": 0}, bt.Running, "halt flee, start eat"},
	)
}

func TestScoreOfASubtree(t *testing.T) {
	d := &diary{}
	tree := bt.MustCompile(bt.Utility(0, bt.SubTree("Need").Named("a").With("level", 1), bt.SubTree("Need").Named("b").With("level", "{x}")),
		bt.WithSubtree("Need", bt.Score("level", dutyNamed("work"))))
	playBeats(t, tree.New(bt.WithAgent(d)), d,
		beat{map[string]any{"x": 0}, bt.Running, "start a/work"},
		beat{map[string]any{"x": 2}, bt.Running, "start b/work, halt a/work"},
	)
}

func TestScoreThatIsNoNumber(t *testing.T) {
	for want, hunger := range map[string]any{"is NaN": math.NaN(), "not set": nil, "lots": "lots", "[]int": []int{1}} {
		d := &diary{}
		in := bt.MustCompile(scriptedNeeds()).New(bt.WithAgent(d))
		playBeats(t, in, d, beat{map[string]any{"hunger": 0, "fear": 1}, bt.Running, "start flee"})
		in.Set("hunger", hunger)
		_, err := in.TickAt(time.Second)
		requireMention(t, err, "builtin_utility_test.go:", "Score::2: ", want)
		if did := d.take(); did != "halt flee" {
			t.Errorf("after %v: %s", err, did)
		}
	}
	nan := bt.UtilityFunc("Needs", map[string]func(*bt.Context) float64{"eat": func(*bt.Context) float64 { return math.NaN() }})
	_, err := bt.MustCompile(nan.Children(dutyNamed("eat"))).New().Tick()
	requireMention(t, err, "builtin_utility_test.go:", "Needs", "the score of eat", "is NaN")
}

func TestUtilityMistakes(t *testing.T) {
	eat := dutyNamed("eat")
	for want, root := range map[string]bt.Node{
		"must be 0 or more":      bt.Utility(-1, eat),
		"without the braces":     bt.Utility(0, bt.Score("{hunger}", eat)),
		"may not write":          bt.Utility(0, bt.Score("x := 1", eat)),
		"one expression":         bt.Utility(0, bt.Score("", eat)),
		"is not a number":        bt.Utility(0, bt.Score("'high'", eat)),
		"expected a value":       bt.Utility(0, bt.Score("1 +", eat)),
		"its parent is Inverter": bt.Utility(0, bt.Inverter(bt.Score("1", eat))),
		`scores "eat"`:           bt.UtilityFunc("Needs", nil).Children(eat),
	} {
		_, err := bt.Compile(root)
		requireMention(t, err, "builtin_utility_test.go:", want)
	}
}

func TestUtilitySleeps(t *testing.T) {
	until := func(at time.Duration) func(*bt.Context) float64 {
		return func(c *bt.Context) float64 { c.QuietUntil(at); return 1 }
	}
	fromGo := func(eat, flee func(*bt.Context) float64) bt.Node {
		return bt.UtilityFunc("Needs", map[string]func(*bt.Context) float64{"eat": eat, "flee": flee}).Children(dutyNamed("eat"), dutyNamed("flee"))
	}
	for name, c := range map[string]struct {
		root bt.Node
		want time.Duration
	}{
		"scripts":            {scriptedNeeds(), bt.Forever},
		"quiet functions":    {fromGo(until(time.Second), until(time.Minute)), time.Second},
		"a silent function":  {fromGo(until(time.Second), need("fear")), 0},
		"a silent first one": {fromGo(need("fear"), until(time.Second)), 0},
	} {
		in := bt.MustCompile(c.root).New(bt.WithAgent(&diary{}))
		in.Set("hunger", 1)
		in.Set("fear", 0)
		in.NextWake()
		if _, err := in.TickAt(0); err != nil || in.NextWake() != c.want {
			t.Errorf("%s: got %v, %v; want %v", name, in.NextWake(), err, c.want)
		}
		if in.Set("fear", 5); in.NextWake() != 0 {
			t.Errorf("%s: a write left it asleep", name)
		}
	}
}

func TestReloadOfScoresInterruptsNobody(t *testing.T) {
	d := &diary{}
	in := bt.MustCompile(scriptedNeeds()).New(bt.WithAgent(d))
	playBeats(t, in, d, beat{map[string]any{"hunger": 2, "fear": 0}, bt.Running, "start eat"})
	edited := bt.Utility(2, bt.Score("1", dutyNamed("chat")), bt.Score("hunger * 3", dutyNamed("eat")), bt.Score("fear", dutyNamed("flee")))
	if _, err := in.Reload(bt.MustCompile(edited)); err != nil {
		t.Fatal(err)
	}
	playBeats(t, in, d, beat{nil, bt.Running, ""}, beat{map[string]any{"fear": 9}, bt.Running, "start flee, halt eat"})
}

func TestUtilityFuncIsSavedAndReloaded(t *testing.T) {
	d := &diary{needs: map[string]float64{}}
	needs := bt.UtilityFunc("Needs", map[string]func(*bt.Context) float64{"eat": need("hunger"), "flee": need("fear")})
	in := bt.MustCompile(needs.Children(dutyNamed("eat"))).New(bt.WithAgent(d))
	playBeats(t, in, d, beat{map[string]any{"hunger": 2.0}, bt.Running, "start eat"})
	in = restored(t, in, bt.WithAgent(d))
	playBeats(t, in, d, beat{nil, bt.Running, ""})
	if _, err := in.Reload(bt.MustCompile(needs.Children(dutyNamed("flee"), dutyNamed("eat")))); err != nil {
		t.Fatal(err)
	}
	playBeats(t, in, d, beat{nil, bt.Running, ""}, beat{map[string]any{"fear": 9.0}, bt.Running, "start flee, halt eat"})
	if _, err := in.Reload(bt.MustCompile(needs.Children(bt.Score("0", dutyNamed("idle")), dutyNamed("eat"), dutyNamed("flee")))); err != nil {
		t.Fatal(err)
	}
	if err := in.Halt(); err != nil || d.take() != "halt flee" {
		t.Errorf("a halt after the reload did not reach the running child: %v", err)
	}
}

func restored(t *testing.T, in *bt.Instance, opts ...bt.Option) *bt.Instance {
	t.Helper()
	data, err := in.Save()
	fresh := in.Tree().New(opts...)
	if err == nil {
		err = fresh.Restore(data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return fresh
}

func TestChoosingAllocatesNothing(t *testing.T) {
	one := func(*bt.Context) float64 { return 1 }
	for name, root := range map[string]bt.Node{
		"Utility":       scriptedNeeds(),
		"UtilityFunc":   bt.UtilityFunc("Needs", map[string]func(*bt.Context) float64{"eat": one}).Children(dutyNamed("eat"), bt.Score("fear", dutyNamed("flee"))),
		"ChooseSubTree": bt.ChooseSubTree("job", dutyNamed("eat"), dutyNamed("flee")),
	} {
		in, n := bt.MustCompile(root).New(), 0
		in.Set("hunger", 2)
		jobs := []any{"eat", "flee"}
		if allocs := testing.AllocsPerRun(20, func() {
			n++
			in.Set("fear", n%2*5)
			in.Set("job", jobs[n%2])
			if _, err := in.Tick(); err != nil {
				t.Fatal(err)
			}
		}); allocs != 0 {
			t.Errorf("%s allocates %v times in a tick", name, allocs)
		}
	}
}
