package steps_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/engine/steps"
)

type double struct {
	From bt.In[int]  `port:"from" default:"{n}"`
	To   bt.Out[int] `port:"to" default:"{n}"`
}

func (d *double) Run(_ context.Context, c *bt.Context) error {
	switch n := d.From.Get(c); {
	case n == 0:
		return errors.New("nothing to double")
	case n < 0:
		panic("negative")
	default:
		d.To.Set(c, 2*n)
		return nil
	}
}

var doubleType = bt.Async("Double", double{})

func step(name string) bt.Node { return doubleType.Named(name) }

// A rig is a back end whose process ends whenever the test says so.
type rig struct {
	t *testing.T
	*steps.Machine
	in      *bt.Instance
	stored  []byte
	edition string
	options steps.Options
	steps.Effects
}

func begin(t *testing.T, root bt.Node, n int) *rig {
	r := &rig{t: t, options: steps.Options{Key: "k", Period: time.Second, TrustsConditions: true}}
	r.in = bt.MustCompile(root).New()
	r.in.Set("n", n)
	r.Machine = steps.New(r.in, r.options)
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) restart(tree *bt.Tree) error {
	r.in = tree.New()
	r.Machine = steps.New(r.in, r.options)
	return r.LoadBare(r.stored, r.edition)
}

func (r *rig) advance(now time.Duration, launches string) {
	r.t.Helper()
	var err error
	r.Tick(now, now)
	r.Effects, err = r.Take()
	r.must(err)
	r.edition = r.Host().Edition()
	r.stored, err = r.SaveBare()
	r.must(err)
	var got []string
	for _, s := range r.Launch {
		got = append(got, s.Path+"="+s.ID)
	}
	if strings.Join(got, " ") != launches {
		r.t.Fatalf("it launched %q, want %q", got, launches)
	}
}

func (r *rig) work(s hook.Step) {
	r.t.Helper()
	job, err := steps.NewJob(r.in.Tree().New(), s.Data)
	r.must(err)
	_ = job.Run(r.t.Context())
	outcome, err := job.Outcome()
	r.must(err)
	r.must(r.Deliver(s.ID, outcome, nil))
}

func (r *rig) ends(want string) {
	r.t.Helper()
	n, _ := r.in.Get("n")
	result := r.Result()
	if got := fmt.Sprint(r.Ended, " ", result.Ending, " ", n, " ", result.Reason); !strings.HasSuffix(got, want) {
		r.t.Errorf("it ended as %q, want %q", got, want)
	}
}

func TestAStepThatWasCutOffRunsAgainWithItsIDAndInputs(t *testing.T) {
	r := begin(t, bt.Sequence(step("a"), bt.Sleep(time.Hour), step("b")), 3)
	r.advance(0, "a=k-1")
	r.in.Set("n", 100)
	r.advance(1, "")
	r.must(r.restart(r.in.Tree()))
	r.advance(2, "a=k-1")
	r.work(r.Launch[0])
	if r.advance(3, ""); r.Wake != time.Hour+3 {
		t.Errorf("it wakes at %v", r.Wake)
	}
	r.must(r.restart(r.in.Tree()))
	r.advance(2*time.Hour, "b=k-2")
	r.work(r.Launch[0])
	r.advance(2*time.Hour, "")
	r.ends(fmt.Sprint("true ", saved.Succeeded, " 12 <nil>"))
}

func TestAResultThatTheTreeHasNotSeenIsKept(t *testing.T) {
	r := begin(t, bt.ReactiveSequence(bt.AlwaysSuccess(), bt.Control("Pause", pause{}).Children(step("a"))), 0)
	r.advance(0, "a=k-1")
	r.work(r.Launch[0])
	r.advance(time.Second, "")
	r.must(r.restart(r.in.Tree()))
	r.advance(time.Minute, "")
	r.ends("0 nothing to double")
}

// pause leaves its child alone at one second.
type pause struct{}

func (pause) OnHalted(*bt.Context) {}

func (pause) Tick(c *bt.Context, children []bt.Child) bt.Status {
	if c.Now() == time.Second {
		return bt.Running
	}
	return children[0].Tick()
}

func TestACancelledRunEndsWithItsCleanups(t *testing.T) {
	r := begin(t, bt.Finally(step("work"), step("undo")), 1)
	r.advance(0, "work=k-1")
	work := r.Launch[0]
	r.Cancel(errors.New("no longer wanted"))
	if r.advance(1, ""); len(r.Halt) != 1 || r.Halt[0].Cause.Error() != "halted: no longer wanted" || r.Wake != bt.Forever {
		t.Fatalf("%+v", r.Effects)
	}
	r.work(work) // its output comes too late
	r.advance(2, "undo=k-2")
	r.must(r.restart(r.in.Tree()))
	r.advance(3, "undo=k-2")
	r.work(r.Launch[0])
	r.advance(4, "")
	r.ends(fmt.Sprint("true ", saved.Cancelled, " 2 no longer wanted"))
}

func TestAPanicInAStepIsAFault(t *testing.T) {
	r := begin(t, bt.Fallback(step("a"), bt.AlwaysSuccess()), -1)
	r.advance(0, "a=k-1")
	r.work(r.Launch[0])
	r.advance(1, "")
	if r.ends("a: panic: negative"); r.Result().Ending != saved.Faulted {
		t.Error(r.Result())
	}
}

func TestATreeSleepsOnConditionsOnlyIfTheyAreTrusted(t *testing.T) {
	root := bt.ReactiveSequence(bt.ConditionFunc("Open", func(*bt.Context) bool { return true }), bt.Sleep(time.Hour))
	r := begin(t, root, 0)
	r.advance(0, "")
	if r.advance(r.Wake, ""); r.Wake != time.Hour {
		t.Errorf("it wakes at %v", r.Wake)
	}
	r.options.TrustsConditions = false
	r.must(r.restart(r.in.Tree()))
	if r.advance(time.Minute, ""); r.Wake != time.Minute+time.Second {
		t.Errorf("it wakes at %v", r.Wake)
	}
}

func TestAnEditIsRefusedIfAStepCouldBeLostOrRepeated(t *testing.T) {
	a, b, c := step("a"), step("b"), step("c")
	for refusal, edited := range map[string]bt.Node{
		"":                    bt.Sequence(bt.AlwaysSuccess(), a, b, c),
		"would interrupt b":   bt.Sequence(a, b.With("from", 7)),
		"step a could be":     bt.Fallback(a, b),
		"moves the step a":    bt.Sequence(b, a),
		"the step b could be": bt.Sequence(a, c.With("from", 1), bt.Inverter(b)),
	} {
		r := begin(t, bt.Sequence(a, b), 1)
		r.advance(0, "a=k-1")
		r.work(r.Launch[0])
		r.advance(1, "b=k-2")
		if err := r.restart(bt.MustCompile(edited)); refusal == "" {
			r.must(err)
			r.advance(2, "b=k-2")
			r.work(r.Launch[0])
			r.advance(3, "c=k-3")
		} else if err == nil || !strings.Contains(err.Error(), refusal) {
			t.Errorf("got %v, want %q", err, refusal)
		}
	}
}

func TestAnInputThatCannotBeStoredIsAnError(t *testing.T) {
	r := begin(t, step("a"), 0)
	r.in.Set("n", make(chan int))
	r.Tick(0, 0)
	if _, err := r.Take(); err == nil || !strings.Contains(err.Error(), `cannot store port "from" of a`) {
		t.Errorf("Take gave %v", err)
	}
}

func TestAResultThatWasStoredBeforeACrashIsJudgedByWhenItCame(t *testing.T) {
	for came, launches := range map[time.Duration]string{time.Second: "b=k-2", 2 * time.Minute: ""} {
		r := begin(t, bt.Sequence(bt.Timeout(time.Minute, step("a")), bt.Timeout(time.Minute, step("b"))), 1)
		r.advance(0, "a=k-1")
		a := r.Launch[0]
		r.must(r.restart(r.in.Tree()))
		r.work(a)
		r.Tick(time.Hour, came)
		if r.advance(time.Hour, launches); launches != "" && r.Wake != time.Hour+time.Minute {
			t.Errorf("b has until %v", r.Wake)
		}
	}
}
