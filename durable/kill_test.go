package durable_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/durable"
)

var (
	kills = flag.Int("kills", 20, "how many processes TestKills kills")
	seed  = flag.Uint64("seed", 1, "of the moments at which it does")
)

const victimsFolder, victimsRun = "TICKTREE_VICTIM_FOLDER", "TICKTREE_VICTIM_RUN"

func TestMain(m *testing.M) {
	if folder := os.Getenv(victimsFolder); folder != "" {
		log.Fatal(beVictim(folder, os.Getenv(victimsRun)))
	}
	os.Exit(m.Run())
}

// beVictim starts one run itself, and serves all others, until it is killed.
func beVictim(folder, id string) error {
	db, err := durable.Open(filepath.Join(folder, "runs.db"))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute) // in case the test dies first
	defer cancel()
	tree := ledgerTree(folder, id)
	go func() {
		if status, err := db.Run(ctx, id, newOrder(tree, id)); err != nil && !errors.Is(err, durable.ErrCancelled) {
			log.Fatal(status, err)
		}
	}()
	return db.Serve(ctx, func(string) *bt.Instance { return tree.New() })
}

func addLine(folder string, words ...any) error {
	file, err := os.OpenFile(filepath.Join(folder, "ledger"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = fmt.Fprintln(file, words...)
		err = errors.Join(err, file.Close())
	}
	return err
}

// A posting is the next of its lane, so its run, lane and number say which effect it is for, apart from any StepID.
type posting struct {
	Order           bt.In[string] `port:"order" default:"{order}"`
	Lane            bt.In[string] `port:"lane"`
	N               bt.InOut[int] `port:"n"`
	folder, process string
}

func (p *posting) Run(_ context.Context, c *bt.Context) error {
	n := p.N.Get(c)
	err := addLine(p.folder, p.process, c.StepID(), p.Order.Get(c)+"/"+p.Lane.Get(c), n)
	time.Sleep(rand.N(time.Millisecond))
	if p.N.Set(c, n+1); err == nil && n%3 == 1 {
		err = errors.New("declined")
	}
	return err
}

var lanes = map[string]int{"left": 4, "right": 3, "undo": 2}

func ledgerTree(folder, process string) *bt.Tree {
	lane := func(name string, steps int) bt.Node {
		post := bt.Async("Post", posting{folder: folder, process: process}).With("lane", name).With("n", "{"+name+"}")
		return bt.Repeat(steps, bt.ForceSuccess(post))
	}
	return bt.MustCompile(bt.Finally(bt.Sequence(
		bt.Parallel(lane("left", 3), bt.Sequence(bt.Sleep(2*time.Millisecond), lane("right", 3))),
		bt.Timeout(time.Hour, bt.WaitForEvent("approval")),
		lane("left", 1),
	), lane("undo", 2)))
}

func newOrder(tree *bt.Tree, id string) *bt.Instance {
	in := tree.New()
	in.Set("order", id)
	for lane := range lanes {
		in.Set(lane, 0)
	}
	return in
}

// Two processes share a database, and one at a time is killed and replaced. This one approves and cancels their runs.
func TestKills(t *testing.T) {
	folder, random := t.TempDir(), rand.New(rand.NewPCG(*seed, 0))
	db, cancelled, answered := open(t, filepath.Join(folder, "runs.db")), map[string]bool{}, map[string]bool{}
	answer := func() (runs []durable.Info) {
		runs, err := db.List(t.Context())
		must(t, err)
		for _, run := range runs {
			if answered[run.ID] {
				continue
			}
			if answered[run.ID], cancelled[run.ID] = true, random.IntN(4) == 0; cancelled[run.ID] {
				must(t, db.Cancel(t.Context(), run.ID))
			} else {
				must(t, db.Send(t.Context(), run.ID, "approval", nil))
			}
		}
		return runs
	}
	var victims [2]*victim
	for i := range *kills {
		which := random.IntN(len(victims))
		victims[which].kill(t, folder)
		victims[which] = newVictim(t, folder, fmt.Sprint("order-", i))
		if random.IntN(8) > 0 { // or else the next may be killed as it opens the database
			victims[which].awaitStep(t, folder)
		}
		time.Sleep(time.Duration(random.IntN(8000)) * time.Microsecond)
		answer()
	}
	for _, v := range victims {
		v.kill(t, folder)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	tree := ledgerTree(folder, "last")
	ends := map[string]int{}
	for _, run := range answer() {
		in := tree.New()
		status, err := db.Run(ctx, run.ID, in)
		if cancelled[run.ID] && !errors.Is(err, durable.ErrCancelled) || !cancelled[run.ID] && (status != bt.Success || err != nil) {
			t.Fatalf("%s ended as %v with the error %v", run.ID, status, err)
		}
		for lane, steps := range lanes {
			if !cancelled[run.ID] || lane == "undo" {
				holds(t, in, lane, steps)
				ends[run.ID+"/"+lane] = steps
			}
		}
	}
	audit(t, folder, ends)
}

type victim struct {
	*exec.Cmd
	name   string
	output strings.Builder
}

func newVictim(t *testing.T, folder, name string) *victim {
	v := &victim{Cmd: exec.CommandContext(t.Context(), os.Args[0]), name: name}
	v.Env, v.Stderr = append(os.Environ(), victimsFolder+"="+folder, victimsRun+"="+name), &v.output
	must(t, v.Start())
	return v
}

func (v *victim) awaitStep(t *testing.T, folder string) {
	for began := time.Now(); time.Since(began) < 30*time.Second; time.Sleep(time.Millisecond) {
		if ledger, _ := os.ReadFile(filepath.Join(folder, "ledger")); strings.Contains(string(ledger), " "+v.name+"/") {
			return
		}
	}
	v.kill(t, folder)
	t.Fatal("no step was launched")
}

func (v *victim) kill(t *testing.T, folder string) {
	if v == nil {
		return
	}
	must(t, addLine(folder, v.name, "killed"))
	_ = v.Process.Kill()
	if _ = v.Wait(); v.output.Len() > 0 {
		t.Fatal(v.output.String())
	}
}

// audit reads the ledger as one that honours StepIDs would have, and holds it to the law of steps.
func audit(t *testing.T, folder string, ends map[string]int) {
	type launch struct {
		process, id, lane string
		n                 int
	}
	ledger, err := os.ReadFile(filepath.Join(folder, "ledger"))
	must(t, err)
	killed, byID, effects, repeats := map[string]bool{}, map[string]launch{}, map[string]int{}, 0
	for line := range strings.Lines(string(ledger)) {
		var l launch
		if _, _ = fmt.Sscan(line, &l.process, &l.id, &l.lane, &l.n); l.id == "killed" {
			killed[l.process] = true
			continue
		}
		before, isRepeat := byID[l.id]
		switch byID[l.id] = l; {
		case !isRepeat && l.n != effects[l.lane]:
			t.Errorf("an effect was doubled or lost, after %d in its lane: %s", effects[l.lane], line)
		case !isRepeat:
			effects[l.lane]++
		case before.lane != l.lane || before.n != l.n:
			t.Errorf("a step had other inputs before, %+v: %s", before, line)
		case l.n != effects[l.lane]-1:
			t.Errorf("a step ran again after the tree had acted on it: %s", line)
		case !killed[before.process]:
			t.Errorf("a step ran again while %s lived: %s", before.process, line)
		default:
			repeats++
		}
	}
	for lane, want := range ends {
		if effects[lane] != want {
			t.Errorf("%s has %d effects, want %d", lane, effects[lane], want)
		}
	}
	t.Logf("%d kills; %d steps, which ran again %d times", len(killed), len(byID), repeats)
	if len(byID) < *kills || *kills >= 100 && repeats == 0 {
		t.Error("the kills did not meet any work")
	}
}
