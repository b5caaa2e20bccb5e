package runstore

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/ticktree/ticktree/internal/record/sqlitefile"
)

// Begins reports whether a file that begins so is a database of runs.
func Begins(head []byte) bool {
	const idAt = 68
	return bytes.HasPrefix(head, []byte(sqlitefile.Magic)) && len(head) >= idAt+4 && binary.BigEndian.Uint32(head[idAt:]) == applicationID
}

// A Reader looks into a database, even while programs use it. It changes nothing in it, and drives no run.
type Reader struct {
	io.Closer
	db   *sql.DB
	path string
}

// OpenReader opens a database. Its errors do not name it.
func OpenReader(path string) (_ *Reader, err error) {
	r := &Reader{}
	if r.path, err = filepath.EvalSymlinks(path); err != nil {
		return nil, errors.Unwrap(err)
	}
	// Only SQLite's own locks give a steady view of a WAL that is in use. Without one, they would leave files behind.
	if _, err := os.Stat(r.path + "-wal"); err == nil {
		if r.db, err = connect(r.path, "mode=ro&_pragma=busy_timeout(5000)"); err != nil {
			return nil, err
		}
		if r.Closer = r.db; r.check() == nil {
			return r, nil
		}
		_ = r.Close() // its folder may be read-only
	}
	file, err := sqlitefile.Open(r.path)
	if err != nil {
		return nil, explain(err)
	}
	r.db, r.Closer = file.DB, file
	if err := r.check(); err != nil {
		return nil, errors.Join(explain(err), r.Close())
	}
	return r, nil
}

func (r *Reader) check() error {
	isEmpty, err := checkSchema(r.db)
	if isEmpty {
		return errForeign
	}
	return err
}

// Summaries is as [Store.Summaries].
func (r *Reader) Summaries(id string) ([]Summary, error) {
	all, err := summaries(r.db, r.path, id)
	return all, explain(err)
}

// SomeIDs returns those of the oldest runs.
func (r *Reader) SomeIDs(most int) (all []string, err error) {
	var id string
	rows, err := r.db.QueryContext(context.Background(), `SELECT id FROM runs ORDER BY number LIMIT ?`, most)
	err = scanAll(rows, err, []any{&id}, func() { all = append(all, id) })
	return all, explain(err)
}

// History returns a run's ticks under one edition of its tree, as a trace. Editions count from 1, and 0 is the last.
func (r *Reader) History(id string, edition int) (trace []byte, editions int, err error) {
	var run, began int64
	switch err = r.db.QueryRow(`SELECT number, began FROM runs WHERE id = ?`, id).Scan(&run, &began); {
	case errors.Is(err, sql.ErrNoRows):
		return nil, 0, ErrNoRun
	case err != nil:
		return nil, 0, explain(err)
	}
	type part struct {
		tree           int64 // the last, which knows best where the nodes now stand in their files
		edition, lines []byte
	}
	var parts []part
	var row part
	rows, err := r.db.Query(`SELECT tree, edition, lines FROM history h JOIN trees t ON t.number = h.tree WHERE run = ? ORDER BY h.number`, run)
	err = scanAll(rows, err, []any{&row.tree, &row.edition, &row.lines}, func() {
		if last := len(parts) - 1; last >= 0 && bytes.Equal(parts[last].edition, row.edition) {
			parts[last].tree, parts[last].lines = row.tree, append(parts[last].lines, row.lines...)
		} else {
			parts = append(parts, row)
		}
	})
	switch {
	case err != nil:
		return nil, 0, explain(err)
	case len(parts) == 0:
		return nil, 0, errors.New("it has not been ticked yet")
	case edition > len(parts):
		return nil, 0, fmt.Errorf("there is no edition %d; its tree has had %d", edition, len(parts))
	}
	chosen, header := parts[cmp.Or(edition, len(parts))-1], []byte{}
	err = r.db.QueryRow(`SELECT header FROM trees WHERE number = ?`, chosen.tree).Scan(&header)
	// All runs of a tree share its header, which therefore lacks this one field.
	trace = fmt.Appendf(nil, `{"began":%q,%s%s`, time.Unix(0, began).Format(time.RFC3339Nano), bytes.TrimPrefix(header, []byte("{")), chosen.lines)
	return trace, len(parts), explain(err)
}
