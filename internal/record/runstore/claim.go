package runstore

import (
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"
)

// This file is what a driver does with a run, from taking it to letting it go.

// Never is the time at which a run is due if only a request can bring that about.
const Never int64 = math.MaxInt64

// These errors say how a run stands.
var (
	ErrNoRun  = errors.New("there is no such run")
	ErrEnded  = errors.New("it has ended")
	ErrDriven = errors.New("another process or goroutine drives it")
)

// A Tree is what is stored of a tree, once for all its runs.
type Tree struct {
	Edition, Types, Header string
	hash                   [sha256.Size]byte
}

// NewTree takes the types of the ports as a JSON list.
func NewTree(edition, types, header string) *Tree {
	return &Tree{edition, types, header, sha256.Sum256(fmt.Appendf(nil, "%q %q %q", edition, types, header))}
}

func (s *Store) numberOf(t *Tree) (number int64, err error) {
	found, err := s.oneRow(`SELECT number FROM trees WHERE hash = ?`, []any{t.hash[:]}, &number)
	if err == nil && !found {
		_, err = s.oneRow(`INSERT INTO trees (hash, edition, types, header) VALUES (?, ?, ?, ?) RETURNING number`,
			[]any{t.hash[:], []byte(t.Edition), t.Types, t.Header}, &number)
	}
	return number, err
}

// A Run is a stored run, as it was when it was claimed.
type Run struct {
	Key              string
	Began, Wake      int64
	Changed, Claimed int64
	Ticks            int
	HasEnded         bool // then it has not been claimed
	IsNew            bool
	Edition          string
	State, Outcomes  []byte
	Requests         []Request

	store        *Store
	number, tree int64
}

// A Request is an input that somebody other than the driver has stored.
type Request struct {
	Number int64
	Input  []byte
}

// Add stores a new run for any driver to take. It leaves one that has the ID as it is.
func (s *Store) Add(id string, t *Tree, state []byte) error {
	if err := s.checkAbsence(id); err != nil {
		return err
	}
	return s.write(func() error {
		if exists, err := s.has(id); exists || err != nil {
			return err
		}
		now := time.Now().UnixNano()
		return s.insert(id, &Run{State: state, Claimed: now}, t, nil, now)
	})
}

func (s *Store) insert(id string, r *Run, t *Tree, driver, due any) (err error) {
	r.Key, r.Began, r.IsNew, r.Edition = rand.Text(), r.Claimed, true, t.Edition
	if r.tree, err = s.numberOf(t); err != nil {
		return err
	}
	r.Wake, r.Changed = r.Began, r.Began
	_, err = s.oneRow(`INSERT INTO runs (id, key, began, changed, wake, driver, due, tree, state) VALUES (?1, ?2, ?3, ?3, ?3, ?4, ?5, ?6, ?7) RETURNING number`,
		[]any{id, r.Key, r.Began, driver, due, r.tree, r.State}, &r.number)
	return err
}

// Claim makes the Store the driver of a run, which from then on is stored as one of the tree t.
// If there is no such run, it adds one with the state first, unless that is nil.
// The caller must see to it that no two of its goroutines have claimed one run.
func (s *Store) Claim(id string, t *Tree, first []byte) (r *Run, err error) {
	if err := s.checkAbsence(id); err != nil {
		return nil, err
	}
	err = s.write(func() error {
		var driver sql.NullString
		r = &Run{store: s, Claimed: time.Now().UnixNano()}
		found, err := s.oneRow(`SELECT r.number, key, began, changed, coalesce(wake, ?2), ticks, result != '', driver, outcomes, state, coalesce(edition, '')
			FROM runs r LEFT JOIN trees t ON t.number = r.tree WHERE `+isRun, []any{id, Never},
			&r.number, &r.Key, &r.Began, &r.Changed, &r.Wake, &r.Ticks, &r.HasEnded, &driver, &r.Outcomes, &r.State, &r.Edition)
		switch {
		case err == nil && found && r.Edition == "":
			return refusal{fmt.Errorf("%w: the run's tree is missing", errDamaged)}
		case err != nil || r.HasEnded:
			return err
		case !found && first == nil:
			return refusal{ErrNoRun}
		case !found:
			r.State = first
			return s.insert(id, r, t, s.life.name, nil)
		case s.isOthers(driver):
			return refusal{ErrDriven}
		}
		if r.tree, err = s.numberOf(t); err != nil {
			return err
		}
		if _, err = s.exec(`UPDATE runs SET driver = ?, due = NULL, problem = '' WHERE number = ?`, s.life.name, r.number); err != nil {
			return err
		}
		r.Requests, err = r.requests()
		return err
	})
	return r, err
}

func (s *Store) isOthers(driver sql.NullString) bool {
	return driver.Valid && driver.String != s.life.name && isAlive(s.path, driver.String, true)
}

// IsDrivenElsewhere is a way to wait for a run that takes no lock.
func (s *Store) IsDrivenElsewhere(id string) (is bool, err error) {
	err = s.read(func() error {
		var driver sql.NullString
		_, err := s.oneRow(`SELECT driver FROM runs WHERE id = ?`, []any{id}, &driver)
		is = s.isOthers(driver)
		return err
	})
	return is, err
}

func (r *Run) requests() (all []Request, err error) {
	var q Request
	err = r.store.eachRow(`SELECT number, input FROM requests WHERE run = ? ORDER BY number`,
		[]any{r.number}, []any{&q.Number, &q.Input}, func() { all = append(all, q) })
	return all, err
}

// NewRequests returns those that the stored state does not have.
func (r *Run) NewRequests() (all []Request, err error) {
	err = r.store.read(func() (err error) {
		all, err = r.requests()
		return err
	})
	return all, err
}

// update changes the run's row, if the Store is still its driver.
func (r *Run) update(query string, args ...any) error {
	changed, err := r.store.exec(query, append(args, r.number, r.store.life.name)...)
	if err == nil && changed == 0 {
		return refusal{ErrDriven}
	}
	return err
}

// SaveOutcomes stores what steps have given since the last Save.
func (r *Run) SaveOutcomes(outcomes []byte) error {
	return r.store.write(func() error {
		return r.update(`UPDATE runs SET outcomes = ? WHERE number = ? AND driver = ?`, outcomes)
	})
}

// Progress is how far a run has come.
type Progress struct {
	State          []byte
	Changed, Wake  int64
	Ticks          int
	Waiting        []int32 // the indexes of nodes
	Result, Reason string
	History        []byte // the lines since the last Save
	LastRequest    int64  // the number of the last that the state has, if it has any new

	Releases bool // the run until Wake, as it must if it has ended
}

// Save stores a state in the place of the one before, and of the outcomes and requests that led to it.
func (r *Run) Save(p *Progress) error {
	var waiting []byte
	for i, node := range p.Waiting {
		if i > 0 {
			waiting = append(waiting, ' ')
		}
		waiting = strconv.AppendInt(waiting, int64(node)+1, 10)
	}
	s, lines := r.store, string(p.History)
	args := []any{p.State, r.tree, p.Changed, orNull(p.Wake), p.Ticks, string(waiting), p.Result, p.Reason}
	return s.write(func() error {
		err := r.update(`UPDATE runs SET state = ?, tree = ?, changed = ?, wake = ?, ticks = ?, waiting = ?, result = ?, reason = ?, outcomes = NULL
			WHERE number = ? AND driver = ?`, args...)
		if err == nil && lines != "" {
			_, err = s.exec(`INSERT INTO history (run, tree, lines) VALUES (?, ?, ?)`, r.number, r.tree, lines)
		}
		if err == nil && p.Result != "" {
			_, err = s.exec(`DELETE FROM requests WHERE run = ?`, r.number)
		} else if err == nil && p.LastRequest != 0 {
			_, err = s.exec(`DELETE FROM requests WHERE run = ? AND number <= ?`, r.number, p.LastRequest)
		}
		if err == nil && p.Releases {
			err = r.release(p.Wake, "")
		}
		return err
	})
}

// Release lets go of the run until a time. A problem is kept until it is claimed again.
func (r *Run) Release(due int64, problem string) error {
	return r.store.write(func() error { return r.release(due, problem) })
}

func (r *Run) release(due int64, problem string) error {
	return r.update(`UPDATE runs SET driver = NULL, due = iif(EXISTS (SELECT 1 FROM requests WHERE run = runs.number), 0, ?), problem = ?
		WHERE number = ? AND driver = ?`, orNull(due), problem)
}

func orNull(t int64) any {
	if t == Never {
		return nil
	}
	return t
}
