package btlog

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ticktree/ticktree/internal/record/sqlitefile"
	"github.com/ticktree/ticktree/internal/tree/catalog"
)

// OpenDatabase opens a run of an SQLite log, counted from 1, or the newest for 0. It never writes to the file.
// The log does not have its start time, so times count from the first change.
func OpenDatabase(path string, run int, known *catalog.Catalog) (*Log, error) {
	l := &Log{name: path}
	db, err := sqlitefile.Open(path)
	if err != nil {
		return nil, l.badDatabase(err)
	}
	l.close, l.notes = db.Close, db.Notes
	if err := l.openSession(db.DB, run, known); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return l, nil
}

func (l *Log) openSession(db *sql.DB, run int, known *catalog.Catalog) error {
	var tables, sessions int
	err := db.QueryRow(`SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name IN ('Definitions', 'Transitions')`).Scan(&tables)
	if err != nil {
		return l.badDatabase(err)
	} else if tables != 2 {
		return fmt.Errorf("%s: this database is not a BehaviorTree.CPP log: it lacks the tables Definitions and Transitions", l.name)
	}
	var session int64
	var date string
	err = db.QueryRow(`SELECT session_id, date, xml_tree, (SELECT count(*) FROM Definitions)
		FROM Definitions ORDER BY iif(?1, session_id, -session_id) LIMIT 1 OFFSET ?1 - 1`, run).Scan(&session, &date, &l.XML, &sessions)
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("%s: the log has no sessions", l.name)
	} else if err != nil {
		return l.badDatabase(err)
	}
	if sessions > 1 && run == 0 {
		l.notes = append(l.notes, fmt.Sprintf("the log has %d sessions; this is the newest, number %d of %s", sessions, session, date))
	}
	if err := l.parseTree(known); err != nil {
		return err
	}
	return l.openChanges(db, session)
}

// pageSize bounds how long the database is locked against a program that is writing to it.
const pageSize = 4096

func (l *Log) openChanges(db *sql.DB, session int64) error {
	page, err := readPage(db, session, -longest)
	if err != nil {
		return l.badDatabase(err)
	}
	var start, last int64
	if len(page) > 0 {
		start = page[0].micros
	}
	l.Start = time.UnixMicro(start)
	l.read = func() (entry, error) {
		if len(page) == 0 && l.records > 0 {
			if page, err = readPage(db, session, last); err != nil {
				return entry{}, l.badDatabase(err)
			}
		}
		if len(page) == 0 {
			return entry{}, io.EOF
		}
		e := page[0]
		page, last = page[1:], e.micros
		e.micros -= start
		return e, nil
	}
	return nil
}

// readPage relies on the timestamp being the table's key.
func readPage(db *sql.DB, session, after int64) (page []entry, err error) {
	rows, err := db.Query(`SELECT timestamp, node_uid, state FROM Transitions
		WHERE session_id = ? AND timestamp > ? ORDER BY timestamp LIMIT ?`, session, after, pageSize)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var e entry
		if rows.Scan(&e.micros, &e.uid, &e.status) != nil {
			return nil, errors.New("a row of Transitions has a time, node or state that is not a whole number")
		}
		if e.micros <= after {
			return nil, errors.New("the times in Transitions are not unique and in order")
		}
		page, after = append(page, e), e.micros
	}
	return page, rows.Err()
}

func (l *Log) badDatabase(err error) error {
	return fmt.Errorf("%s: cannot read the log: %w", l.name, err)
}
