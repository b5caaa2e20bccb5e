package durable

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/ticktree/ticktree/internal/engine/saved"
)

// Set writes a root entry of a run, as [bt.Instance.Set] does. It returns once that is committed, and needs no driver:
// whichever process has the run, or next takes it up, applies requests in their order and ticks after each.
// The value must be one that [bt.Instance.Save] could store. The error may be [ErrNoRun] or [ErrEnded].
func (db *DB) Set(ctx context.Context, id, key string, v any) error {
	return db.request(ctx, id, saved.Input{Kind: saved.SetEntry, Name: key}, v)
}

// Send queues an event for a run, as [bt.Instance.Send] does but with no limit on their number. It is a request, as [DB.Set] is.
func (db *DB) Send(ctx context.Context, id, event string, payload any) error {
	return db.request(ctx, id, saved.Input{Kind: saved.SendEvent, Name: event}, payload)
}

// Cancel halts a run for good. The cleanups of its [bt.Finally] nodes go on to their ends, however long they take,
// and its result is then [ErrCancelled]. It is a request, as [DB.Set] is, so a run that ends first keeps its own result.
func (db *DB) Cancel(ctx context.Context, id string) error {
	return db.request(ctx, id, saved.Input{Kind: saved.CancelRun}, nil)
}

func (db *DB) request(ctx context.Context, id string, input saved.Input, v any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	unfit := func(err error) error { return fmt.Errorf("cannot store the value for %q: %w", input.Name, err) }
	data, needs, err := saved.EncodeValue(v)
	if err != nil {
		return db.about(id, unfit(err))
	}
	return db.about(id, db.store.Request(id, func(at int64, types string) ([]byte, error) {
		var known []string
		if needs != "" && json.Unmarshal([]byte(types), &known) != nil {
			return nil, saved.ErrDamaged
		}
		if err := saved.CheckType(needs, known); err != nil {
			return nil, unfit(err)
		}
		input.At, input.Data = at, data
		return saved.EncodeInputs(input), nil
	}))
}

// Delete removes a run that has ended, with its history. Its ID is then free for a new run, with new StepIDs.
func (db *DB) Delete(ctx context.Context, id string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return db.about(id, db.store.Delete(id))
}
