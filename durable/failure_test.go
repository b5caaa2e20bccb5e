package durable_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/durable"
)

type (
	address  struct{ Street string }
	stranger struct{ Name string }
)

type passOn struct {
	To   bt.In[address] `port:"to" default:"{to}"`
	Note bt.Out[any]    `port:"note" default:"{note}"`
	note *any
}

func (p *passOn) Run(_ context.Context, c *bt.Context) error {
	if *p.note == nil {
		p.Note.Set(c, p.To.Get(c))
	} else {
		p.Note.Set(c, *p.note)
	}
	return nil
}

func TestAValueThatCannotBeStored(t *testing.T) {
	test(t, func(r *rig) {
		note := any(make(chan int))
		tree := bt.MustCompile(bt.Sequence(r.step("a", takes(0)), bt.WaitForEvent("go"), bt.Async("PassOn", passOn{note: &note}), r.step("b", takes(0))))
		in := tree.New()
		in.Set("callback", func() {})
		r.fails(`cannot save entry "callback"`, in)
		r.launched()

		r.putsAside(time.Second, tree.New())
		says(r, r.db.Set(r.Context(), "run", "to", stranger{}), `the value for "to": it is a durable_test.stranger, and no port`)
		says(r, r.db.Send(r.Context(), "run", "go", func() {}), `the value for "go"`)
		must(r, r.db.Set(r.Context(), "run", "to", address{"Elm"}))
		must(r, r.db.Set(r.Context(), "run", "earlier", [][]address{{{"Oak"}}}))
		must(r, r.db.Send(r.Context(), "run", "go", time.Now()))
		r.fails(`cannot store port "note" of PassOn`, tree.New())

		in = tree.New()
		in.Inbox().Set("callback", func() {})
		r.fails(`cannot save entry "callback"`, in)
		r.launched("a")

		note, in = nil, tree.New()
		r.ends(bt.Success, in)
		holds(r, in, "note", address{"Elm"})
		r.launched("a", "b")
	})
}

// bySQL opens a database as another program would.
func bySQL(t testing.TB, path string) *sql.DB {
	db, err := sql.Open("sqlite", path+"?_pragma=busy_timeout(5000)")
	must(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func execute(t testing.TB, db *sql.DB, statement string) {
	t.Helper()
	_, err := db.Exec(statement)
	must(t, err)
}

// plainRig goes by real time, as SQLite's waits do.
func plainRig(t *testing.T) *rig {
	r := &rig{T: t, path: filepath.Join(t.TempDir(), "runs.db")}
	r.db = open(t, r.path)
	return r
}

func TestALockedDatabase(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits five seconds for the lock")
	}
	r := plainRig(t)
	other, ids := bySQL(t, r.path), []string{}
	tree := bt.MustCompile(bt.Sequence(r.step("a", func(_ context.Context, c *bt.Context) (err error) {
		if ids = append(ids, c.StepID()); len(ids) == 1 {
			_, err = other.Exec(`BEGIN IMMEDIATE`)
		}
		return err
	}), r.step("b", takes(0))))
	r.fails("another program keeps the database locked", tree.New())
	r.launched("a")
	execute(t, other, `ROLLBACK`)
	r.db = open(t, r.path) // the first still lives, and lets go of the run when it can
	r.ends(bt.Success, tree.New())
	if r.launched("a", "a", "b"); ids[0] != ids[1] {
		t.Error(ids)
	}
}

func TestAFileThatIsNotOursIsLeftAlone(t *testing.T) {
	for want, write := range map[string]func(path string){
		"damaged, or is none": func(path string) { must(t, os.WriteFile(path, bytes.Repeat([]byte("Dear diary. "), 100), 0o600)) },
		"not a database of durable runs": func(path string) {
			execute(t, bySQL(t, path), `CREATE TABLE runs (miles)`)
		},
		"its schema has version 2": func(path string) {
			must(t, open(t, path).Close())
			execute(t, bySQL(t, path), `PRAGMA user_version = 2; PRAGMA wal_checkpoint`)
		},
		"the database is damaged": func(path string) {
			must(t, open(t, path).Close())
			must(t, os.Truncate(path, 5000))
		},
	} {
		path := filepath.Join(t.TempDir(), "runs.db")
		write(path)
		before, _ := os.ReadFile(path)
		_, err := durable.Open(path)
		says(t, err, want)
		if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
			t.Errorf("%s: the file was changed", want)
		}
	}
	for _, path := range []string{"", ":memory:", t.TempDir(), filepath.Join(t.TempDir(), "no", "runs.db")} {
		_, err := durable.Open(path)
		says(t, err, "durable: cannot open "+path)
	}
}

// Whichever page is overwritten, a run either goes on rightly or gives an error. It never begins again.
func TestADamagedDatabase(t *testing.T) {
	const pageSize = 4096
	test(t, func(r *rig) {
		tree := bt.MustCompile(bt.Sequence(r.step("a", takes(0)), bt.WaitForEvent("go"), r.step("b", takes(0))))
		r.putsAside(time.Second, tree.New())
		must(r, r.db.Send(r.Context(), "run", "go", nil))
		must(r, r.db.Close())
		sound, err := os.ReadFile(r.path)
		must(r, err)
		state, refused := bytes.Index(sound, []byte("ticktree\x04")), 0
		damages := [][2]int{{state + 30, state + 31}}
		for at := 0; at < len(sound); at += pageSize {
			damages = append(damages, [2]int{at, at + pageSize})
		}
		for _, entry := range regexp.MustCompile(`\x03\x13\x09run`).FindAllIndex(sound, -1) { // of the index of IDs
			damages = append(damages, [2]int{entry[1] - 1, entry[1]})
		}
		if len(damages) != len(sound)/pageSize+2 {
			r.Fatal("the index was not found")
		}
		for _, damage := range damages {
			data, path := slices.Clone(sound), filepath.Join(r.TempDir(), "runs.db")
			copy(data[damage[0]:], bytes.Repeat([]byte{0xa5}, damage[1]-damage[0]))
			must(r, os.WriteFile(path, data, 0o600))
			r.launches = nil
			status := bt.Idle
			if r.db, err = durable.Open(path); err == nil {
				status, err = r.runFor(time.Minute, tree.New())
				must(r, r.db.Close())
			}
			if err != nil {
				refused++
				says(r, err, "damaged")
			}
			if slices.Contains(r.launches, "a") || err == nil && status != bt.Success {
				r.Errorf("with damage at %v, it launched %q and gave %v", damage, r.launches, status)
			}
		}
		if refused < 3 {
			r.Errorf("only %d were refused", refused)
		}
	})
}

func TestAnotherProgramSeesAStepBeforeItsLaunchAndItsResultBeforeTheTreeActs(t *testing.T) {
	r := plainRig(t)
	other := bySQL(t, r.path)
	isStored := func(column, id string) (is bool) {
		return other.QueryRow(`SELECT instr(`+column+`, CAST(? AS BLOB)) > 0 FROM runs`, id).Scan(&is) == nil && is
	}
	var id string
	r.ends(bt.Success, bt.MustCompile(bt.Repeat(20, bt.Sequence(
		r.step("a", func(_ context.Context, c *bt.Context) error {
			if id = c.StepID(); !isStored("state", id) {
				t.Errorf("%s was launched before it was stored", id)
			}
			return nil
		}),
		bt.ConditionFunc("HasItsResult", func(*bt.Context) bool { return isStored("outcomes", id) }),
	))).New())
}

func TestAFaultIsStillOneWhenItIsGivenAgain(t *testing.T) {
	test(t, func(r *rig) {
		tree := bt.MustCompile(r.step("a", func(context.Context, *bt.Context) error { panic("no stock") }))
		_, first := r.runFor(time.Minute, tree.New())
		status, again := r.runFor(time.Minute, tree.New())
		if _, isFault := errors.AsType[*bt.Fault](again); status != bt.Failure || !isFault || again.Error() != first.Error() {
			r.Errorf("it gave %v, and then %v and %#v", first, status, again)
		}
		r.launched("a")
	})
}
