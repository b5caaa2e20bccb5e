package temporalbt_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"go.temporal.io/sdk/worker"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/steps"
	"github.com/ticktree/ticktree/temporalbt"
)

func TestAStepLearnsWhetherItWasHaltedAndByWhom(t *testing.T) {
	b := open(t)
	started, causes := make(chan bool, 9), make(chan error, 9)
	work := step("Work", func(ctx context.Context, _ *bt.Context, _ bt.Out[string]) error {
		started <- true
		<-ctx.Done()
		causes <- context.Cause(ctx)
		return nil // which must not pass for success
	})
	b.begin(bt.ReactiveSequence(bt.ScriptCondition("safe"), work).Named("Guard"), map[string]any{"safe": true})
	receive(b, started)
	b.Down()
	if cause := receive(b, causes); !errors.Is(cause, temporalbt.ErrPutAside) {
		t.Errorf("at a worker's stop the cause is %v", cause)
	}
	b.Up(b.tree)
	receive(b, started)
	b.Set(run, "safe", false)
	if cause, isHalt := errors.AsType[*bt.HaltCause](receive(b, causes)); !isHalt || cause.By.Path() != "Guard" {
		t.Errorf("the cause is %v", cause)
	}
	b.ends(bt.Failure)
}

func TestAPanicInAHaltedStepIsAFault(t *testing.T) {
	b := open(t)
	started := make(chan bool, 9)
	work := step("Work", func(ctx context.Context, _ *bt.Context, _ bt.Out[string]) error {
		started <- true
		<-ctx.Done()
		panic("in the way out")
	})
	b.begin(bt.Sequence(bt.ReactiveFallback(bt.TakeEvent("stop"), work), event("never")), nil)
	receive(b, started)
	b.Send(run, "stop", nil)
	fault, isFault := errors.AsType[*bt.Fault](b.Result(run).Err)
	if !isFault {
		t.Fatal("there was no fault")
	}
	b.says(fault, "Work::4: panic: in the way out")
}

func TestACleanupWaitsForAHaltedStepOnAnotherWorker(t *testing.T) {
	b := open(t)
	news, mayReturn := make(chan string, 9), make(chan bool)
	work := step("Work", func(ctx context.Context, _ *bt.Context, _ bt.Out[string]) error {
		news <- "started"
		<-ctx.Done()
		news <- context.Cause(ctx).Error()
		<-mayReturn
		return nil
	})
	b.working.LocalActivityWorkerOnly = true
	b.begin(bt.Finally(work, noting("Undo", news)), nil)
	forSteps := b.runs.NewWorker(worker.Options{DisableWorkflowWorker: true, MaxHeartbeatThrottleInterval: 100 * time.Millisecond})
	b.must(forSteps.Start())
	defer forSteps.Stop()
	receive(b, news)
	b.Cancel(run)
	if cause := receive(b, news); cause != "halted: it was cancelled" {
		t.Errorf("the cause is %q", cause)
	}
	b.Down()
	b.Up(b.tree)
	b.Set(run, "seen", true)
	b.until("the new worker ticked", func() bool { return b.state(run).Entries["seen"] != nil })
	described, err := b.client.DescribeWorkflow(b.ctx, b.id(), "")
	if b.must(err); len(described.RawResponse.PendingActivities) != 1 || len(news) > 0 {
		t.Error("the cleanup was launched while the work went on")
	}
	close(mayReturn)
	receive(b, news)
	b.says(b.Result(run).Err, "cancelled")
}

func TestTheTreeSeesOutputsBeforeAStepReturns(t *testing.T) {
	b := open(t)
	search := step("Search", func(ctx context.Context, c *bt.Context, out bt.Out[string]) error {
		out.Set(c, "found")
		<-ctx.Done()
		return nil
	})
	b.begin(bt.ReactiveFallback(bt.ScriptCondition("out == 'found'"), search), map[string]any{"out": ""})
	b.ends(bt.Success)
}

// Package durable's are these too. Importing it would bring SQLite into this module.
func TestANodeCanTellItsCauseAsOnAnyBackEnd(t *testing.T) {
	if !errors.Is(temporalbt.ErrPutAside, steps.ErrPutAside) || !errors.Is(temporalbt.ErrCancelled, steps.ErrCancelled) {
		t.Error("the errors are this package's own")
	}
}
