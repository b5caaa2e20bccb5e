package durable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/await"
	"github.com/ticktree/ticktree/internal/engine/steps"
	"github.com/ticktree/ticktree/internal/record/runstore"
)

// The methods of a DB wrap these errors.
var (
	ErrCancelled = steps.ErrCancelled // the result of a run after [DB.Cancel]
	ErrNoRun     = runstore.ErrNoRun  // no run has the ID
	ErrEnded     = runstore.ErrEnded  // the run takes no more requests
	ErrClosed    = runstore.ErrClosed
)

// ErrPutAside is the [context.Cause] of a step that is cut off and will be run again, unlike one that is halted.
var ErrPutAside = steps.ErrPutAside

// A DB is an open database of runs. Any number of goroutines may use it, and those that write at one time share a commit.
type DB struct {
	path   string
	store  *runstore.Store
	period time.Duration
	log    *slog.Logger
	trees  treeCache

	open  context.Context // ends with Close
	close context.CancelCauseFunc
	calls sync.WaitGroup // that drive runs
	end   func() error

	mu      sync.Mutex
	seats   map[string]*seat
	servers map[await.Signal]bool
}

// An Option sets up a DB, in [Open].
type Option struct {
	_      [0]func() // so that a later one may hold a function
	period *time.Duration
	log    *slog.Logger
}

// WithPeriod says how often a tree is ticked while it is not quiet, as when it asks a condition that has not called
// [bt.Context.QuietUntil]. Without it, that is every 100 milliseconds. A tick that changes nothing is not stored.
func WithPeriod(d time.Duration) Option { return Option{period: &d} }

// WithLogger says where [DB.Serve] reports the runs that cannot go on. Without it, that is [slog.Default].
func WithLogger(log *slog.Logger) Option { return Option{log: log} }

// Open opens a database, and creates it if there is none. The file must be on a local disk.
func Open(path string, opts ...Option) (_ *DB, err error) {
	db := &DB{path: path, period: 100 * time.Millisecond, log: slog.Default(), seats: map[string]*seat{}, servers: map[await.Signal]bool{}}
	for _, option := range opts {
		if db.log = cmp.Or(option.log, db.log); option.period != nil {
			db.period = *option.period
		}
	}
	if db.period <= 0 {
		return nil, fmt.Errorf("durable: the period must be above zero, not %v", db.period)
	}
	if db.store, err = runstore.Open(path, db.requested); err != nil {
		return nil, fmt.Errorf("durable: cannot open %s: %w", path, err)
	}
	db.open, db.close = context.WithCancelCause(context.Background())
	db.end = sync.OnceValue(db.store.Close)
	return db, nil
}

// Close puts aside the runs that the DB drives, and closes the file. Calls of Run and Serve return [ErrClosed].
func (db *DB) Close() error {
	db.mu.Lock()
	db.close(ErrClosed)
	db.mu.Unlock()
	db.calls.Wait()
	return db.end()
}

// enter begins a call that Close must wait for. Its context also ends with the DB.
func (db *DB) enter(ctx context.Context) (_ context.Context, leave func(), err error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if err := cmp.Or(context.Cause(db.open), ctx.Err()); err != nil {
		return nil, nil, err
	}
	db.calls.Add(1)
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(db.open, func() { cancel(ErrClosed) })
	return ctx, func() {
		stop()
		cancel(nil)
		db.calls.Done()
	}, nil
}

// whyEnded is the error for a context of enter's that has ended.
func whyEnded(ctx context.Context) error {
	if errors.Is(context.Cause(ctx), ErrClosed) {
		return ErrClosed
	}
	return ctx.Err()
}

func (db *DB) about(id string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("durable: %s: run %q: %w", db.path, id, err)
}

func checkRun(id string, in *bt.Instance) error {
	switch {
	case id == "":
		return errors.New("durable: a run needs an ID")
	case in == nil:
		return fmt.Errorf("durable: run %q needs an instance", id)
	}
	return nil
}
