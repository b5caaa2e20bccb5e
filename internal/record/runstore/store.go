package runstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

// ErrClosed is the error of a Store that has been closed.
var ErrClosed = errors.New("the database is closed")

// A Store is an open database, and a driver of runs. Goroutines may share it.
// All that they ask for during one commit goes into the next, which a goroutine of its own makes.
type Store struct {
	path      string
	life      *life
	requested func(id string)

	mu      sync.Mutex
	queue   []*task
	closing bool
	asked   chan struct{} // the queue has a task, or the Store is closing
	stopped chan struct{}
	busyAt  atomic.Int64 // when a write or a request was last seen

	isChecked atomic.Bool // by checkAbsence

	serving     sync.Mutex // guards the rest
	pool        *sql.DB
	conn        *sql.Conn
	statements  map[string]*sql.Stmt
	lastRequest int64
}

// A task is a part of a transaction. It may be done again if that fails, and must write nothing before a refusal.
type task struct {
	writes bool
	do     func() error
	done   chan error
}

// A refusal is a task's error that does the rest of the transaction no harm.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// A lock is waited for in many short tries, since SQLite's own pauses grow so long that a busy neighbour could starve us.
const (
	lockTry   = 20 * time.Millisecond
	lockTries = 250
)

// Open opens or creates a database. It calls requested, which must not block, for each request that anybody adds.
// It does so before it returns from any call that was made after the request was committed.
func Open(path string, requested func(id string)) (_ *Store, err error) {
	s := &Store{requested: requested, asked: make(chan struct{}, 1), stopped: make(chan struct{}), statements: map[string]*sql.Stmt{}}
	if info, err := os.Stat(path); path == "" || path == ":memory:" || err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("the path must be that of a file")
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, err
	}
	if s.pool, err = connect(path, fmt.Sprintf("_pragma=busy_timeout(%d)", lockTry.Milliseconds())); err != nil {
		return nil, err
	}
	if err = s.setUp(path); err != nil {
		return nil, errors.Join(explain(err), s.disconnect())
	}
	s.busyAt.Store(time.Now().UnixNano())
	go s.work()
	return s, nil
}

func (s *Store) setUp(path string) (err error) {
	if s.conn, err = s.pool.Conn(context.Background()); err != nil {
		return err
	}
	if err = whileLocked(s.create); err != nil {
		return err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil { // all drivers must look for each other in one place
		return err
	}
	if s.path, err = filepath.Abs(path); err == nil {
		s.life, err = beginLife(s.path)
	}
	return err
}

// create makes the schema before it turns to a WAL, so that the file's own header says what it is.
func (s *Store) create() error {
	script := func(text string) error {
		_, err := s.conn.ExecContext(context.Background(), text)
		return err
	}
	isEmpty, err := checkSchema(s.conn)
	if isEmpty {
		err = s.inTransaction(func() error {
			if isEmpty, err := checkSchema(s.conn); !isEmpty {
				return err
			}
			return script(fmt.Sprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d", schema, applicationID, version))
		})
	}
	if err != nil {
		return err
	}
	return script(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cache_size = -8192`)
}

// Close ends the driver's life, which frees the runs that it still has.
func (s *Store) Close() error {
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	s.ask()
	<-s.stopped
	return errors.Join(s.disconnect(), s.life.end())
}

func (s *Store) disconnect() (err error) {
	for _, statement := range s.statements {
		err = errors.Join(err, statement.Close())
	}
	if s.conn != nil {
		err = errors.Join(err, s.conn.Close())
	}
	return errors.Join(err, s.pool.Close())
}

// Pause says how long to wait before looking again for what another process has done. It grows while nothing happens.
func (s *Store) Pause() time.Duration {
	const least, most, shareOfQuiet = 10 * time.Millisecond, time.Second, 64
	return min(max(time.Duration(time.Now().UnixNano()-s.busyAt.Load())/shareOfQuiet, least), most)
}

func (s *Store) ask() {
	select {
	case s.asked <- struct{}{}:
	default:
	}
}

func (s *Store) read(do func() error) error  { return s.await(&task{do: do}) }
func (s *Store) write(do func() error) error { return s.await(&task{do: do, writes: true}) }

func (s *Store) await(t *task) error {
	t.done = make(chan error, 1)
	s.mu.Lock()
	if s.closing {
		s.mu.Unlock()
		return ErrClosed
	}
	s.queue = append(s.queue, t)
	isAlone := len(s.queue) == 1 && s.serving.TryLock()
	if isAlone {
		s.queue = nil
	}
	s.mu.Unlock()
	if isAlone { // which saves waking another goroutine, and waiting to be woken
		s.serve([]*task{t})
		s.serving.Unlock()
	} else {
		s.ask()
	}
	return explain(<-t.done)
}

func (s *Store) work() {
	defer close(s.stopped)
	poll := time.NewTimer(s.Pause())
	defer poll.Stop()
	for closing := false; !closing; {
		select {
		case <-s.asked:
		case <-poll.C:
			poll.Reset(s.Pause())
		}
		s.serving.Lock()
		s.mu.Lock()
		tasks := s.queue
		s.queue, closing = nil, s.closing
		s.mu.Unlock()
		s.serve(tasks)
		s.serving.Unlock()
	}
}

// serve answers reads first, so that they wait for no lock.
func (s *Store) serve(tasks []*task) {
	var reads, writes []*task
	for _, t := range tasks {
		if t.writes {
			writes = append(writes, t)
		} else {
			reads = append(reads, t)
		}
	}
	if len(reads) > 0 || len(writes) == 0 {
		err := whileLocked(s.noticeRequests)
		for _, t := range reads {
			if err != nil {
				t.done <- err
			} else {
				t.done <- whileLocked(t.do)
			}
		}
	}
	if len(writes) > 0 {
		s.commit(writes)
		s.busyAt.Store(time.Now().UnixNano())
	}
}

func (s *Store) commit(tasks []*task) {
	refusals, culprit, seen := make([]error, len(tasks)), -1, s.lastRequest
	err := whileLocked(func() error {
		return s.inTransaction(func() error {
			for i, t := range tasks {
				refusals[i] = t.do()
				if _, isRefusal := refusals[i].(refusal); refusals[i] != nil && !isRefusal { //nolint:errorlint // none is wrapped
					culprit = i
					return refusals[i]
				}
			}
			return s.noticeRequests()
		})
	})
	if err != nil {
		s.lastRequest = seen // the numbers of requests that were rolled back are given again
	}
	if err != nil && culprit >= 0 && len(tasks) > 1 { // one run's damaged row or huge value must not stop the others
		tasks[culprit].done <- err
		s.commit(append(tasks[:culprit], tasks[culprit+1:]...))
		return
	}
	for i, t := range tasks {
		if err != nil {
			refusals[i] = err
		}
		t.done <- refusals[i]
	}
}

func (s *Store) inTransaction(do func() error) error {
	if _, err := s.exec(`BEGIN IMMEDIATE`); err != nil {
		return err
	}
	err := do()
	if err == nil {
		_, err = s.exec(`COMMIT`)
	}
	if err != nil {
		_, _ = s.exec(`ROLLBACK`) // after some errors SQLite has done so itself
	}
	return err
}

func whileLocked(do func() error) error {
	err := do()
	for try := 1; try < lockTries && codeOf(err) == sqlite3.SQLITE_BUSY; try++ {
		err = do()
	}
	return err
}

func (s *Store) noticeRequests() error {
	var id string
	return s.eachRow(`SELECT q.number, r.id FROM requests q JOIN runs r ON r.number = q.run WHERE q.number > ? ORDER BY q.number`,
		[]any{s.lastRequest}, []any{&s.lastRequest, &id}, func() {
			s.busyAt.Store(time.Now().UnixNano())
			s.requested(id)
		})
}

func (s *Store) prepared(query string) (statement *sql.Stmt, err error) {
	if statement = s.statements[query]; statement == nil {
		if statement, err = s.conn.PrepareContext(context.Background(), query); err == nil {
			s.statements[query] = statement
		}
	}
	return statement, err
}

// exec returns the number of rows that it changed.
func (s *Store) exec(query string, args ...any) (int64, error) {
	statement, err := s.prepared(query)
	if err != nil {
		return 0, err
	}
	result, err := statement.Exec(args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// eachRow scans each row into some variables, and then calls use.
func (s *Store) eachRow(query string, args, into []any, use func()) error {
	statement, err := s.prepared(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	return scanAll(rows, err, into, use)
}

func (s *Store) oneRow(query string, args []any, into ...any) (found bool, err error) {
	err = s.eachRow(query, args, into, func() { found = true })
	return found, err
}

func scanAll(rows *sql.Rows, err error, into []any, use func()) error {
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}
