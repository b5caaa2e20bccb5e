package durable

import (
	"context"
	"errors"
	"fmt"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/await"
	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/engine/steps"
	"github.com/ticktree/ticktree/internal/record/runstore"
)

// Run starts the run that has an ID, or resumes it, and returns its result once the root and all cleanups have ended.
// A run that has ended gives its result again. While another process or goroutine drives the run, Run waits for its turn.
//
// A new run begins with what the instance holds, such as its entries. Otherwise the stored state replaces that, through
// [bt.Instance.Migrate] if the tree has been edited. An edit by which a step could be lost or made twice is refused.
// The instance keeps its agent and its observers, and holds the run's entries when Run has returned.
// Its inbox works meanwhile, but a message is stored only with the tick that it causes; [DB.Send] stores it at once.
//
// The error of a run that has ended is a [bt.Fault], with [bt.Failure], or [ErrCancelled], with [bt.Idle]. It also wraps
// [bt.ErrCleanup] if a cleanup failed. A later call gets only the text of a fault, and of [bt.Instance.Reason].
//
// If ctx ends first, the run is put aside: no node is halted, the contexts of its steps end with [ErrPutAside], and Run
// returns [bt.Running] and ctx's error. Any other error, as of a full disk, comes with [bt.Idle], and leaves the run as it
// was last stored. Run gives steps a second to return, and [bt.Instance.Wait] waits for any that take longer.
// Steps see the values of ctx. If ctx has ended before the call, Run does nothing, and gives its error with [bt.Idle].
func (db *DB) Run(ctx context.Context, id string, in *bt.Instance) (bt.Status, error) {
	if err := checkRun(id, in); err != nil {
		return bt.Idle, err
	}
	ctx, leave, err := db.enter(ctx)
	if err != nil {
		return bt.Idle, err
	}
	defer leave()
	d := db.newDriver(id, in)
	first, unfit := d.firstState()
	switch err = d.claimInTurn(ctx, first); {
	case errors.Is(err, ErrNoRun):
		return bt.Idle, db.about(id, unfit)
	case errors.Is(err, runstore.ErrDriven):
		return bt.Running, fmt.Errorf("%w: %w", db.about(id, err), whyEnded(ctx))
	case err != nil:
		return bt.Idle, db.about(id, err)
	}
	defer db.stirServers()
	if err := d.drive(ctx); err != nil {
		return bt.Idle, db.about(id, err)
	}
	if !d.machine.HasEnded() {
		return bt.Running, whyEnded(ctx)
	}
	status, err := statusOf(d.machine.Result())
	return status, db.about(id, err)
}

// Start stores a new run that begins with what the instance holds, and returns. [DB.Serve] or [DB.Run] drives it,
// in this process or another. If a run has the ID already, Start leaves it as it is.
func (db *DB) Start(ctx context.Context, id string, in *bt.Instance) error {
	if err := errors.Join(checkRun(id, in), ctx.Err()); err != nil {
		return err
	}
	d := db.newDriver(id, in)
	first, err := d.firstState()
	if err == nil {
		err = db.store.Add(id, d.tree.Tree, first)
	}
	db.stirServers()
	return db.about(id, err)
}

// firstState returns what a new run would begin with, or else nil and why it could not.
func (d *driver) firstState() ([]byte, error) {
	m := steps.New(d.in, steps.Options{})
	defer func() { m.Host().Close()() }()
	if len(m.Host().Waiting()) > 0 {
		return nil, errors.New("a new run needs an instance in which nothing is RUNNING")
	}
	return m.SaveBare()
}

// claimInTurn returns [runstore.ErrDriven] only if ctx has ended.
func (d *driver) claimInTurn(ctx context.Context, first []byte) error {
	for ctx.Err() == nil || d.seat == nil {
		var isOurs bool
		if d.seat, isOurs = d.db.sit(d.id); !isOurs {
			select {
			case <-d.seat.left:
			case <-ctx.Done():
			}
			continue
		}
		if err := d.claim(first); !errors.Is(err, runstore.ErrDriven) {
			return err
		}
		for isDriven := true; isDriven && await.Pause(ctx, d.db.store.Pause()); {
			isDriven, _ = d.db.store.IsDrivenElsewhere(d.id) // the next claim meets an error too
		}
	}
	return runstore.ErrDriven
}

// claim leaves the seat if it fails.
func (d *driver) claim(first []byte) (err error) {
	if d.run, err = d.db.store.Claim(d.id, d.tree.Tree, first); err != nil {
		d.db.leave(d.seat)
	}
	return err
}

func statusOf(r steps.Result) (bt.Status, error) {
	var err error
	switch r.Ending {
	case saved.Cancelled:
		err = ErrCancelled
	case saved.Faulted:
		if err = r.Reason; !errors.As(err, new(*bt.Fault)) { // it was stored, as a text
			err = &bt.Fault{Err: err}
		}
	}
	return steps.StatusOf(r.Ending), errors.Join(err, r.Cleanups)
}

// describe gives a result the words in which it is stored.
func describe(r steps.Result) (result, reason string) {
	switch result = steps.StatusOf(r.Ending).String(); r.Ending {
	case saved.Cancelled:
		result, r.Reason = runstore.Cancelled, nil
	case saved.Faulted:
		result = runstore.Faulted
	}
	if err := errors.Join(r.Reason, r.Cleanups); err != nil {
		reason = err.Error()
	}
	return result, reason
}
