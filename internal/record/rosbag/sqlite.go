package rosbag

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/record/mcap"
	"github.com/ticktree/ticktree/internal/record/sqlitefile"
)

func hasBagTables(db *sqlitefile.DB) bool {
	var tables int
	err := db.QueryRow(`SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name IN ('topics', 'messages')`).Scan(&tables)
	return err == nil && tables == 2
}

func (r *reader) readDatabase(path string) error {
	db, err := sqlitefile.Open(path)
	if err != nil {
		return fmt.Errorf("%w: %w", errCut, err)
	}
	defer func() { _ = db.Close() }()
	if !hasBagTables(db) {
		return errors.New("this database is not a ROS 2 bag: it lacks the tables topics and messages")
	}
	r.notes = append(r.notes, db.Notes...)
	ids, err := r.topicIDs(db)
	if err == nil && len(ids) > 0 {
		var last int64
		if last, err = r.readMessages(db, ids); sqlitefile.IsDamage(err) {
			r.salvage(db, ids, last)
		}
	}
	if sqlitefile.IsDamage(err) {
		return fmt.Errorf("%w: a page of it is missing or damaged", errCut)
	}
	return err
}

func (r *reader) topicIDs(db *sqlitefile.DB) (ids []any, err error) {
	rows, err := db.Query(`SELECT id, substr(name, 1, 1000), substr(serialization_format, 1, 100) FROM topics WHERE type = ? LIMIT 1000`, r.Type)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		id, topic := int64(0), mcap.Channel{Type: r.Type}
		if err := rows.Scan(&id, &topic.Topic, &topic.Encoding); err != nil {
			return nil, err
		}
		if r.wants(topic) {
			ids = append(ids, id)
		}
	}
	return ids, rows.Err()
}

// readMessages visits every row, since no bag has an index by topic. But a row's topic comes before its data,
// so the pages that hold the bulk of a large message are never read.
func (r *reader) readMessages(db *sqlitefile.DB, ids []any) (last int64, err error) {
	rows, err := db.Query(`SELECT rowid, length(data), CASE WHEN length(data) <= ? THEN data END FROM messages NOT INDEXED
		WHERE topic_id IN (?`+strings.Repeat(",?", len(ids)-1)+`) ORDER BY rowid`, append([]any{mcap.MaxMessage}, ids...)...)
	if err != nil {
		return 0, err
	}
	defer func() { _ = rows.Close() }()
	for !r.isFatal && rows.Next() {
		var size sql.NullInt64
		var data sql.RawBytes
		if err := rows.Scan(&last, &size, &data); err != nil {
			return last, err
		}
		if size.Int64 > mcap.MaxMessage {
			return last, fmt.Errorf("a message has a length of %d bytes; the limit is %d MiB", size.Int64, mcap.MaxMessage>>20)
		}
		r.message(data)
	}
	return last, rows.Err()
}

// salvage takes the messages after a row from the pages that a file which was cut short no longer lists.
func (r *reader) salvage(db *sqlitefile.DB, ids []any, after int64) {
	const topicColumn, dataColumn = 1, 3
	isOurs := func(row sqlitefile.Row) bool {
		if len(row.Values) != dataColumn+1 {
			return false
		}
		id, hasID := row.Values[topicColumn].(int64)
		_, hasData := row.Values[dataColumn].([]byte)
		return hasID && hasData && slices.Contains(ids, any(id))
	}
	for row := range db.Salvage(after, isOurs) {
		r.message(row.Values[dataColumn].([]byte))
	}
}
