package temporalbt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/engine/steps"
)

var (
	// ErrCancelled is wrapped by the error of a run that was cancelled. It is the same value as in package durable.
	ErrCancelled = steps.ErrCancelled
	// ErrNoRun is wrapped by the error for a run that has not been started, or that Temporal no longer keeps.
	ErrNoRun = errors.New("there is no such run")
	// ErrEnded is wrapped by the error for a value, an event or a cancellation that was sent to a run that has ended.
	ErrEnded = errors.New("the run has ended")
)

// Run is [Runs.Start] and then [Runs.Wait].
func (r *Runs) Run(ctx context.Context, run string, in *bt.Instance) (bt.Status, error) {
	if err := r.Start(ctx, run, in); err != nil {
		return bt.Idle, err
	}
	return r.Wait(ctx, run, in)
}

// Start begins a run with the entries, the events and the seed of an instance, which must not be RUNNING and may be nil.
// It needs no worker to be up. If Temporal has a run of that name, even one that has ended, it does nothing.
func (r *Runs) Start(ctx context.Context, run string, in *bt.Instance) error {
	first, err := r.firstPoint(in)
	if err == nil {
		options := r.start
		options.ID, options.WorkflowExecutionErrorWhenAlreadyStarted = r.workflowID(run), false
		options.WorkflowIDReusePolicy = enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE
		options.WorkflowIDConflictPolicy = enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING
		_, err = r.client.ExecuteWorkflow(ctx, options, r.name, beginning{Point: first})
	}
	return about(run, err)
}

func (r *Runs) firstPoint(in *bt.Instance) (point, error) {
	if in == nil {
		return point{}, nil
	}
	if in.Tree() != r.tree {
		return point{}, errors.New("the instance is of another tree")
	}
	data, err := in.Save()
	if err != nil {
		return point{}, err
	}
	state, err := saved.Decode(data)
	if err != nil {
		return point{}, err
	}
	if slices.ContainsFunc(state.Nodes, func(n saved.Node) bool { return bt.Status(n.Status) == bt.Running }) {
		return point{}, errors.New("the instance is already RUNNING")
	}
	first := point{Saved: (&saved.Run{Instance: data}).Encode(), Now: time.Duration(state.Now)}
	return first, checkSize("the instance", len(first.Saved), mostInState)
}

// Wait returns a run's result, once its cleanups have ended too. It gives the last state to an instance, which may be nil,
// so that you can read its entries and its Reason. If ctx ends first, it returns [bt.Running] and ctx's error, and the run goes on.
//
// As with [bt.Instance.Run], a FAILURE is no error, a [bt.Fault] is one, and so is a cleanup that failed after a halt.
// A run that was cancelled gives [bt.Idle] and [ErrCancelled]. Of the errors in a run only the texts are kept.
func (r *Runs) Wait(ctx context.Context, run string, in *bt.Instance) (bt.Status, error) {
	end, err := r.endingOf(ctx, run)
	if deadline, has := ctx.Deadline(); err != nil && has && time.Until(deadline) < 100*time.Millisecond {
		<-ctx.Done() // the server can notice it first
	}
	if err != nil && ctx.Err() != nil {
		return bt.Running, ctx.Err()
	}
	if err != nil {
		return bt.Idle, about(run, err)
	}
	last, err := saved.DecodeRun(end.Point.Saved)
	if err == nil {
		last.Instance, err = saved.WithEdition(last.Instance, string(end.Point.Edition))
	}
	if err != nil {
		return bt.Idle, about(run, err)
	}
	if in != nil {
		_, err = in.Migrate(last.Instance)
	}
	if last.Cleanups != "" {
		err = errors.Join(steps.StoredCleanups(last.Cleanups), err)
	}
	switch last.Ending {
	case saved.Faulted:
		err = errors.Join(&bt.Fault{Err: last.Err()}, err)
	case saved.Cancelled:
		err = errors.Join(ErrCancelled, err)
	}
	return steps.StatusOf(last.Ending), about(run, err)
}

func (r *Runs) endingOf(ctx context.Context, run string) (end ending, err error) {
	err = r.client.GetWorkflow(ctx, r.workflowID(run), "").Get(ctx, &end)
	if cancelled, ok := errors.AsType[*temporal.CanceledError](err); ok && cancelled.HasDetails() {
		err = cancelled.Details(&end)
	} else if failed, ok := errors.AsType[*temporal.ApplicationError](err); ok && (failed.Type() == failureType || failed.Type() == faultType) {
		err = failed.Details(&end)
	}
	return end, err
}

// Set writes a root entry of a run, as [bt.Instance.Set] does. It returns once Temporal has stored the value.
func (r *Runs) Set(ctx context.Context, run, key string, v any) error {
	return about(run, r.signal(ctx, run, input{Set: key}, v))
}

// Send queues an event for a run, as [bt.Instance.Send] does. It returns once Temporal has stored the event.
func (r *Runs) Send(ctx context.Context, run, event string, payload any) error {
	return about(run, r.signal(ctx, run, input{Send: event}, payload))
}

func (r *Runs) signal(ctx context.Context, run string, message input, v any) (err error) {
	if message.Set+message.Send == "" {
		return errors.New("an entry or an event needs a name")
	}
	if message.Stored, _, err = saved.EncodeValue(v); err == nil {
		_, err = message.value(r.portTypes) // the worker could only refuse it
	}
	if err != nil {
		return fmt.Errorf("cannot store the value for %q: %w", message.Set+message.Send, err)
	}
	message.At = time.Now()
	err = r.client.SignalWorkflow(ctx, r.workflowID(run), "", inboxSignal, message)
	if isNotFound(err) {
		if _, err = r.client.DescribeWorkflow(ctx, r.workflowID(run), ""); err == nil {
			return ErrEnded
		}
	}
	return err
}

// Cancel halts a run, which ends once its cleanups have. It returns once Temporal has stored the request.
// A run whose root ends first keeps its own result. The error may be [ErrNoRun] or [ErrEnded].
func (r *Runs) Cancel(ctx context.Context, run string) error {
	described, err := r.client.DescribeWorkflow(ctx, r.workflowID(run), "") // Temporal accepts the request even after the end
	if err != nil {
		return about(run, err)
	}
	switch described.RawResponse.GetWorkflowExecutionInfo().GetStatus() {
	case enums.WORKFLOW_EXECUTION_STATUS_COMPLETED, enums.WORKFLOW_EXECUTION_STATUS_FAILED, enums.WORKFLOW_EXECUTION_STATUS_CANCELED,
		enums.WORKFLOW_EXECUTION_STATUS_TERMINATED, enums.WORKFLOW_EXECUTION_STATUS_TIMED_OUT:
		return about(run, ErrEnded)
	}
	return about(run, r.client.CancelWorkflow(ctx, r.workflowID(run), ""))
}

func isNotFound(err error) bool {
	_, is := errors.AsType[*serviceerror.NotFound](err)
	return is
}

func about(run string, err error) error {
	if err == nil {
		return nil
	}
	if isNotFound(err) {
		err = ErrNoRun
	}
	return fmt.Errorf("temporalbt: run %q: %w", run, err)
}
