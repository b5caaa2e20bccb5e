package compat

import (
	"context"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
)

// testdata/2 has the second format of a saved instance, and a scenario and a trace with the fields for chance,
// events and cleanups. Its files must never be changed or made again.

func TestTheLaterScenariosPassAndTheirTraceReplays(t *testing.T) {
	command := buildCommand(t)
	if out := output(t, command, "test", "testdata/2"); !strings.HasSuffix(out, "\n2 passed, 0 failed\n") {
		t.Error(out)
	}
	output(t, command, "replay", "testdata/2/trace.jsonl", "testdata/2/tree.xml")
}

// release has no marshaling methods.
type release struct{ calls map[string]int }

func (r *release) OnStart(*bt.Context) bt.Status {
	r.calls = map[string]int{}
	return bt.Running
}

func (r *release) OnRunning(*bt.Context) bt.Status {
	if r.calls["running"]++; r.calls["running"] < 5 {
		return bt.Running
	}
	return bt.Success
}

func (*release) OnHalted(*bt.Context) {}

func secondInstance(t *testing.T, file string, stepID *string, options ...bt.Option) *bt.Instance {
	t.Helper()
	tree, err := btxml.Load("testdata/2/"+file, bt.Action("Release", release{}), bt.AsyncFunc("Charge", func(ctx context.Context, c *bt.Context) error {
		*stepID = c.StepID()
		<-ctx.Done()
		return nil
	}))
	if err != nil {
		t.Fatal(err)
	}
	in := tree.New(options...)
	t.Cleanup(func() { _ = in.Reset() })
	return in
}

func tickThrough(t *testing.T, in *bt.Instance, from, to int) (story []any) {
	t.Helper()
	defer in.Observe(func(e bt.Event) { story = append(story, e.Kind, e.Node.Path(), e.Status) })()
	for tick := from; tick < to; tick++ {
		if _, err := in.TickAt(time.Duration(tick) * 100 * time.Millisecond); err != nil {
			t.Fatal(err)
		}
	}
	synctest.Wait()
	return story
}

// secondAtTick3 runs the tree as far as it had come when it was saved.
func secondAtTick3(t *testing.T, stepID *string) *bt.Instance {
	in := secondInstance(t, "tree.xml", stepID, bt.WithSeed(7))
	in.Set("rooms", []int{1, 2, 4})
	in.Set("visited", 0)
	in.Set("tries", 0)
	if err := in.Send("bell", "postman"); err != nil {
		t.Fatal(err)
	}
	tickThrough(t, in, 0, 3)
	return in
}

func TestTheSecondSavedInstanceGoesOnAndMigrates(t *testing.T) {
	data, err := os.ReadFile("testdata/2/instance.save")
	if err != nil {
		t.Fatal(err)
	}
	const savedStep = "FL4A2LTNZFMVDUG7K7ODFFCQLR"
	synctest.Test(t, func(t *testing.T) {
		var unbrokenStep, restoredStep, migratedStep string
		restored, migrated := secondInstance(t, "tree.xml", &restoredStep), secondInstance(t, "edited.xml", &migratedStep)
		if err := restored.Restore(data); err != nil || !restored.CleansUp() {
			t.Fatal(err, restored.CleansUp())
		}
		if diff := cmp.Diff(tickThrough(t, secondAtTick3(t, &unbrokenStep), 3, 15), tickThrough(t, restored, 3, 15)); diff != "" {
			t.Error(diff)
		}
		changes, err := migrated.Migrate(data)
		if err != nil || len(changes) != 1 || changes[0].String() != "new was added" {
			t.Fatal(changes, err)
		}
		tickThrough(t, migrated, 3, 15)
		visited, _ := migrated.Get("visited")
		visitor, _ := migrated.Get("visitor")
		if diff := cmp.Diff([]any{7, "postman", savedStep, savedStep}, []any{visited, visitor, restoredStep, migratedStep}); diff != "" {
			t.Error(diff)
		}
	})
}
