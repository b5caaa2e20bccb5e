package temporalbt

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/saved"
)

// The workflow goes round in turns: it gathers what has happened, ticks the tree, and starts and cancels what that asks for.
//
// The ticks of a turn are a side effect, whose marker holds the whole state. Temporal commits the marker with the turn's
// activities or not at all, which is the law of steps. Replay reads markers and ticks nothing, so neither an edit of
// the tree nor a node that reads the clock can make it go another way. All that decides a command must thus come from
// the history: never from the tree, and not from an option either.

// An execution is a run, until it ends or continues as new.
type execution struct {
	*Runs
	ctx   workflow.Context // which the workflow's cancellation does not reach
	inbox workflow.ReceiveChannel

	began  time.Time
	last   turn
	inputs []input
	out    []*launch // the oldest first
	halts  map[string]halt
	player *player // nil if the last turn was not played here

	alarm     workflow.Future // nil if there is none
	alarmAt   time.Duration
	stopAlarm func()
}

// A launch is a step that the tree has let go, and whose end it has not been told of.
type launch struct {
	step
	activity         workflow.Future // nil while it is held back
	cancel           func()
	halted, recalled bool // the latter so that the run can continue as new
	returned         bool
}

func (r *Runs) execute(ctx workflow.Context, from beginning) (*ending, error) {
	e := &execution{
		Runs: r, inbox: workflow.GetSignalChannel(ctx, inboxSignal), halts: map[string]halt{},
		began: from.Began, last: turn{Point: from.Point},
	}
	e.ctx, _ = workflow.NewDisconnectedContext(ctx)
	if e.began.IsZero() {
		e.began, e.last.Point.Wake = workflow.Now(ctx).Add(-from.Point.Now), bt.Forever
	}
	if err := errors.Join(
		workflow.SetQueryHandler(ctx, stateQuery, e.state),
		workflow.SetQueryHandler(ctx, haltQuery, func(id string) (halt, error) { return e.halts[id], nil }),
	); err != nil {
		return nil, err
	}

	cancelled := false
	for entries := from.Entries; ; entries = nil {
		if e.gather(); ctx.Err() != nil && !cancelled {
			cancelled, e.inputs = true, append(e.inputs, input{isCancel: true})
		}
		e.takeTurn(entries)
		switch {
		case e.last.Ended:
			return e.end()
		case slices.ContainsFunc(e.out, (*launch).hasEnded):
			continue
		case e.mayContinueAsNew():
			return nil, workflow.NewContinueAsNewError(e.ctx, r.name, beginning{Began: e.began, Point: e.last.Point})
		}
		e.startActivities()
		e.setAlarm()
		if err := workflow.Await(e.ctx, func() bool {
			return e.inbox.Len() > 0 || ctx.Err() != nil && !cancelled || e.alarm != nil && e.alarm.IsReady() ||
				slices.ContainsFunc(e.out, (*launch).hasEnded)
		}); err != nil {
			return nil, err
		}
	}
}

func (l *launch) hasEnded() bool {
	if l.activity == nil {
		return l.halted
	}
	return l.activity.IsReady()
}

// gather keeps the signals in their order, and puts each step's end among them by its time.
func (e *execution) gather() {
	for signal := (input{}); e.inbox.ReceiveAsync(&signal); signal = (input{}) {
		e.inputs = append(e.inputs, signal)
	}
	for _, l := range e.out {
		if !l.hasEnded() {
			continue
		}
		var result report
		err := temporal.NewCanceledError()
		if l.activity != nil {
			err = l.activity.Get(e.ctx, &result)
		}
		if err != nil && l.recalled && !l.halted {
			l.activity = nil
			continue
		}
		if err != nil { // it was halted, or somebody has failed the activity by hand
			result.Outcome = saved.Outcome{Result: saved.Result{Ending: saved.Failed, Reason: err.Error()}}.Encode()
		}
		at := slices.IndexFunc(e.inputs, func(other input) bool { return !result.At.IsZero() && other.At.After(result.At) })
		if at < 0 {
			at = len(e.inputs)
		}
		l.returned, e.inputs = true, slices.Insert(e.inputs, at, input{Step: l.ID, Outcome: result.Outcome, At: result.At, isReturn: true})
	}
}

func (e *execution) now() time.Duration {
	now := max(workflow.Now(e.ctx).Sub(e.began), e.last.Point.Now)
	if e.alarm != nil && e.alarm.IsReady() {
		return max(now, e.alarmAt)
	}
	return now
}

func (e *execution) takeTurn(entries jsonEntries) {
	var playedBy *player
	var next turn
	err := workflow.SideEffect(e.ctx, func(workflow.Context) any {
		played, err := e.play(entries)
		if err != nil {
			panic(cannotGoOn + err.Error())
		}
		playedBy = e.player
		return played
	}).Get(&next)
	if err != nil {
		panic(cannotGoOn + err.Error())
	}
	if next.Point.Edition == nil {
		next.Point.Edition = e.last.Point.Edition
	}
	e.last, e.player, e.inputs = next, playedBy, nil
	e.out = slices.DeleteFunc(e.out, func(l *launch) bool { return l.returned })
	for _, s := range next.Launch {
		e.out = append(e.out, &launch{step: s})
	}
	for _, h := range next.Halt {
		if at := slices.IndexFunc(e.out, func(l *launch) bool { return l.ID == h.Step }); at >= 0 {
			l := e.out[at]
			if e.halts[l.ID], l.halted = h, true; l.activity != nil {
				l.cancel()
			}
		}
	}
}

// cannotGoOn begins a panic. That fails only the workflow's task, which Temporal gives out again until some worker can do it.
const cannotGoOn = "the run waits for a worker that can go on with it: "

// mostActivities is half of what Temporal lets a workflow have at once.
const mostActivities = 1000

func (e *execution) startActivities() {
	for _, l := range e.out[:min(len(e.out), mostActivities)] {
		if l.activity != nil || e.isLongerThan(recallAt) {
			continue
		}
		var ctx workflow.Context
		ctx, l.cancel = workflow.WithCancel(workflow.WithActivityOptions(e.ctx, workflow.ActivityOptions{
			ActivityID: l.ID, Summary: shortened(l.Path), WaitForCancellation: true,
			HeartbeatTimeout: e.heartbeatTimeout, StartToCloseTimeout: 20 * 365 * 24 * time.Hour, // a limit is the tree's to set
			RetryPolicy: &temporal.RetryPolicy{InitialInterval: 100 * time.Millisecond, MaximumInterval: time.Minute},
		}))
		l.activity = workflow.ExecuteActivity(ctx, e.activityType(l.Type), l.step)
	}
}

// shortened keeps the end of a path, within the 400 bytes that a summary may have as JSON.
func shortened(path string) string {
	if runes := []rune(path); len(runes) > 60 {
		return "…" + string(runes[len(runes)-60:])
	}
	return path
}

func (e *execution) setAlarm() {
	wake, now := e.last.Point.Wake, e.now()
	if e.alarm != nil {
		if !e.alarm.IsReady() && e.alarmAt == wake {
			return
		}
		e.stopAlarm()
	}
	if e.alarm = nil; wake != bt.Forever {
		var ctx workflow.Context
		ctx, e.stopAlarm = workflow.WithCancel(e.ctx)
		e.alarm, e.alarmAt = workflow.NewTimer(ctx, max(wake-now, time.Millisecond)), wake
	}
}

// An activity cannot be carried over when a run continues as new. These multiples of the usual length of a history say
// when the run no longer waits for a moment with none, but cancels them, and when it no longer waits for that either.
// The first is below Temporal's 10,000 signals, and the second below its 51,200 events and 50 MB.
// They and the usual lengths decide commands, so a change to any of them needs workflow.GetVersion.
const recallAt, abandonAt = 4, 8

func (e *execution) isLongerThan(multiple int) bool {
	const usualBytes = 4 << 20
	info := workflow.GetInfo(e.ctx)
	return info.GetCurrentHistoryLength() >= multiple*e.historyEvents || info.GetCurrentHistorySize() >= multiple*usualBytes
}

func (e *execution) mayContinueAsNew() bool {
	isBusy := false
	for _, l := range e.out {
		if l.activity == nil {
			continue
		}
		if isBusy = true; e.isLongerThan(recallAt) && !l.recalled {
			l.recalled = true
			l.cancel()
		}
	}
	if isBusy {
		return e.isLongerThan(abandonAt)
	}
	return e.isLongerThan(1) || workflow.GetInfo(e.ctx).GetContinueAsNewSuggested()
}

func (e *execution) end() (*ending, error) {
	state, err := e.state()
	if err != nil {
		panic(cannotGoOn + err.Error())
	}
	result := &ending{State: state, Point: e.last.Point}
	switch state.Status {
	case statusNames[saved.Cancelled]:
		return nil, temporal.NewCanceledError(result)
	case statusNames[saved.Faulted]:
		return nil, temporal.NewNonRetryableApplicationError(state.Reason, faultType, nil, result)
	case statusNames[saved.Failed]:
		return nil, temporal.NewNonRetryableApplicationError(cmp.Or(state.Reason, "the tree returned FAILURE"), failureType, nil, result)
	}
	return result, nil
}
