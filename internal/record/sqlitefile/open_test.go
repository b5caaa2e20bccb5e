package sqlitefile

import (
	"database/sql"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func contents(tb testing.TB, folder string) map[string]string {
	tb.Helper()
	entries, err := os.ReadDir(folder)
	must(tb, err)
	files := map[string]string{}
	for _, e := range entries {
		data, err := os.ReadFile(filepath.Join(folder, e.Name()))
		must(tb, err)
		files[e.Name()] = string(data)
	}
	return files
}

const (
	create = `PRAGMA synchronous = OFF; PRAGMA page_size = 512; CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER, words TEXT);`
	fill   = `WITH RECURSIVE c(i) AS (SELECT 1 UNION SELECT i+1 FROM c WHERE i < 3000) INSERT INTO t SELECT NULL, -i*i, 'some words' FROM c;`
)

// crashAfter returns the files of the database "a #1%" as a crash at the end of a script leaves them.
func crashAfter(tb testing.TB, script string) map[string]string {
	tb.Helper()
	folder := tb.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(folder, "draft"))
	must(tb, err)
	defer func() { must(tb, db.Close()) }()
	conn, err := db.Conn(tb.Context())
	must(tb, err)
	defer func() { must(tb, conn.Close()) }()
	_, err = conn.ExecContext(tb.Context(), script)
	must(tb, err)
	files := map[string]string{}
	for name, data := range contents(tb, folder) {
		if !strings.HasSuffix(name, "-shm") {
			files[strings.Replace(name, "draft", testName, 1)] = data
		}
	}
	return files
}

const testName = "a #1%"

func lay(tb testing.TB, files map[string]string) (path string) {
	tb.Helper()
	folder := tb.TempDir()
	for name, data := range files {
		must(tb, os.WriteFile(filepath.Join(folder, name), []byte(data), 0o400))
	}
	return filepath.Join(folder, testName)
}

func countRows(db *DB) (count int, err error) {
	rows, err := db.Query(`SELECT n FROM t WHERE n = -id*id`)
	if err != nil {
		return 0, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		count++
	}
	return count, rows.Err()
}

func TestAFileIsReadAsItWasLeftAndNotChanged(t *testing.T) {
	const wal = `PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0;`
	for name, c := range map[string]struct {
		script, note string
		lost         string // the suffix of a file that was not copied
	}{
		"sound":       {script: create + fill},
		"merged WAL":  {script: create + wal + fill + `PRAGMA wal_checkpoint(TRUNCATE)`, lost: walSuffix},
		"WAL":         {script: create + wal + fill + `PRAGMA cache_size = 5; BEGIN; UPDATE t SET n = 0`, note: "was not closed"},
		"hot journal": {script: create + fill + `PRAGMA cache_size = 5; BEGIN; UPDATE t SET n = 0;` + fill, note: "middle of a write"},
	} {
		t.Run(name, func(t *testing.T) {
			files := crashAfter(t, c.script)
			if c.lost != "" {
				delete(files, testName+c.lost)
			}
			path := lay(t, files)
			db, err := Open(path)
			must(t, err)
			count, err := countRows(db)
			if notes := strings.Join(db.Notes, "\n"); err != nil || count != 3000 || !strings.Contains(notes, c.note) || (notes == "") != (c.note == "") {
				t.Errorf("got %d rows, %q, %v", count, notes, err)
			}
			during := contents(t, filepath.Dir(path))
			if must(t, db.Close()); !maps.Equal(files, during) || !maps.Equal(files, contents(t, filepath.Dir(path))) {
				t.Error("the folder changed")
			}
		})
	}
}

func TestAFileThatWasCutGivesItsFirstRows(t *testing.T) {
	whole := crashAfter(t, create+fill)[testName]
	db, err := Open(lay(t, map[string]string{testName: whole[:len(whole)-700]}))
	must(t, err)
	defer func() { must(t, db.Close()) }()
	if count, err := countRows(db); count < 2900 || !IsDamage(err) || len(db.Notes) != 1 || !strings.Contains(db.Notes[0], "cut short") {
		t.Errorf("got %d rows, %q, %v", count, db.Notes, err)
	}
}

func TestSalvageReadsLeavesAndLongRows(t *testing.T) {
	whole := crashAfter(t, create+`INSERT INTO t VALUES (NULL, -1, printf('%.2000c', 'x'));`+
		`WITH RECURSIVE c(i) AS (SELECT 2 UNION SELECT i+1 FROM c WHERE i < 3000) INSERT INTO t SELECT NULL, -i*i, 'some words' FROM c`)[testName]
	db, err := Open(lay(t, map[string]string{testName: whole[:len(whole)/4]}))
	must(t, err)
	defer func() { must(t, db.Close()) }()
	var count int64
	for row := range db.Salvage(0, func(r Row) bool { return len(r.Values) == 3 }) {
		words := "some words"
		if count++; count == 1 {
			words = strings.Repeat("x", 2000)
		}
		if row.ID != count || row.Values[1] != -count*count || string(row.Values[2].([]byte)) != words {
			t.Fatalf("row %d is %v", count, row)
		}
	}
	if reached, _ := countRows(db); count < 600 || int64(reached) >= count {
		t.Errorf("%d rows were salvaged, and a query reaches %d", count, reached)
	}
}

func FuzzOpen(f *testing.F) {
	few := strings.Replace(fill, "3000", "80", 1)
	for _, script := range []string{few, `PRAGMA journal_mode = WAL;` + few, few + `PRAGMA cache_size = 1; BEGIN; UPDATE t SET n = 0;` + few} {
		files := crashAfter(f, create+script)
		f.Add(files[testName], files[testName+walSuffix], files[testName+journalSuffix])
		f.Add(files[testName][:len(files[testName])*3/4], "", files[testName+journalSuffix])
	}
	f.Fuzz(func(t *testing.T, main, wal, journal string) {
		files := map[string]string{testName: main, testName + walSuffix: wal, testName + journalSuffix: journal}
		maps.DeleteFunc(files, func(_, data string) bool { return data == "" })
		path := lay(t, files)
		if db, err := Open(path); err == nil {
			_, _ = countRows(db)
			last := int64(0)
			for row := range db.Salvage(last, func(Row) bool { return true }) {
				if row.ID <= last {
					t.Errorf("row %d comes after row %d", row.ID, last)
				}
				last = row.ID
			}
			must(t, db.Close())
		}
		if !maps.Equal(files, contents(t, filepath.Dir(path))) {
			t.Error("the folder changed")
		}
	})
}
