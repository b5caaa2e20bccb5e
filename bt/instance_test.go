package bt_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
)

func TestResetClearsWhatHaltKeeps(t *testing.T) {
	count := bt.Instant("Tally", tally{})
	s := newStory(t, bt.Sequence(bt.RunOnce(echoOf[string]("once")), count, bt.SubTree("Count").With("own", 0), choreNamed("a")),
		bt.WithSubtree("Count", bt.Sequence(bt.Script("own += 1; @root += 1"), echoOf[int]("{own}"), echoOf[int]("{@root}"))))
	s.with("root", 0).at(0, "once, run 1, 1, 1, start a, RUNNING")
	halted := s.Halt()
	s.at(0, "halt a, run 2, 2, 2, start a, RUNNING")
	reset := s.Reset()
	s.at(0, "halt a, once, run 1, 1, 3, start a, RUNNING")
	if err := errors.Join(halted, reset); err != nil {
		t.Error(err)
	}
}

func TestSwapKeepsRootEntriesKeysAndObservers(t *testing.T) {
	s := newStory(t, bt.Sequence(echoOf[int]("{n}"), choreNamed("old")))
	n, err := bt.NewKey[int](s.Tree(), "n")
	if err != nil {
		t.Fatal(err)
	}
	s.with("n", 1).with("unforeseen", "kept").at(0, "1, start old, RUNNING")
	s.Observe(func(e bt.Event) {
		if e.Kind == bt.EventReplace || e.Kind == bt.EventTickEnd {
			s.diary = append(s.diary, e.Kind.String())
		}
	})
	wantMention(t, s.Swap(nil), "needs a compiled Tree")
	if err := s.Swap(bt.MustCompile(bt.Sequence(echoOf[string]("{unforeseen}"), echoOf[int]("{n}")))); err != nil {
		t.Fatal(err)
	}
	s.at(0, "halt old, replace, kept, 1, tick end, SUCCESS")
	n.Set(s.Instance, 2)
	s.at(0, "kept, 2, tick end, SUCCESS")
}

func TestKey(t *testing.T) {
	s := newStory(t, echoOf[float64]("{speed}"))
	_, err := bt.NewKey[int](s.Tree(), "sped")
	wantMention(t, err, `did you mean "speed"?`)
	_, err = bt.NewKey[time.Duration](s.Tree(), "speed")
	wantMention(t, err, "has type float64 to its ports, not time.Duration")
	speed, err := bt.NewKey[int](s.Tree(), "@speed")
	if err != nil {
		t.Fatal(err)
	}
	for held, want := range map[any]string{nil: "0 false", 2.0: "2 true", "3": "3 true", 2.5: "0 false"} {
		if got := fmt.Sprint(speed.Get(s.with("speed", held).Instance)); got != want {
			t.Errorf("%v reads as %s, want %s", held, got, want)
		}
	}
}

func TestObserveHearsChildrenFirstUntilStopped(t *testing.T) {
	s := newStory(t, bt.Sequence(bt.Sleep(time.Second).Named("nap").With("_while", "tired")).Named("root"))
	stop := s.Observe(func(e bt.Event) {
		if e.Node.UID() != 0 {
			s.diary = append(s.diary, fmt.Sprint(e.Kind, e.Guard, " ", e.Node.Name(), " ", e.Now))
		}
	})
	s.with("tired", true).at(1, "start nap 1ms, start root 1ms, RUNNING")
	s.with("tired", false).at(2, "halt nap 2ms, guard_while nap 2ms, running root 2ms, SKIPPED")
	stop()
	s.at(3, "SKIPPED")
}

func TestAnObserverThatPanicsIsStopped(t *testing.T) {
	s := newStory(t, bt.AlwaysSuccess())
	s.Observe(func(bt.Event) { panic("oops") })
	wantMention(t, s.at(0, "fault").fault, "in an observer: panic: oops")
	s.at(0, "SUCCESS")
}

func TestATreeListsItsNodesWithTheirParents(t *testing.T) {
	var got []string
	for _, n := range bt.MustCompile(bt.Sequence(bt.Inverter(bt.AlwaysFailure()), bt.AlwaysSuccess())).Nodes() {
		got = append(got, fmt.Sprint(n.UID(), n.Type(), n.Parent().UID()))
	}
	wantItems(t, got, "1Sequence0", "2Inverter1", "3AlwaysFailure2", "4AlwaysSuccess1")
}

// excuses ticks all its children, and jots down their reasons.
type excuses struct{}

func (excuses) OnHalted(*bt.Context) {}

func (excuses) Tick(c *bt.Context, children []bt.Child) bt.Status {
	for _, child := range children {
		jot(c, child.Tick(), child.Reason())
	}
	return bt.Success
}

func TestAControlReadsItsChildsReason(t *testing.T) {
	stuck := bt.InstantFunc("Stuck", func(c *bt.Context) bt.Status { return c.Fail(errors.New("mud")) })
	newStory(t, bt.Control("Excuses", excuses{}).Children(
		bt.Sequence(stuck), bt.AlwaysFailure(), bt.ForceSuccess(stuck), bt.Fallback(stuck, choreNamed("a")),
	)).at(0, "FAILURE mud, FAILURE <nil>, SUCCESS <nil>, start a, RUNNING <nil>, halt a, SUCCESS")
}
