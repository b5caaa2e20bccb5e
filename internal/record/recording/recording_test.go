package recording

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record/btlog"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const tree = `<root><BehaviorTree ID="M"><A name="a" _uid="1"/></BehaviorTree></root>`

// oneTick gives the same run in each format.
func oneTick(t *testing.T) map[string][]byte {
	var head bytes.Buffer
	must(t, btlog.WriteHead(&head, []byte(tree), time.Unix(1700000000, 0)))
	log, err := btlog.AppendRecord(head.Bytes(), transition.Change{At: time.Second, UID: 1, Status: spec.Success})
	must(t, err)

	path := filepath.Join(t.TempDir(), "db")
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.Exec(`BEGIN; CREATE TABLE Definitions AS SELECT 1 session_id, 'now' date, '` + tree + `' xml_tree;
		CREATE TABLE Transitions AS SELECT 1700000001000000 timestamp, 1 session_id, 1 uid, 2 state; COMMIT`)
	must(t, errors.Join(err, db.Close()))
	database, err := os.ReadFile(path)
	must(t, err)

	return map[string][]byte{"log": log, "database": database, "trace": []byte(
		`{"ticktree":1,"began":"2023-11-14T22:13:21Z","nodes":[{"uid":1,"parent":0,"type":"A","name":"a","path":"a"}]}` + "\n" +
			`{"tick":1,"time":0,"status":"SUCCESS","events":[{"uid":1,"event":"start","status":"SUCCESS"}]}` + "\n")}
}

func TestEveryFormatOpensUnderAnyNameAndCompressed(t *testing.T) {
	files, temporary := oneTick(t), t.TempDir()
	path := filepath.Join(t.TempDir(), "tree.xml")
	t.Setenv("TMPDIR", temporary)
	o := Options{LogTypes: func() (*catalog.Catalog, error) { return stock.Catalog, nil }}
	for format, plain := range files {
		var zipped bytes.Buffer
		zipper := gzip.NewWriter(&zipped)
		_, err := zipper.Write(plain)
		must(t, errors.Join(err, zipper.Close()))
		for _, data := range [][]byte{plain, zipped.Bytes()} {
			must(t, os.WriteFile(path, data, 0o600))
			r, err := Open(path, o)
			must(t, err)
			tick, err := r.Source.Next()
			_, end := r.Source.Next()
			if r.Close(); !Is(path) || err != nil || tick.Status != spec.Success || !errors.Is(end, io.EOF) || r.Source.Header().Began.Unix() != 1700000001 {
				t.Errorf("%s: got %+v, %v, %v, begun at %v", format, tick, err, end, r.Source.Header().Began)
			}
			second := o
			second.Run = 2
			if _, err := Open(path, second); err == nil || !strings.HasPrefix(err.Error(), path+": there is no run 2; it holds 1 run") {
				t.Errorf("%s: run 2 gave %v", format, err)
			}
		}
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}

func TestIs(t *testing.T) {
	for _, c := range []struct {
		name, content string
		want          bool
	}{
		{"a.jsonl", "\ufeff\n" + tree, false}, {"a", "\xff\xfe<\x00r\x00", false}, {"a.xml", "oops", false}, {"a.xml", "", false},
		{"a.xml", "S", false}, {"a.log", "oops", true}, {"a.db", "", true}, {"a.xml", "\xff\xfe{\x00\"\x00t\x00i\x00c\x00k\x00\"\x00:\x00", true},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if must(t, os.WriteFile(path, []byte(c.content), 0o600)); Is(path) != c.want {
			t.Errorf("%+v", c)
		}
	}
}
