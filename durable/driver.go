package durable

import (
	"context"
	"fmt"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/engine/steps"
	"github.com/ticktree/ticktree/internal/record/runstore"
)

// A driver takes one run round and round: it waits, stores what steps have given, ticks, stores the state, and only
// then launches and halts steps. So a step costs two commits, which it shares with all other runs.
type driver struct {
	db   *DB
	id   string
	in   *bt.Instance
	tree *knownTree

	unloads bool   // the run once it has nothing to do for a while
	loaded  func() // is called after the first round, however that ends; may be nil

	seat     *seat
	run      *runstore.Run
	machine  *steps.Machine
	history  *history
	jobs     *jobs
	timer    *time.Timer
	stored   []byte        // the state
	now      time.Duration // of the last tick, since the run began
	wake     time.Duration
	released bool
}

// unloadAfter is the shortest wait for which it pays to leave a run and load it again.
const unloadAfter = time.Second

func (db *DB) newDriver(id string, in *bt.Instance) *driver {
	return &driver{db: db, id: id, in: in, tree: db.trees.get(in.Tree())}
}

// drive has a run that was claimed, and leaves its seat. It returns nil if that has ended or been put aside or unloaded.
func (d *driver) drive(ctx context.Context) (err error) {
	d.machine = steps.New(d.in, steps.Options{Key: d.run.Key, Period: d.db.period})
	d.jobs, d.timer, d.released = newJobs(ctx, d.db.period), time.NewTimer(bt.Forever), d.run.HasEnded
	defer func() { d.finish(err) }()
	d.machine.Host().Wakes(ctx)
	if !d.run.IsNew {
		if err := d.machine.LoadBare(d.run.State, d.run.Edition); err != nil {
			return fmt.Errorf("it cannot be taken up, and is left as it was: %w", err)
		}
	}
	if d.run.HasEnded {
		return nil
	}
	d.stored, d.now, d.wake = d.run.State, d.since(d.run.Changed), d.since(d.run.Wake)
	d.history = newHistory(d.in, d.tree, d.run)
	var outcomes []saved.Input
	if d.run.Outcomes != nil {
		outcomes, err = saved.DecodeInputs(d.run.Outcomes)
	}
	if err == nil {
		err = d.round(outcomes, d.run.Requests, d.since(d.run.Claimed))
	}
	for d.noteLoaded(); err == nil && !d.released; {
		if !d.wait(ctx) {
			return d.putAside()
		}
		err = d.nextRound()
	}
	return err
}

func (d *driver) noteLoaded() {
	if d.loaded != nil {
		d.loaded()
	}
	d.loaded = nil
}

// since turns a stored time into one of the run.
func (d *driver) since(t int64) time.Duration {
	if t == runstore.Never {
		return bt.Forever
	}
	return time.Duration(t - d.run.Began)
}

// instant is the opposite.
func (d *driver) instant(t time.Duration) int64 {
	if int64(t) >= runstore.Never-d.run.Began {
		return runstore.Never
	}
	return d.run.Began + int64(t)
}

// clock stands still while the wall clock is behind the last tick.
func (d *driver) clock() time.Duration { return max(d.since(time.Now().UnixNano()), d.now) }

// wait reports whether there is something to do before ctx ends.
func (d *driver) wait(ctx context.Context) bool {
	const longest = time.Minute // a timer does not count the time for which the machine sleeps
	defer d.machine.Host().Wakes(ctx)
	for ctx.Err() == nil {
		left := bt.Forever
		if d.wake == bt.Forever {
			d.timer.Stop()
		} else if left = d.wake - d.clock(); left > 0 {
			d.timer.Reset(min(left, longest))
		} else {
			return true
		}
		select {
		case <-d.timer.C:
			continue
		case <-d.seat.requested:
			d.seat.requested.Send() // for the round to find
		case <-d.machine.Host().Sleeps(left):
		case <-d.jobs.reported:
		case <-ctx.Done():
		}
		return ctx.Err() == nil
	}
	return false
}

func (d *driver) nextRound() error {
	seen := d.clock()
	outcomes, err := d.jobs.take()
	switch {
	case err != nil:
		return err
	case len(outcomes) > 0:
		err = d.run.SaveOutcomes(saved.EncodeInputs(outcomes...))
	default:
		err = d.db.store.Notice() // an event that came in time must be seen before the Timeout is
	}
	var requests []runstore.Request
	if err == nil && d.seat.requested.Take() {
		requests, err = d.run.NewRequests()
	}
	if err != nil {
		return err
	}
	return d.round(outcomes, requests, seen)
}

// round applies inputs that have been stored. They are all that had come by the time seen.
func (d *driver) round(outcomes []saved.Input, requests []runstore.Request, seen time.Duration) error {
	inputs, err := inOrder(outcomes, requests)
	if err != nil {
		return err
	}
	d.now = d.clock()
	if err := d.catchUp(inputs, min(seen, d.now)); err != nil {
		return err
	}
	effects, err := d.machine.Take()
	if err != nil {
		return err
	}
	p := runstore.Progress{Releases: effects.Ended}
	if len(requests) > 0 {
		p.LastRequest = requests[len(requests)-1].Number
	}
	if effects.Ended {
		p.Result, p.Reason = describe(d.machine.Result())
		d.history.end()
	} else if d.unloads {
		p.Releases = len(effects.Launch) == 0 && d.jobs.areDone() && d.wake-d.now > unloadAfter
	}
	if err := d.save(&p, len(inputs) > 0); err != nil {
		return err
	}
	d.jobs.halt(effects.Halt)
	return d.jobs.launch(d.in, effects.Launch)
}

func (d *driver) save(p *runstore.Progress, hadInputs bool) (err error) {
	if p.State, err = d.machine.SaveBare(); err != nil {
		return err
	}
	if !hadInputs && !d.history.isNew && saved.SameButForTime(p.State, d.stored) {
		if d.history.dropTicks(); !p.Releases {
			return nil
		}
	}
	p.Changed, p.Wake, p.Waiting = d.instant(d.now), d.instant(d.wake), d.machine.Host().Waiting()
	p.History, p.Ticks = d.history.take()
	if err = d.run.Save(p); err == nil {
		d.stored, d.released = p.State, p.Releases
	}
	return err
}
