package runstore

import (
	"errors"
	"fmt"
)

// SQLite does not notice every damage to the index of IDs. A run that seemed to be missing would begin again,
// and make all its steps again under other StepIDs.

var errDamaged = errors.New("the database is damaged")

// isRun holds for the row r if it has the ID ?1. It does not take the index's word for that.
const isRun = `r.number = (SELECT number FROM runs WHERE id = ?1) AND +r.id = ?1`

func (s *Store) has(id string) (bool, error) {
	return s.oneRow(`SELECT 1 FROM runs r WHERE `+isRun, []any{id}, new(int))
}

// checkAbsence compares the index with the runs when it first lacks an ID. That reads them all, so it takes no lock.
func (s *Store) checkAbsence(id string) error {
	if s.isChecked.Load() {
		return nil
	}
	return s.read(func() error {
		if exists, err := s.has(id); exists || err != nil || s.isChecked.Load() {
			return err
		}
		var lost string
		found, err := s.oneRow(`SELECT id FROM runs r NOT INDEXED
			WHERE number IS NOT (SELECT number FROM runs WHERE id = r.id) LIMIT 1`, nil, &lost)
		if found {
			return fmt.Errorf("%w: its index has lost the run %q; SQLite's REINDEX may mend that", errDamaged, lost)
		}
		s.isChecked.Store(err == nil)
		return err
	})
}
