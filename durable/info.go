package durable

import (
	"context"
	"fmt"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record/runstore"
)

// An Info says where a run stands, as of its last commit.
type Info struct {
	_ struct{} // so that fields can be added

	ID             string
	Status         bt.Status // Running until the run has ended, and then as [DB.Run] returns it, so Idle if it was cancelled
	Reason         string    // of a failure or a fault, and of cleanups that failed
	Waiting        []string  // the paths of the RUNNING nodes that have no RUNNING child
	Began, Changed time.Time
	Problem        string // why the last process that took the run up could not go on
}

// Info describes one run. The error may be [ErrNoRun].
func (db *DB) Info(ctx context.Context, id string) (Info, error) {
	if id == "" {
		return Info{}, db.about(id, ErrNoRun)
	}
	all, err := db.infos(ctx, id)
	if err != nil {
		return Info{}, db.about(id, err)
	}
	return all[0], nil
}

// List describes all runs, the oldest first.
func (db *DB) List(ctx context.Context) ([]Info, error) {
	all, err := db.infos(ctx, "")
	if err != nil {
		return nil, fmt.Errorf("durable: %s: %w", db.path, err)
	}
	return all, nil
}

var statusesByName = map[string]bt.Status{
	"SUCCESS": bt.Success, "FAILURE": bt.Failure, "SKIPPED": bt.Skipped,
	runstore.Running: bt.Running, runstore.Faulted: bt.Failure, runstore.Cancelled: bt.Idle,
}

func (db *DB) infos(ctx context.Context, id string) (all []Info, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	summaries, err := db.store.Summaries(id)
	for _, s := range summaries {
		info := Info{ID: s.ID, Status: statusesByName[s.Status], Reason: s.Reason, Began: s.Began, Changed: s.Changed, Problem: s.Problem}
		for _, place := range s.Waiting {
			info.Waiting = append(info.Waiting, place.Path)
		}
		all = append(all, info)
	}
	return all, err
}
