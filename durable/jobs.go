package durable

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/await"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/engine/steps"
)

// grace is how long a driver waits for steps whose contexts it has ended.
const grace = time.Second

// jobs are the steps of one run that are under way.
type jobs struct {
	run        context.Context
	period     time.Duration // between a step's outputs and their being stored, unless its result comes first
	reported   await.Signal
	goroutines sync.WaitGroup

	// Only the driver uses these.
	cancels  map[string]context.CancelCauseFunc // of the steps whose last report has not been taken
	reasons  map[string]error                   // of the failures that were taken last
	isCutOff bool

	mu       sync.Mutex
	reports  []report
	underWay int
}

type report struct {
	saved.Input
	isLast      bool
	reason, err error
}

func newJobs(run context.Context, period time.Duration) *jobs {
	return &jobs{run: run, period: period, reported: await.NewSignal(), cancels: map[string]context.CancelCauseFunc{}, reasons: map[string]error{}}
}

func (all *jobs) areDone() bool { return len(all.cancels) == 0 }

func (all *jobs) launch(in *bt.Instance, due []hook.Step) error {
	for _, step := range due {
		job, err := steps.NewJob(in, step.Data)
		if err != nil {
			return err
		}
		// The engine ends the step's own context in the tick of a halt, which is before that has been stored.
		ctx, cancel := context.WithCancelCause(context.WithoutCancel(step.Context))
		if all.cancels[step.ID] = cancel; all.run.Err() != nil {
			continue
		}
		all.mu.Lock()
		all.underWay++
		all.mu.Unlock()
		all.goroutines.Go(func() { all.work(ctx, step.ID, job) })
	}
	return nil
}

func (all *jobs) work(ctx context.Context, id string, job hook.Job) {
	returned := make(chan error, 1)
	go func() { returned <- job.Run(ctx) }()
	var outputsAreDue <-chan time.Time
	for {
		select {
		case <-job.Wrote():
			if outputsAreDue == nil {
				outputsAreDue = time.After(all.period)
			}
		case <-outputsAreDue:
			outputsAreDue = nil
			all.report(ctx, id, job, report{})
		case reason := <-returned:
			all.report(ctx, id, job, report{isLast: true, reason: reason})
			return
		}
	}
}

// report leaves out what a step gives once it is cut off, since that may only be its way of giving up.
// A failure may also be that if the step has seen the run's context end by some way of its own.
func (all *jobs) report(ctx context.Context, id string, job hook.Job, r report) {
	r.Kind, r.Name = saved.StepOutcome, id
	r.Data, r.err = job.Outcome()
	counts := context.Cause(ctx) != ErrPutAside && (all.run.Err() == nil || r.isLast && r.reason == nil) //nolint:errorlint // not if it is wrapped
	all.mu.Lock()
	defer all.mu.Unlock()
	if r.At = time.Now().UnixNano(); counts {
		all.reports = append(all.reports, r)
	}
	if r.isLast {
		all.underWay--
	}
	all.reported.Send()
}

// take returns the outcomes that have come since it was last called, or why one cannot be stored.
func (all *jobs) take() (outcomes []saved.Input, err error) {
	all.mu.Lock()
	reports := all.reports
	all.reports = nil
	all.reported.Take()
	all.mu.Unlock()
	clear(all.reasons)
	for _, r := range reports {
		if outcomes, err = append(outcomes, r.Input), cmp.Or(err, r.err); r.isLast {
			all.cancels[r.Name](nil)
			delete(all.cancels, r.Name)
			all.reasons[r.Name] = r.reason
		}
	}
	return outcomes, err
}

// reasonOf returns the error of a step that failed in this process, of which only the text is stored.
func (all *jobs) reasonOf(id string) error { return all.reasons[id] }

func (all *jobs) halt(halted []hook.HaltedStep) {
	for _, step := range halted {
		if cancel := all.cancels[step.ID]; cancel != nil {
			cancel(step.Cause)
		}
	}
}

// cutOff ends the contexts of all steps, and reports whether they have returned. The first call waits for that a little.
func (all *jobs) cutOff() (allReturned bool) {
	for _, cancel := range all.cancels {
		cancel(ErrPutAside)
	}
	waits := !all.isCutOff && !all.haveReturned()
	if all.isCutOff = true; !waits {
		return all.haveReturned()
	}
	for limit := time.After(grace); !all.haveReturned(); {
		select {
		case <-all.reported:
		case <-limit:
			return false
		}
	}
	return true
}

func (all *jobs) haveReturned() bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.underWay == 0
}
