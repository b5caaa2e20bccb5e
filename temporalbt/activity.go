package temporalbt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/await"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/engine/steps"
)

// work is the activity. A node's failure or panic is its result, for the tree to deal with.
// It returns an error, which Temporal retries, only if the step was cut off or this worker cannot make it.
func (r *Runs) work(ctx context.Context, s step) (*report, error) {
	in, err := r.newInstance(activity.GetInfo(ctx).WorkflowExecution.ID)
	if err != nil {
		return nil, err
	}
	job, err := steps.NewJob(in, s.Data)
	if err != nil {
		return nil, fmt.Errorf("this worker cannot make the step %s: %w", s.Path, err)
	}

	// The node's context ends a little after the activity's, once its cause is known.
	nodes, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	untilReturn, returned := context.WithCancel(context.WithoutCancel(ctx))
	var attendants sync.WaitGroup
	attendants.Go(func() { r.beat(untilReturn) })
	attendants.Go(func() { r.passOutputsOn(untilReturn, s, job) })
	attendants.Go(func() {
		select {
		case <-ctx.Done():
			cancel(r.causeFor(untilReturn, s, context.Cause(ctx)))
		case <-untilReturn.Done():
		}
	})
	failure := job.Run(nodes)
	wasCutOff, at := nodes.Err() != nil, time.Now()
	_, wasHalted := errors.AsType[*bt.HaltCause](context.Cause(nodes))
	returned()
	attendants.Wait()
	if wasCutOff && (!wasHalted || !hasFaulted(job)) { // even nil may only mean that the node gave up
		return nil, ctx.Err()
	}

	result := &report{At: at}
	if result.Outcome, err = outcomeOf(job); err != nil { // another attempt would fare no better
		failure, result.Outcome = err, saved.Outcome{Result: saved.Result{Ending: saved.Faulted, Reason: err.Error()}}.Encode()
	}
	if failure != nil {
		result.Failure = fmt.Sprintf("%.500s", failure)
	}
	return result, nil
}

func hasFaulted(job hook.Job) bool {
	data, _ := job.Outcome()
	outcome, _ := saved.DecodeOutcome(data)
	return outcome.Ending == saved.Faulted
}

func outcomeOf(job hook.Job) ([]byte, error) {
	outcome, err := job.Outcome()
	if err != nil {
		return nil, err
	}
	return outcome, checkSize("the step's outcome", len(outcome), mostInValue)
}

// beat offers heartbeats often, and leaves it to the worker's throttle how many are sent.
func (r *Runs) beat(ctx context.Context) {
	for await.Pause(ctx, min(r.heartbeatTimeout/20, 200*time.Millisecond)) {
		activity.RecordHeartbeat(ctx)
	}
}

// passOutputsOn lets the tree see what a long step has set so far. A step that returns within a period costs no signal.
func (r *Runs) passOutputsOn(ctx context.Context, s step, job hook.Job) {
	run := activity.GetInfo(ctx).WorkflowExecution
	for isOwed := false; await.Pause(ctx, r.period); {
		select {
		case <-job.Wrote():
			isOwed = true
		default:
		}
		if !isOwed {
			continue
		}
		outcome, err := outcomeOf(job)
		if err == nil {
			err = activity.GetClient(ctx).SignalWorkflow(ctx, run.ID, run.RunID, inboxSignal, input{Step: s.ID, Outcome: outcome, At: time.Now()})
		}
		if isOwed = err != nil; isOwed && ctx.Err() == nil {
			activity.GetLogger(ctx).Warn("A step's outputs could not be passed on.", "Error", err)
		}
	}
}

// ErrPutAside is the [context.Cause] of a step that is cut off and will be run again, unlike one that is halted.
// It is the same value as in package durable.
var ErrPutAside = steps.ErrPutAside

// causeFor asks the workflow, since Temporal's cancellation gives no reason.
func (r *Runs) causeFor(ctx context.Context, s step, temporals error) error {
	select {
	case <-activity.GetWorkerStopChannel(ctx):
		return ErrPutAside
	default:
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	var h halt
	run := activity.GetInfo(ctx).WorkflowExecution
	answer, err := activity.GetClient(ctx).QueryWorkflow(ctx, run.ID, run.RunID, haltQuery, s.ID)
	if err == nil {
		err = answer.Get(&h)
	}
	switch {
	case err != nil && temporal.IsCanceledError(temporals):
		return &bt.HaltCause{}
	case h.Step == "":
		return ErrPutAside
	}
	cause, nodes := &bt.HaltCause{}, r.tree.Nodes()
	if at := slices.IndexFunc(nodes, func(n bt.NodeInfo) bool { return n.Path() == h.By }); at >= 0 {
		cause.By = nodes[at]
	}
	if h.Reason == ErrCancelled.Error() {
		cause.Err = ErrCancelled
	} else if h.Reason != "" {
		cause.Err = errors.New(h.Reason)
	}
	return cause
}
