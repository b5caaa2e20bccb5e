// Package runstore is the SQLite database of durable runs. To it, their states and inputs are only bytes.
//
// A run that is being driven names its driver, which is an open [Store]. A driver holds the lock of a file of its own
// for as long as it lives, so others know at once when it has died. Each write of a run checks the driver, so that
// even a process that was wrongly taken for dead can commit nothing, and therefore launches nothing.
package runstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	applicationID = 0x5469636b // "Tick"
	version       = 1
)

// The schema is stored data: a change needs a new version, and a way to it from each before. Times are Unix nanoseconds.
const schema = `
CREATE TABLE trees (
	number  INTEGER PRIMARY KEY,
	hash    BLOB NOT NULL UNIQUE,
	edition BLOB NOT NULL, -- which states leave out
	types   TEXT NOT NULL, -- of its ports, as a JSON list
	header  TEXT NOT NULL  -- of a trace
);
CREATE TABLE runs (
	number   INTEGER PRIMARY KEY AUTOINCREMENT,
	id       TEXT NOT NULL UNIQUE,
	key      TEXT NOT NULL, -- begins its StepIDs
	began    INTEGER NOT NULL,
	driver   TEXT,          -- NULL if it has none
	due      INTEGER,       -- when it needs one; NULL if it has one, has ended, or waits for a request
	problem  TEXT NOT NULL DEFAULT '', -- why the last could not go on
	tree     INTEGER NOT NULL,
	changed  INTEGER NOT NULL,
	wake     INTEGER,       -- when its tree next wants a tick
	ticks    INTEGER NOT NULL DEFAULT 0,
	waiting  TEXT NOT NULL DEFAULT '', -- the UIDs of the nodes that it waits at, with spaces between
	result   TEXT NOT NULL DEFAULT '', -- empty until it has ended
	reason   TEXT NOT NULL DEFAULT '',
	outcomes BLOB,          -- of steps, which the state does not have yet
	state    BLOB NOT NULL
);
CREATE INDEX runs_by_driver ON runs (driver) WHERE driver IS NOT NULL;
CREATE INDEX runs_by_due ON runs (due) WHERE due IS NOT NULL;
CREATE TABLE requests (
	number INTEGER PRIMARY KEY AUTOINCREMENT,
	run    INTEGER NOT NULL,
	input  BLOB NOT NULL
);
CREATE INDEX requests_by_run ON requests (run);
CREATE TABLE history (
	number   INTEGER PRIMARY KEY,
	run      INTEGER NOT NULL,
	tree     INTEGER NOT NULL,
	lines    TEXT NOT NULL -- of a trace
);
CREATE INDEX history_by_run ON history (run);
`

var errForeign = errors.New("it is not a database of durable runs")

// A querier is a connection, or a pool that has only one.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// checkSchema reports whether the database has nothing in it yet.
func checkSchema(db querier) (isEmpty bool, err error) {
	var id, has, objects int
	err = db.QueryRowContext(context.Background(),
		`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version`,
	).Scan(&id, &has, &objects)
	switch {
	case err != nil:
		return false, err
	case id == 0 && objects == 0:
		return true, nil
	case id != applicationID:
		return false, errForeign
	case has != version:
		return false, fmt.Errorf("its schema has version %d, and this program reads up to version %d", has, version)
	}
	return false, nil
}

// connect opens a file, whatever characters its name has.
func connect(path, parameters string) (*sql.DB, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: parameters}
	db, err := sql.Open("sqlite", address.String())
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

func codeOf(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return sqlite3.SQLITE_OK
}

// IsFailure reports whether an error is SQLite's own, and so may pass when a disk or a lock is free again.
func IsFailure(err error) bool { return codeOf(err) != sqlite3.SQLITE_OK }

// explain says what an error of SQLite's means to a user.
func explain(err error) error {
	switch codeOf(err) {
	case sqlite3.SQLITE_BUSY:
		return fmt.Errorf("another program keeps the database locked: %w", err)
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CONSTRAINT: // no write breaks one in a sound file
		return fmt.Errorf("the database is damaged, or is none: %w", err)
	case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR:
		return fmt.Errorf("the disk is full or has failed: %w", err)
	}
	return err
}
