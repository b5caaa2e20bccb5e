package bt_test

import (
	"context"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
)

func TestAPanicHaltsWhatRunsAndNamesItsNode(t *testing.T) {
	place := lineBelow(1)
	crash := bt.InstantFunc("Crash", func(*bt.Context) bt.Status { panic(io.EOF) }).With("_skipIf", "mended")
	s := newStory(t, bt.Parallel(choreNamed("a"), crash, choreNamed("b")))
	err := s.with("mended", false).at(0, "start a, halt a, fault").fault
	fault, ok := errors.AsType[*bt.Fault](err)
	if !ok || !errors.Is(err, io.EOF) || err.Error() != place+"Crash::3: panic: EOF" || len(fault.Stack) == 0 {
		t.Errorf("got %v", err)
	}
	s.with("mended", true).at(0, "start a, start b, RUNNING")
}

func TestAnActionThatFaultsAsItStartsIsHalted(t *testing.T) {
	wantMention(t, newStory(t, choreNamed("a")).with("a", "FINE").at(0, "start a, halt a, fault").fault, `"FINE" is not a bt.Status`)
	wantMention(t, newStory(t, choreNamed("a")).with("a", bt.Idle).at(0, "start a, halt a, fault").fault, "IDLE, which is not a result")
}

func TestAFaultWhileHaltingIsJoined(t *testing.T) {
	s := newStory(t, bt.Parallel(choreNamed("a").With("_onHalted", "second"), choreNamed("b"), bt.Script("first")))
	wantMention(t, s.at(0, "start a, start b, halt a, halt b, fault").fault, `"first" is not set`, `"second" is not set`)
}

type recoverer struct{ echo[int] }

func (r recoverer) Check(c *bt.Context) (ok bool) {
	defer func() { ok = recover() != nil }()
	return r.In.Get(c) > 0
}

func TestRecoverCannotHideAFault(t *testing.T) {
	s := newStory(t, bt.Sequence(bt.Condition("Recover", recoverer{}), choreNamed("drive")))
	wantMention(t, s.at(0, "fault").fault, `Recover::2: port "in" is not given`)
}

func TestAnInstantMustNotRun(t *testing.T) {
	s := newStory(t, bt.InstantFunc("Slow", func(*bt.Context) bt.Status { return bt.Running }))
	wantMention(t, s.at(0, "fault").fault, "make it an Action")
}

func TestReason(t *testing.T) {
	failWith := func(err error) bt.Node {
		return bt.InstantFunc("Fail", func(c *bt.Context) bt.Status { return c.Fail(err) })
	}
	errOld, errNew, no := errors.New("old"), errors.New("new"), bt.AlwaysFailure()
	for name, c := range map[string]struct {
		root bt.Node
		want error
	}{
		"from below":      {bt.Sequence(bt.Sequence(failWith(errOld))), errOld},
		"the newest":      {bt.Fallback(failWith(errOld), failWith(errNew), no), errNew},
		"an earlier tick": {bt.Fallback(failWith(errOld), bt.ForceFailure(bt.Sleep(time.Second))), errOld},
		"made good":       {bt.Sequence(bt.ForceSuccess(failWith(errOld)), no), nil},
		"success":         {bt.Inverter(failWith(errOld)), nil},
		"a condition's":   {bt.Sequence(bt.ConditionFunc("No", func(c *bt.Context) bool { c.Fail(errNew); return false })), errNew},
		"a timeout":       {bt.Timeout(time.Second, bt.Sleep(time.Hour)), context.DeadlineExceeded},
	} {
		in := newStory(t, c.root)
		if s, _ := in.TickAt(0); s == bt.Running {
			if in.Reason() != nil {
				t.Errorf("%s: a reason while RUNNING", name)
			}
			in.at(1000, "FAILURE")
		}
		if !errors.Is(in.Reason(), c.want) {
			t.Errorf("%s: got %v, want %v", name, in.Reason(), c.want)
		}
	}
	s := newStory(t, failWith(errOld).With("_failureIf", "plain"))
	s.with("plain", false).at(0, "FAILURE")
	s.with("plain", true).at(0, "FAILURE")
	if s.Reason() != nil {
		t.Errorf("the reason %v outlived its tick", s.Reason())
	}
}
