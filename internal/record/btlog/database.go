package btlog

import (
	"bytes"
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/sqlitefile"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/tree/catalog"
)

// OpenDatabase opens a run of an SQLite log, counted from 1, or the newest for 0. It never writes to the file.
// The log does not have its start time, so times count from the first change. The name is for messages.
func OpenDatabase(path, name string, run int, known *catalog.Catalog) (*Log, error) {
	l := &Log{name: name}
	file, err := sqlitefile.Open(path)
	if err != nil {
		return nil, l.badDatabase(err)
	}
	d := &database{DB: file, log: l}
	l.notes = file.Notes
	l.close = d.close
	if err := d.open(run, known); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return l, nil
}

// A database reads one session into a Log.
type database struct {
	*sqlitefile.DB
	log       *Log
	uidColumn string
	stop      func() // ends the reading of rows
}

// A session is a row of Definitions, and one run.
type session struct {
	id   int64
	date string
}

func (d *database) close() error {
	if d.stop != nil {
		d.stop()
	}
	return d.Close()
}

func (d *database) open(run int, known *catalog.Catalog) error {
	l := d.log
	if err := d.checkSchema(); err != nil {
		return err
	}
	sessions, err := d.sessions()
	if err != nil {
		return l.badDatabase(err)
	}
	runs := make([]string, len(sessions))
	for i, s := range sessions {
		runs[i] = s.date
	}
	switch {
	case len(sessions) == 0:
		return fmt.Errorf("%s: the log has no sessions", l.name)
	case run > len(sessions):
		return record.NoSuchRun(l.name, run, runs)
	}
	chosen := cmp.Or(run, len(sessions))
	for l.XML, err = d.tree(sessions[chosen-1]); run == 0 && chosen > 1 && sqlitefile.IsDamage(err); {
		l.notes = append(l.notes, fmt.Sprintf("run %d cannot be read, since its tree is lost", chosen))
		chosen--
		l.XML, err = d.tree(sessions[chosen-1])
	}
	if err != nil {
		return l.badDatabase(err)
	}
	if l.run, l.runs = chosen, runs; run == 0 && len(runs) > 1 {
		l.notes = append(l.notes, record.OtherRuns(chosen, runs))
	}
	if err := l.parseTree(known); err != nil {
		return err
	}
	d.follow(sessions[chosen-1].id)
	l.findBeginning()
	return nil
}

// checkSchema takes no view for a table, since a view may never end.
func (d *database) checkSchema() error {
	var tables int
	err := d.QueryRow(`SELECT count(*) FROM pragma_table_list WHERE type = 'table' AND name IN ('Definitions', 'Transitions')`).Scan(&tables)
	if err == nil && tables != 2 {
		return fmt.Errorf("%s: this database is not a BehaviorTree.CPP log: it lacks the tables Definitions and Transitions", d.log.name)
	}
	if err == nil { // the column was called uid up to 4.5.2
		err = d.QueryRow(`SELECT coalesce(min(name), 'node_uid') FROM pragma_table_info('Transitions') WHERE name IN ('node_uid', 'uid')`).Scan(&d.uidColumn)
	}
	if err != nil {
		return d.log.badDatabase(err)
	}
	return nil
}

func (d *database) sessions() (all []session, err error) {
	err = d.eachRow(func(rows *sql.Rows) error {
		var s session
		if err := rows.Scan(&s.id, &s.date); err != nil {
			return errors.New("a row of Definitions lacks its number or its date")
		}
		all = append(all, s)
		return nil
	}, `SELECT session_id, substr(date, 1, 40) FROM Definitions ORDER BY session_id`)
	if !sqlitefile.IsDamage(err) {
		return all, err
	}
	var last int64
	if len(all) > 0 {
		last = all[len(all)-1].id
	}
	for row := range d.Salvage(last, isSession) {
		all = append(all, session{row.ID, fmt.Sprintf("%.40s", row.Values[1])})
	}
	if len(all) == 0 {
		return nil, err
	}
	d.log.notes = append(d.log.notes, "part of the list of runs is lost, so there may have been more")
	return all, nil
}

func isSession(row sqlitefile.Row) bool {
	if len(row.Values) != 3 || row.Values[0] != nil {
		return false
	}
	xml, _ := row.Values[2].([]byte)
	return strings.HasPrefix(string(xml[:min(len(xml), len(xmlStart))]), xmlStart)
}

func (d *database) tree(s session) (xml []byte, err error) {
	err = d.QueryRow(`SELECT xml_tree FROM Definitions WHERE session_id = ?`, s.id).Scan(&xml)
	if !sqlitefile.IsDamage(err) {
		return xml, err
	}
	for row := range d.Salvage(s.id-1, func(row sqlitefile.Row) bool { return row.ID == s.id && isSession(row) }) {
		if xml = row.Values[2].([]byte); !row.IsCut {
			return xml, nil
		} else if xml = mendXML(xml); xml != nil {
			d.log.notes = append(d.log.notes, "the end of its list of node types is lost, so some conditions may be shown as actions")
			return xml, nil
		}
	}
	return nil, err
}

var modelStart = regexp.MustCompile(`<(Action|Condition|Control|Decorator|SubTree) `)

// mendXML ends a tree's XML that was cut among its models, which come last and are most of it. For an earlier cut it returns nil.
func mendXML(xml []byte) []byte {
	trees, models, found := bytes.Cut(xml, []byte("<TreeNodesModel>"))
	if !found {
		return nil
	}
	whole := 0
	for _, at := range modelStart.FindAllIndex(models, -1) {
		whole = at[0]
	}
	return slices.Concat(trees, []byte("<TreeNodesModel>"), models[:whole], []byte("</TreeNodesModel></root>\n"))
}

// follow has the Log read a session's changes.
func (d *database) follow(session int64) {
	l := d.log
	var next func() ([]entry, error, bool)
	next, d.stop = iter.Pull2(d.batches(session))
	var batch []entry
	l.read = func() (e entry, err error) {
		for len(batch) == 0 {
			var more bool
			if batch, err, more = next(); err != nil {
				return e, l.badDatabase(err)
			} else if !more {
				return e, io.EOF
			}
		}
		if e, batch = batch[0], batch[1:]; l.Start.IsZero() {
			l.Start = time.UnixMicro(e.micros)
		}
		e.micros -= l.Start.UnixMicro()
		return e, nil
	}
}

// batchSize bounds how long the database is locked against a program that is writing to it.
const batchSize = 4096

// batches gives a session's rows, up to the first that is lost.
func (d *database) batches(session int64) iter.Seq2[[]entry, error] {
	return func(yield func([]entry, error) bool) {
		last := int64(-longest)
		for {
			batch, err := d.batch(session, last)
			if len(batch) > 0 {
				if last = batch[len(batch)-1].micros; !yield(batch, nil) {
					return
				}
			}
			switch {
			case sqlitefile.IsDamage(err):
				d.salvage(session, last, yield)
				return
			case err != nil:
				yield(nil, err)
				return
			case len(batch) < batchSize:
				return
			}
		}
	}
}

// batch relies on the timestamp being the table's key.
func (d *database) batch(session, after int64) (batch []entry, err error) {
	err = d.eachRow(func(rows *sql.Rows) error {
		var e entry
		if rows.Scan(&e.micros, &e.uid, &e.status) != nil {
			return errors.New("a row of Transitions has a time, node or state that is not a whole number")
		}
		if e.micros <= after {
			return errors.New("the times in Transitions are not unique and in order")
		}
		batch, after = append(batch, e), e.micros
		return nil
	}, `SELECT timestamp, `+d.uidColumn+`, state FROM Transitions WHERE session_id = ? AND timestamp > ? ORDER BY timestamp LIMIT ?`,
		session, after, batchSize)
	return batch, err
}

// The places of the columns of Transitions, in every release.
const (
	sessionColumn = 1
	nodeColumn    = 2
	stateColumn   = 4
)

func (d *database) salvage(session, after int64, yield func([]entry, error) bool) {
	isChange := func(row sqlitefile.Row) bool {
		return len(row.Values) > stateColumn && row.Values[0] == nil && row.Values[sessionColumn] == any(session) &&
			!slices.ContainsFunc([]int{nodeColumn, stateColumn}, func(i int) bool { _, isWhole := row.Values[i].(int64); return !isWhole })
	}
	saved := 0
	for row := range d.Salvage(after, isChange) {
		if saved++; !yield([]entry{{row.ID, row.Values[nodeColumn].(int64), row.Values[stateColumn].(int64)}}, nil) {
			return
		}
	}
	l := d.log
	l.cut("part of the database is lost, so whatever this run did after its first %s is missing", plural.Count(l.records, "change"))
	if saved > 0 {
		l.notes = append(l.notes, fmt.Sprintf("the last %d of those come from pages that the database no longer lists, and some between them may be missing", saved))
	}
}

func (d *database) eachRow(use func(*sql.Rows) error, query string, args ...any) (err error) {
	rows, err := d.Query(query, args...)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, rows.Close()) }()
	for rows.Next() {
		if err := use(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (l *Log) badDatabase(err error) error {
	if sqlitefile.IsDamage(err) {
		return fmt.Errorf("%s: cannot read the log: the database was cut short or damaged, and its tree is in the part that is lost", l.name)
	}
	return fmt.Errorf("%s: cannot read the log: %w", l.name, err)
}
