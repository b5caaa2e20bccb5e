package temporalbt_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/temporalbt"
)

func TestAWaitingRunIsNotTicked(t *testing.T) {
	b := open(t)
	var ticks atomic.Int32
	isOpen := bt.ConditionFunc("IsOpen", func(*bt.Context) bool { return ticks.Add(1) > 0 })
	b.begin(bt.ReactiveSequence(isOpen, bt.Timeout(72*time.Hour, event("approval"))), nil)
	b.until("it slept", func() bool { return time.Until(b.state(run).WakesAt) > 71*time.Hour })
	ctx, cancel := context.WithCancel(b.ctx)
	cancel()
	if status, err := b.runs.Wait(ctx, run, nil); status != bt.Running || !errors.Is(err, context.Canceled) {
		t.Errorf("Wait gave %v and %v", status, err)
	}
	before, events := ticks.Load(), len(b.histories()[0].Events)
	time.Sleep(time.Second) // ten periods
	if ticks.Load() != before || len(b.histories()[0].Events) != events {
		t.Errorf("it made %d more ticks, or its history grew", ticks.Load()-before)
	}
}

func TestTemporalIsToldHowARunEnded(t *testing.T) {
	for want, root := range map[enums.WorkflowExecutionStatus]bt.Node{
		enums.WORKFLOW_EXECUTION_STATUS_COMPLETED: bt.AlwaysSuccess(),
		enums.WORKFLOW_EXECUTION_STATUS_FAILED:    bt.AlwaysFailure(),
		enums.WORKFLOW_EXECUTION_STATUS_CANCELED:  event("never"),
	} {
		t.Run(want.String(), func(t *testing.T) {
			b := open(t)
			if b.begin(root, nil); want == enums.WORKFLOW_EXECUTION_STATUS_CANCELED {
				b.Cancel(run)
			}
			b.Result(run)
			described, err := b.client.DescribeWorkflow(b.ctx, b.id(), "")
			if b.must(err); described.RawResponse.WorkflowExecutionInfo.Status != want || !b.state(run).Ended {
				t.Errorf("it is %v, and %+v", described.RawResponse.WorkflowExecutionInfo.Status, b.state(run))
			}
			if err := b.runs.Send(b.ctx, run, "late", nil); !errors.Is(err, temporalbt.ErrEnded) {
				t.Errorf("Send gave %v", err)
			}
			if err := b.runs.Cancel(b.ctx, run); !errors.Is(err, temporalbt.ErrEnded) {
				t.Errorf("Cancel gave %v", err)
			}
		})
	}
}

func TestARunThatWasNeverStarted(t *testing.T) {
	b := open(t)
	b.Up(bt.MustCompile(event("never")))
	_, waiting := b.runs.Wait(b.ctx, run, nil)
	_, asking := b.runs.Info(b.ctx, run)
	for i, err := range []error{waiting, asking, b.runs.Set(b.ctx, run, "n", 1), b.runs.Cancel(b.ctx, run)} {
		if !errors.Is(err, temporalbt.ErrNoRun) {
			t.Errorf("call %d gave %v", i, err)
		}
	}
}

func TestNoStepIsLaunchedFromAStateThatCannotBeStored(t *testing.T) {
	b := open(t)
	ids := make(chan string, 9)
	b.begin(bt.Sequence(bt.Repeat(20, bt.Script("text := text .. text")), noting("A", ids)), map[string]any{"text": "x"})
	if b.isStuck("its state takes"); len(ids) > 0 {
		t.Error("a step was launched")
	}
}

func TestAnEditThatIsRefusedLeavesTheRunWhole(t *testing.T) {
	b := open(t)
	ids := make(chan string, 9)
	charge := noting("Charge", ids)
	b.begin(bt.Sequence(charge, event("go")), nil)
	b.waitsAt("go")
	original := b.tree
	b.Down()
	b.Up(bt.MustCompile(bt.Sequence(event("go"), charge)))
	b.Send(run, "go", nil)
	b.isStuck("bt: cannot migrate: the edit moves the step Charge")
	b.Down()
	b.Up(original)
	if b.ends(bt.Success); len(ids) != 1 {
		t.Errorf("it charged %d times", len(ids))
	}
}

func TestMistakesAreFoundWithoutAServer(t *testing.T) {
	b, tree := &backend{T: t}, bt.MustCompile(event("go"))
	mistake := func(_ *temporalbt.Runs, err error) error { return err }
	b.says(mistake(temporalbt.New(nil, "a/b", tree)), "slash")
	b.says(mistake(temporalbt.New(nil, "a", nil)), "needs a compiled Tree")
	b.says(mistake(temporalbt.New(nil, "a", tree, temporalbt.WithPeriod(0))), "period")
	b.says(mistake(temporalbt.New(nil, "a", tree, temporalbt.WithHeartbeatTimeout(0))), "heartbeat")
	runs, err := temporalbt.New(nil, "a", tree)
	b.must(err)
	b.says(runs.Start(t.Context(), run, bt.MustCompile(event("go")).New()), "another tree")
	in := tree.New()
	_, err = in.Tick()
	b.must(err)
	b.says(runs.Start(t.Context(), run, in), "already RUNNING")
	b.says(runs.Send(t.Context(), run, "", nil), "needs a name")
}
