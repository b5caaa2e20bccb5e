// Package baggen writes small ROS 2 bags for tests.
package baggen

import (
	"bytes"
	"database/sql"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	_ "modernc.org/sqlite" // the driver
)

// LogType is the type of Nav2's log.
const LogType = "nav2_msgs/msg/BehaviorTreeLog"

// A Message is one of a bag.
type Message struct {
	Topic, Type string
	Data        []byte
}

// A Change is an entry of Nav2's log.
type Change struct {
	At       time.Time
	Name     string
	UID      int // 0 for a release that has none
	From, To string
}

var order = binary.LittleEndian

// Log returns a message of Nav2's log.
func Log(changes []Change) Message {
	cdr := []byte{0, 1, 0, 0}
	number := func(size, n int) {
		cdr = append(cdr, make([]byte, -len(cdr)&(size-1))...)
		cdr = append(cdr, order.AppendUint32(nil, uint32(n))[:size]...)
	}
	text := func(s string) {
		number(4, len(s)+1)
		cdr = append(append(cdr, s...), 0)
	}
	cdr = append(cdr, make([]byte, 8)...)
	number(4, len(changes))
	for _, c := range changes {
		number(4, int(c.At.Unix()))
		number(4, c.At.Nanosecond())
		if text(c.Name); c.UID != 0 {
			number(2, c.UID)
		}
		text(c.From)
		text(c.To)
	}
	return Message{"/behavior_tree_log", LogType, cdr}
}

var encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))

// Zstd compresses a file, a chunk or a message.
func Zstd(data []byte) []byte { return encoder.EncodeAll(data, nil) }

// SQLite writes a .db3.
func SQLite(path string, messages []Message) (err error) {
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	db.SetMaxOpenConns(1)
	exec := func(query string, args ...any) {
		if err == nil {
			_, err = db.Exec(query, args...)
		}
	}
	exec(`PRAGMA synchronous = OFF; CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT UNIQUE, type TEXT, serialization_format TEXT);
		CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB); BEGIN`)
	for i, m := range messages {
		exec(`INSERT OR IGNORE INTO topics VALUES(NULL, ?, ?, 'cdr')`, m.Topic, m.Type)
		exec(`INSERT INTO messages SELECT NULL, id, ?, ? FROM topics WHERE name = ?`, i, m.Data, m.Topic)
	}
	exec(`COMMIT`)
	return errors.Join(err, db.Close())
}

// Fields encodes the fields of an MCAP record. A string gets its length, and a []byte does not.
func Fields(fields ...any) (out []byte) {
	for _, field := range fields {
		if s, isText := field.(string); isText {
			out = append(order.AppendUint32(out, uint32(len(s))), s...)
		} else {
			out, _ = binary.Append(out, order, field)
		}
	}
	return out
}

// Record encodes an MCAP record.
func Record(op byte, fields ...any) []byte {
	content := Fields(fields...)
	return Fields(op, uint64(len(content)), content)
}

// Magic begins and ends an MCAP file.
const Magic = "\x89MCAP0\r\n"

// A Layout is a way to write MCAP.
type Layout struct {
	PerChunk    int // messages; 0 for no chunks
	Compression string
	NoSummary   bool
}

// MCAP returns a file.
func MCAP(messages []Message, l Layout) []byte {
	file, ids := append([]byte(Magic), Record(1, "ros2", "")...), map[string]uint16{}
	var schemas, channels, chunks []byte
	for batch := range slices.Chunk(messages, max(l.PerChunk, 1)) {
		var records []byte
		entries := map[uint16][]byte{}
		for _, m := range batch {
			if id := uint16(len(ids) + 1); ids[m.Topic] == 0 {
				schema, channel := Record(3, id, m.Type, "ros2msg", ""), Record(4, id, id, m.Topic, "cdr", "")
				ids[m.Topic], records = id, slices.Concat(records, schema, channel)
				schemas, channels = append(schemas, schema...), append(channels, channel...)
			}
			id := ids[m.Topic]
			entries[id] = append(entries[id], Fields(uint64(0), uint64(len(records)))...)
			records = append(records, Record(5, id, make([]byte, 20), m.Data)...)
		}
		if l.PerChunk == 0 {
			file = append(file, records...)
			continue
		}
		start, stored := uint64(len(file)), compress(records, l.Compression)
		file = append(file, Record(6, make([]byte, 16), uint64(len(records)), crc32.ChecksumIEEE(records), l.Compression, uint64(len(stored)), stored)...)
		end, indexes := uint64(len(file)), []byte{}
		for _, id := range slices.Sorted(maps.Keys(entries)) {
			indexes = append(indexes, Fields(id, uint64(len(file)))...)
			file = append(file, Record(7, id, string(entries[id]))...)
		}
		chunks = append(chunks, Record(8, make([]byte, 16), start, end-start, string(indexes), uint64(len(file))-end, l.Compression, uint64(len(stored)), uint64(len(records)))...)
	}
	file = append(file, Record(15, uint32(0))...)
	var summary uint64
	if !l.NoSummary {
		summary, file = uint64(len(file)), slices.Concat(file, schemas, channels, chunks)
	}
	return slices.Concat(file, Record(2, summary, make([]byte, 12)), []byte(Magic))
}

func compress(data []byte, how string) []byte {
	switch how {
	case "zstd":
		return Zstd(data)
	case "lz4":
		var out bytes.Buffer
		w := lz4.NewWriter(&out)
		_ = w.Apply(lz4.BlockSizeOption(lz4.Block64Kb))
		_, _ = w.Write(data) // a buffer takes anything
		_ = w.Close()
		return out.Bytes()
	}
	return data
}
