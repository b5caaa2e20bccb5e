package bt

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	defaultCleanupLimit = 10 * time.Second
	stopPeriod          = 10 * time.Millisecond
)

// CleanupLimit says how long [Instance.Run] goes on ticking cleanups once the root has ended or been halted.
// Without it, that is 10 seconds.
func CleanupLimit(d time.Duration) RunOption { return RunOption{cleanupLimit: &d} }

// Stop halts the instance, and then ticks the cleanups of its [Finally] nodes, every 10 milliseconds, until they have ended.
// If ctx ends first, it halts them too. They get at least one tick.
//
// Its error has an [ErrCleanup] for each cleanup that failed or was halted so, and any [Fault].
// Halted Async nodes may still be returning; [Instance.Wait] waits for that.
func (in *Instance) Stop(ctx context.Context) error {
	if err := in.canTick(); err != nil {
		return err
	}
	err := in.Halt()
	if !in.CleansUp() {
		return err
	}
	r := in.newRunLoop(ctx, stopPeriod, nil)
	defer r.close()
	r.services.failedCleanups = nil
	return errors.Join(err, r.finishCleanups(ctx))
}

// finishWithinLimit ends a Run, whose own context may have ended.
func (r *runLoop) finishWithinLimit(ctx context.Context) error {
	if len(r.in.engine.program.finallies) == 0 {
		return nil
	}
	limit := defaultCleanupLimit
	for _, option := range r.options {
		if option.cleanupLimit != nil {
			limit = *option.cleanupLimit
		}
	}
	ctx, cancel := context.WithTimeoutCause(context.WithoutCancel(ctx), limit,
		fmt.Errorf("it outlasted the limit of %v: %w", limit, context.DeadlineExceeded))
	defer cancel()
	return r.finishCleanups(ctx)
}

func (r *runLoop) finishCleanups(ctx context.Context) error {
	var errs []error
	for inTime := true; inTime && r.in.CleansUp(); inTime = ctx.Err() == nil {
		r.services.pulse.runWakes(ctx)
		_, err := r.tick(cleanupsAlone)
		if errs = append(errs, err); r.in.CleansUp() {
			r.wait(ctx, cleanupsAlone)
		}
	}
	errs = append(errs, r.services.failedCleanups...)
	return errors.Join(append(errs, r.in.abandonCleanups(context.Cause(ctx)))...)
}
