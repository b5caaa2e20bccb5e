package runstore

import (
	"errors"
	"time"
)

// This file is what anybody may do with a run, without being its driver.

// Request stores an input for a run. MakeInput is given the time, and the types of the run's tree as [NewTree] was.
func (s *Store) Request(id string, makeInput func(at int64, types string) ([]byte, error)) error {
	return s.write(func() error {
		var number int64
		var hasEnded bool
		var types string
		found, err := s.oneRow(`SELECT r.number, result != '', types FROM runs r LEFT JOIN trees t ON t.number = r.tree WHERE id = ?`,
			[]any{id}, &number, &hasEnded, &types)
		switch {
		case err != nil:
			return err
		case !found:
			return refusal{ErrNoRun}
		case hasEnded:
			return refusal{ErrEnded}
		}
		input, err := makeInput(time.Now().UnixNano(), types)
		if err != nil {
			return refusal{err}
		}
		if _, err = s.exec(`INSERT INTO requests (run, input) VALUES (?, ?)`, number, input); err == nil {
			_, err = s.exec(`UPDATE runs SET due = 0 WHERE number = ? AND driver IS NULL`, number)
		}
		return err
	})
}

// Notice returns once the function that Open was given has heard of all requests so far.
func (s *Store) Notice() error { return s.read(func() error { return nil }) }

// Delete removes a run that has ended, with its history.
func (s *Store) Delete(id string) error {
	return s.write(func() error {
		var number int64
		var hasEnded bool
		found, err := s.oneRow(`SELECT number, result != '' FROM runs WHERE id = ?`, []any{id}, &number, &hasEnded)
		switch {
		case err != nil:
			return err
		case !found:
			return refusal{ErrNoRun}
		case !hasEnded:
			return refusal{errors.New("it has not ended; cancel it first")}
		}
		if _, err = s.exec(`DELETE FROM history WHERE run = ?`, number); err == nil {
			_, err = s.exec(`DELETE FROM runs WHERE number = ?`, number)
		}
		return err
	})
}

// FreeOrphans makes the runs of drivers that have died due.
func (s *Store) FreeOrphans() error {
	var drivers []string
	err := s.read(func() error {
		var driver string
		drivers = nil
		return s.eachRow(`SELECT DISTINCT driver FROM runs WHERE driver IS NOT NULL`, nil, []any{&driver}, func() { drivers = append(drivers, driver) })
	})
	for _, driver := range drivers {
		if err == nil && driver != s.life.name && !isAlive(s.path, driver, true) {
			err = s.write(func() error {
				_, err := s.exec(`UPDATE runs SET driver = NULL, due = 0 WHERE driver = ?`, driver)
				return err
			})
		}
	}
	return err
}

// A Turn is a run that has no driver, and when it needs one.
type Turn struct {
	ID     string
	Due    int64
	number int64
}

// Turns returns some of those that come after one, which may be zero, in their order.
func (s *Store) Turns(after Turn, most int) (all []Turn, err error) {
	err = s.read(func() error {
		var t Turn
		all = nil
		return s.eachRow(`SELECT id, due, number FROM runs WHERE due IS NOT NULL AND (due, number) > (?, ?) ORDER BY due, number LIMIT ?`,
			[]any{after.Due, after.number, most}, []any{&t.ID, &t.Due, &t.number}, func() { all = append(all, t) })
	})
	return all, err
}
