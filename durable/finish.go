package durable

import (
	"errors"
	"time"

	"github.com/ticktree/ticktree/internal/data/await"
	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/record/runstore"
)

// This file is how a driver lets go of its run.

// putAside stores what has come since the last round, for the next driver to apply.
func (d *driver) putAside() error {
	if d.machine.Host().HasMessages() { // only a tick stores those
		if err := d.nextRound(); err != nil || d.released {
			return err
		}
	}
	if !d.jobs.areDone() {
		d.wake = min(d.wake, d.clock())
	}
	d.jobs.cutOff()
	outcomes, err := d.jobs.take()
	if err == nil && len(outcomes) > 0 {
		err = d.run.SaveOutcomes(saved.EncodeInputs(outcomes...))
	}
	return err
}

// finish keeps the run until its steps have returned, so that none is ever under way twice.
func (d *driver) finish(problem error) {
	d.noteLoaded()
	d.timer.Stop()
	d.history.stop()
	allReturned, giveBack := d.jobs.cutOff(), d.machine.Host().Close()
	switch {
	case allReturned:
		giveBack()
		d.release(problem)
	case d.released:
		d.release(problem)
		go func() {
			d.jobs.goroutines.Wait()
			giveBack()
		}()
	default:
		go func() {
			d.jobs.goroutines.Wait()
			giveBack()
			d.release(problem)
		}()
	}
}

// release leaves the seat. If the database fails, the run stays this process's until a later try succeeds.
func (d *driver) release(problem error) {
	defer d.db.leave(d.seat)
	due, text := d.instant(d.wake), ""
	if problem != nil {
		due, text = time.Now().UnixNano(), problem.Error()
	}
	if !d.released && (runstore.IsFailure(problem) || !d.tryRelease(due, text)) {
		go d.releaseLater(text)
	}
}

func (d *driver) tryRelease(due int64, problem string) (isDone bool) {
	err := d.run.Release(due, problem)
	return err == nil || errors.Is(err, runstore.ErrDriven) || errors.Is(err, ErrClosed)
}

// releaseLater has the seat only while it tries, so that this process can take the run up again meanwhile.
func (d *driver) releaseLater(problem string) {
	for isDone := false; !isDone && await.Pause(d.db.open, time.Second); {
		if seat, isOurs := d.db.sit(d.id); isOurs {
			isDone = d.tryRelease(time.Now().UnixNano(), problem)
			d.db.leave(seat)
		}
	}
}
