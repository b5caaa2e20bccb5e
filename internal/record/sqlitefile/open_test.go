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
