package btlog

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

const tree = `<root><BehaviorTree ID="M"><Inverter name="i" _uid="1"><A name="a" _uid="2"/></Inverter></BehaviorTree></root>`

var run = []transition.Change{
	{At: 0, UID: 1, Status: spec.Running},
	{At: time.Microsecond, UID: 2, Status: spec.Running},
	{At: time.Hour, UID: 2, Status: spec.Idle},
	{At: time.Hour + time.Microsecond, UID: 1, Status: spec.Idle},
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func logFile(tb testing.TB, changes ...transition.Change) []byte {
	tb.Helper()
	var head bytes.Buffer
	must(tb, WriteHead(&head, []byte(tree), time.UnixMicro(7)))
	data := head.Bytes()
	for _, c := range changes {
		var err error
		data, err = AppendRecord(data, c)
		must(tb, err)
	}
	return data
}

func readAll(l *Log, err error) (changes []transition.Change, notes string, _ error) {
	if err != nil {
		return nil, "", err
	}
	for err == nil {
		var c transition.Change
		if c, err = l.NextChange(); err == nil {
			changes = append(changes, c)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return changes, strings.Join(l.Notes(), "\n"), errors.Join(err, l.Close())
}

func TestFileLayout(t *testing.T) {
	got := logFile(t, transition.Change{At: 0x060504030201 * time.Microsecond, UID: 0x0807, Status: spec.Failure})
	want := "BTCPP4-FileLogger2\x01" + string(rune(len(tree))) + "\x00\x00\x00" + tree + "\x07\x00\x00\x00\x00\x00\x00\x00" + "\x01\x02\x03\x04\x05\x06\x07\x08\x03"
	if string(got) != want {
		t.Errorf("got %q", got)
	}
	if _, err := AppendRecord(nil, transition.Change{At: 9 * 365 * 24 * time.Hour}); err == nil {
		t.Error("a time wrapped")
	}
}

func TestAFileCutAnywhere(t *testing.T) {
	whole, head := logFile(t, run...), len(logFile(t))
	for size := 1; size <= len(whole); size++ {
		changes, notes, err := readAll(Read(bytes.NewReader(whole[:size]), "x", stock.Catalog))
		switch {
		case KindOf(whole[:min(size, HeadSize)]) != File:
			t.Errorf("%d bytes are not recognised", size)
		case size < head:
			if err == nil || !strings.HasPrefix(err.Error(), "x: the log was cut short in") {
				t.Errorf("%d bytes: %v", size, err)
			}
		case err != nil || !slices.Equal(changes, run[:(size-head)/recordSize]) || ((size-head)%recordSize != 0) != strings.Contains(notes, "cut short"):
			t.Errorf("%d bytes: %v, %q, %v", size, changes, notes, err)
		}
	}
}

func TestZerosInTheTreeAreDamage(t *testing.T) {
	data := logFile(t, run...)
	data[30] = 0
	if _, _, err := readAll(Read(bytes.NewReader(data), "x", stock.Catalog)); err == nil || !strings.Contains(err.Error(), "x: the log is damaged in its tree") {
		t.Errorf("got %v", err)
	}
}

func TestDamagedFiles(t *testing.T) {
	size := len(logFile(t, run...))
	for at, want := range map[int]string{
		0: "not a .btlog", 18: "has format 255", 22: "a length of -", 23: "x (its tree):1:",
		size - 2: "record 4 names node 65281", size - 1: "record 4 has the unknown status 255",
	} {
		data := logFile(t, run...)
		data[at] = 0xff
		if _, _, err := readAll(Read(bytes.NewReader(data), "x", stock.Catalog)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("byte %d: got %v, want %s", at, err, want)
		}
	}
}

func TestTicksComeWithTheirLimits(t *testing.T) {
	l, err := Read(bytes.NewReader(logFile(t, run...)), "x", stock.Catalog)
	must(t, err)
	for _, want := range []spec.Status{spec.Running, spec.Skipped} {
		if tick, err := l.Next(); err != nil || tick.Status != want {
			t.Fatalf("got %+v, %v; want %v", tick, err, want)
		}
	}
	if _, err := l.Next(); !errors.Is(err, io.EOF) {
		t.Errorf("got %v at the end", err)
	}
	for _, want := range []string{"ticks are inferred", "no entries", "halt of the tree, after tick 1"} {
		if !strings.Contains(strings.Join(l.Notes(), "\n"), want) {
			t.Errorf("%q lacks %q", l.Notes(), want)
		}
	}
}

// databaseFile holds run as session 9, after another session, and then whatever change does.
func databaseFile(t testing.TB, change string) string {
	t.Helper()
	draft := filepath.Join(t.TempDir(), "draft")
	db, err := sql.Open("sqlite", draft)
	must(t, err)
	script := `PRAGMA page_size = 512; PRAGMA synchronous = OFF; BEGIN;
		CREATE TABLE Definitions (session_id INTEGER PRIMARY KEY AUTOINCREMENT, date TEXT NOT NULL, xml_tree TEXT NOT NULL);
		CREATE TABLE Transitions (timestamp INTEGER PRIMARY KEY NOT NULL, session_id INTEGER NOT NULL, node_uid INTEGER NOT NULL, duration INTEGER, state INTEGER NOT NULL);
		INSERT INTO Definitions VALUES (3, 'then', '<root/>'), (9, 'now', '` + tree + `');
		INSERT INTO Transitions VALUES (5, 3, 77, 0, 1);`
	for _, c := range run {
		script += fmt.Sprintf("INSERT INTO Transitions VALUES (%d, 9, %d, 0, %d);", 1000+c.At.Microseconds(), c.UID, c.Status)
	}
	_, err = db.Exec(script + change + ";COMMIT")
	must(t, errors.Join(err, db.Close()))
	path := filepath.Join(filepath.Dir(draft), "a #1 100%.db3")
	must(t, os.Rename(draft, path))
	return path
}

func TestTheNewestSessionIsRead(t *testing.T) {
	path := databaseFile(t, "")
	before, err := os.ReadFile(path)
	must(t, err)
	changes, notes, err := readAll(OpenDatabase(path, "x", 0, stock.Catalog))
	if err != nil || !slices.Equal(changes, run) || notes != "it holds 2 runs, and this is run 2 (now); --run chooses another: 1 (then)" {
		t.Errorf("got %v, %q, %v", changes, notes, err)
	}
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) || KindOf(before[:HeadSize]) != Database {
		t.Error("the file changed, or is not recognised")
	}
	if _, err := OpenDatabase(path, "x", 3, stock.Catalog); err == nil || err.Error() != "x: there is no run 3; it holds 2 runs: 1 (then), 2 (now)" {
		t.Errorf("run 3 gave %v", err)
	}
}

func TestALongSessionIsReadWhole(t *testing.T) {
	changes, _, err := readAll(OpenDatabase(databaseFile(t, `WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i+1 FROM n WHERE i < 10000)
		INSERT INTO Transitions SELECT 2000+i, 9, 2, 0, 2 FROM n`), "x", 0, stock.Catalog))
	if err != nil || len(changes) != 10000+len(run) {
		t.Errorf("got %d changes, %v", len(changes), err)
	}
}

func TestDamagedDatabases(t *testing.T) {
	for change, want := range map[string]string{
		"DROP TABLE Transitions":                            "is not a BehaviorTree.CPP log",
		"DELETE FROM Definitions":                           "has no sessions",
		"DELETE FROM Definitions WHERE session_id = 9":      "there is no <BehaviorTree>",
		"UPDATE Transitions SET node_uid = 3":               "record 1 names node 3",
		"UPDATE Transitions SET state = 257":                "unknown status 257",
		"UPDATE Transitions SET state = 'x'":                "not a whole number",
		"INSERT INTO Transitions VALUES (9e18, 9, 1, 0, 1)": "record 5 has a time that is out of range",
	} {
		if _, _, err := readAll(OpenDatabase(databaseFile(t, change), "x", 0, stock.Catalog)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", change, err, want)
		}
	}
}
