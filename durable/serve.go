package durable

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/await"
	"github.com/ticktree/ticktree/internal/record/runstore"
)

const (
	mostLoading = 256             // runs that have not made their first round, which bounds the memory of a start-up
	retryAfter  = 5 * time.Second // an error of the database
)

// Serve drives every unfinished run that nobody else does, until ctx ends. That includes runs that are started later,
// and those of a process that dies. It then puts its runs aside, and returns ctx's error.
//
// A run is in memory only while it has a step under way or a tick due within a second. Each time that one is loaded,
// Serve calls instance for a new instance of its tree, with its agent and observers. It never makes two calls at once.
// If that returns nil, this Serve leaves the run to others. Do not keep the instance: use [DB.Send] and not its inbox,
// and [DB.Run] to wait for the result.
//
// A run that cannot go on, as under an edit that is refused, is logged and left as it was, and [Info] has the problem.
// The other runs go on. Serve tries it again only if the problem was the database's.
func (db *DB) Serve(ctx context.Context, instance func(id string) *bt.Instance) error {
	if instance == nil {
		return errors.New("durable: Serve needs a function that makes instances")
	}
	ctx, leave, err := db.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	s := &server{db: db, instance: instance, stirred: await.NewSignal(), loading: make(chan struct{}, mostLoading), shunned: map[string]int64{}}
	s.listen(true)
	defer s.listen(false)
	ctx, stop := context.WithCancel(ctx)
	defer s.drivers.Wait()
	defer stop()
	for ctx.Err() == nil {
		next, err := s.loadDue(ctx)
		if err != nil {
			return fmt.Errorf("durable: %s: %w", db.path, err)
		}
		select {
		case <-s.stirred:
		case <-time.After(min(db.store.Pause(), time.Duration(next-time.Now().UnixNano()))):
		case <-ctx.Done():
		}
	}
	return whyEnded(ctx)
}

type server struct {
	db       *DB
	instance func(id string) *bt.Instance
	stirred  await.Signal
	loading  chan struct{}
	drivers  sync.WaitGroup

	orphansAt int64 // when to look for them again

	mu      sync.Mutex
	shunned map[string]int64 // until when
}

func (s *server) listen(on bool) {
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	if delete(s.db.servers, s.stirred); on {
		s.db.servers[s.stirred] = true
	}
}

// loadDue returns when the first run is due that is not yet.
func (s *server) loadDue(ctx context.Context) (next int64, err error) {
	now := time.Now().UnixNano()
	if now >= s.orphansAt {
		s.orphansAt = now + int64(s.db.store.Pause())
		if err := s.db.store.FreeOrphans(); err != nil {
			s.db.log.Error("durable: cannot take over from a process that has ended", "database", s.db.path, "error", err)
			s.orphansAt = now + int64(retryAfter)
		}
	}
	var last runstore.Turn
	for page := 1; ctx.Err() == nil; page = min(page*16, mostLoading) { // mostly nothing is due
		turns, err := s.db.store.Turns(last, page)
		for _, last = range turns {
			if last.Due > now {
				return last.Due, nil
			}
			s.load(ctx, last.ID)
		}
		if err != nil || len(turns) < page {
			return runstore.Never, err
		}
	}
	return runstore.Never, nil
}

func (s *server) load(ctx context.Context, id string) {
	if s.shuns(id) || ctx.Err() != nil {
		return
	}
	seat, isOurs := s.db.sit(id)
	if !isOurs {
		return
	}
	s.shun(id, runstore.Never) // if it is taken, lest it be loaded again before a problem has been noted
	in := s.instance(id)
	if in == nil {
		s.db.leave(seat)
		return
	}
	d := s.db.newDriver(id, in)
	d.seat, d.unloads, d.loaded = seat, true, func() { <-s.loading }
	s.loading <- struct{}{}
	s.drivers.Go(func() {
		defer s.stirred.Send()
		defer d.noteLoaded()
		until, err := int64(0), d.serve(ctx)
		if runstore.IsFailure(err) {
			until = time.Now().Add(retryAfter).UnixNano()
		} else if err != nil {
			until = runstore.Never
		}
		if s.shun(id, until); err != nil {
			s.db.log.Error("durable: a run cannot go on", "database", s.db.path, "run", id, "error", err)
		}
	})
}

func (d *driver) serve(ctx context.Context) error {
	err := d.claim(nil)
	if err == nil {
		err = d.drive(ctx)
	}
	if errors.Is(err, ErrNoRun) || errors.Is(err, runstore.ErrDriven) {
		return nil
	}
	return err
}

func (s *server) shun(id string, until int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.shunned, id); until != 0 {
		s.shunned[id] = until
	}
}

func (s *server) shuns(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shunned[id] > time.Now().UnixNano()
}
