package bt_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
)

const frameTime = 5 * time.Millisecond

// A weather is what the nodes below answer. It changes only from one spell of time to the next, so they can promise.
type weather struct{ seed uint64 }

// ask returns dice that are the same for a whole spell, and mostly promises as much.
func ask(c *bt.Context) *rand.Rand {
	node := uint64(inside.At(c))
	length := time.Duration(3+node*7%20) * frameTime
	spell := c.Now() / length
	dice := rand.New(rand.NewPCG(c.Agent().(weather).seed+node, uint64(spell)))
	if dice.IntN(8) > 0 {
		c.QuietUntil((spell + 1) * length)
	}
	return dice
}

type errand struct{}

func (errand) OnStart(c *bt.Context) bt.Status { return errand{}.OnRunning(c) }
func (errand) OnHalted(*bt.Context)            {}

func (errand) OnRunning(c *bt.Context) bt.Status {
	return []bt.Status{bt.Running, bt.Running, bt.Running, bt.Success, bt.Failure}[ask(c).IntN(5)]
}

// A picker ticks the children that the weather chooses, and answers as the last of them.
type picker struct{}

func (picker) OnHalted(*bt.Context) {}

func (picker) Tick(c *bt.Context, children []bt.Child) bt.Status {
	dice, s := ask(c), bt.Failure
	for _, child := range children {
		if dice.IntN(3) > 0 {
			s = child.Tick()
		} else {
			child.Reset()
		}
	}
	return s
}

var sleepers = []bt.Node{
	bt.ConditionFunc("Sunny", func(c *bt.Context) bool { return ask(c).IntN(2) == 0 }),
	bt.Action("Errand", errand{}), bt.Control("Picker", picker{}),
}

// live returns the story of a run: what began to last, ended or was halted, what the program's actions did, and the entries.
func live(tree *bt.Tree, seed uint64, skips, watched bool) (story []string, ticks int) {
	in, dice := tree.New(bt.WithAgent(weather{seed}), bt.WithSeed(seed)), rand.New(rand.NewPCG(seed, 1))
	if watched {
		in.Observe(func(e bt.Event) {
			lasts := e.Kind == bt.EventStart && e.Status == bt.Running || e.Kind == bt.EventRunning && e.Status != bt.Running
			if lasts || e.Kind == bt.EventHalt || e.Kind == bt.EventFault || e.Kind == bt.EventStart && e.Node.Type() == "Errand" {
				story = append(story, fmt.Sprint(e.Now, e.Kind, e.Node.Path(), e.Status))
			}
		})
	}
	in.Set(treegen.Counter, 0)
	for frame := range 80 {
		now := time.Duration(frame) * frameTime
		for _, key := range treegen.Inputs {
			if frame == 0 || dice.IntN(60) == 0 {
				in.Set(key, dice.IntN(2))
			}
		}
		if dice.IntN(20) == 0 {
			_ = in.Send(treegen.Events[dice.IntN(len(treegen.Events))], frame)
		}
		if !skips || in.NextWake() <= now {
			if s, err := in.TickAt(now); s != bt.Running {
				story = append(story, fmt.Sprint(now, s, err))
			}
			ticks++
		}
		_, entries := inside.Entries(in)
		for _, e := range entries {
			story = append(story, fmt.Sprint(now, e.Value(), e.Writes))
		}
	}
	return story, ticks
}

func TestTheLawOfSleep(t *testing.T) {
	made, skipped, runs := 0, 0, 3000
	if testing.Short() {
		runs = 400
	}
	treegen.Check(t, runs, func(t *rapid.T) {
		drawn := treegen.Draw(t, treegen.Options{
			Types: sleepers, Guards: true, PostScripts: true, Subtrees: true, Nav2: true, HaltFirst: true, Events: true,
			Faults: rapid.Bool().Draw(t, "faults"), Target: treegen.Target(t), MaxNodes: rapid.IntRange(2, 20).Draw(t, "size"),
		})
		if rapid.Bool().Draw(t, "lasts") {
			drawn.Root = bt.Builtin("KeepRunningUntilFailure").Children(bt.ForceSuccess(drawn.Root))
		}
		tree, err := drawn.Compile()
		if err != nil {
			t.Fatal(err)
		}
		seed, watched := rapid.Uint64().Draw(t, "seed"), rapid.Bool().Draw(t, "watched")
		want, all := live(tree, seed, false, watched)
		got, some := live(tree, seed, true, watched)
		if made, skipped = made+some, skipped+all-some; !slices.Equal(want, got) {
			text, _ := drawn.XML()
			t.Fatalf("%s-all +skipping:\n%s", text, cmp.Diff(want, got))
		}
	})
	if skipped < made/4 {
		t.Errorf("only %d ticks were skipped, and %d made", skipped, made)
	}
}

func TestNextWake(t *testing.T) {
	const ms = time.Millisecond
	quiet := func(until time.Duration, answer bool) bt.Node {
		return bt.ConditionFunc(fmt.Sprint("Quiet", until, answer), func(c *bt.Context) bool { c.QuietUntil(until); return answer })
	}
	silent := bt.ConditionFunc("Silent", func(*bt.Context) bool { return true })
	for name, c := range map[string]struct {
		root bt.Node
		want time.Duration
	}{
		"a deadline":                   {bt.Sleep(100 * ms), 110 * ms},
		"the first of two":             {bt.Timeout(30*ms, bt.Sleep(100*ms)), 40 * ms},
		"after a step that is over":    {bt.Sequence(silent, bt.Script("n := 1"), bt.Sleep(100*ms)), 110 * ms},
		"under a script and a guard":   {bt.ReactiveSequence(bt.ScriptCondition("n == 0"), bt.Sleep(100*ms).With("_while", "n < 5")), 110 * ms},
		"under a promise":              {bt.ReactiveFallback(quiet(50*ms, false), bt.Sleep(100*ms)), 50 * ms},
		"under a node that is silent":  {bt.ReactiveSequence(silent, bt.Sleep(100*ms)), 10 * ms},
		"under a script that writes":   {bt.ReactiveSequence(bt.Script("n += 1"), bt.Sleep(100*ms)), 10 * ms},
		"a write that a check awaits":  {bt.ReactiveFallback(bt.ScriptCondition("n == 1"), bt.Sequence(bt.Script("n := 1"), bt.Sleep(100*ms))), 10 * ms},
		"a write after a promise":      {bt.ReactiveSequence(quiet(bt.Forever, true), bt.Sequence(bt.Script("n := 1"), bt.Sleep(100*ms))), 10 * ms},
		"until an entry is written":    {bt.Builtin("Precondition").With("if", "n > 0").With("else", "RUNNING").Children(silent), bt.Forever},
		"a field of a value":           {bt.Sleep(100*ms).With("_while", "pose.x > 0"), 110 * ms},
		"a field behind a pointer":     {bt.Sleep(100*ms).With("_while", "enemy.x > 0"), 10 * ms},
		"a root that would start anew": {quiet(bt.Forever, true), 10 * ms},
	} {
		in := bt.MustCompile(c.root).New()
		in.Set("n", 0)
		in.Set("pose", savePose{X: 1})
		in.Set("enemy", &savePose{X: 1})
		if _, err := in.TickAt(10 * ms); err != nil || in.NextWake() != c.want {
			t.Errorf("%s: got %v, %v; want %v", name, in.NextWake(), err, c.want)
		}
		if in.Set("other", 1); in.NextWake() != 10*ms {
			t.Errorf("%s: a write left it asleep until %v", name, in.NextWake())
		}
	}
}

type reporter struct {
	Left bt.Out[int] `port:"left"`
}

func (r *reporter) Run(ctx context.Context, c *bt.Context) error {
	time.Sleep(time.Hour + 30*time.Millisecond)
	r.Left.Set(c, 0)
	<-ctx.Done()
	return nil
}

func TestRunSkipsQuietTicks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := bt.MustCompile(bt.Sequence(
			bt.Sleep(time.Minute),
			bt.ReactiveFallback(bt.ScriptCondition("left == 0"), bt.Async("Report", reporter{}).With("left", "{left}")),
		)).New()
		in.Set("left", 5)
		var ticks []time.Duration
		in.Observe(func(e bt.Event) {
			if e.Kind == bt.EventTickEnd {
				ticks = append(ticks, e.Now)
			}
		})
		time.AfterFunc(time.Second/3, func() { in.Inbox().Set("other", 1) })
		s, err := in.Run(t.Context(), 100*time.Millisecond)
		if want := []time.Duration{0, time.Second / 3, time.Minute, time.Hour + time.Minute + 100*time.Millisecond}; s != bt.Success || !slices.Equal(ticks, want) {
			t.Errorf("got %v, %v, with ticks at %v; want them at %v", s, err, ticks, want)
		}
	})
}

func TestAUtilityFuncIsDueOnceItsChildHasLostTheMargin(t *testing.T) {
	bonus := 0.0
	score := func(x *float64) func(*bt.Context) float64 {
		return func(c *bt.Context) float64 { c.QuietUntil(bt.Forever); return *x }
	}
	needs := bt.UtilityFunc("Needs", map[string]func(*bt.Context) float64{"first": score(new(1.0)), "second": score(&bonus)})
	first := bt.Builtin("Precondition").With("if", "ready").With("else", "RUNNING").Children(bt.AlwaysSuccess()).Named("first")
	in := bt.MustCompile(bt.ReactiveSequence(needs.With("margin", 5).Children(first, bt.Script("n := 1").Named("second")), bt.Sleep(time.Hour))).New()
	for _, ready := range []bool{false, true} {
		in.Set("ready", ready)
		in.NextWake()
		if _, err := in.TickAt(0); err != nil || (in.NextWake() == 0) != ready {
			t.Errorf("ready %v: got %v, %v", ready, in.NextWake(), err)
		}
		bonus = 2
	}
}
