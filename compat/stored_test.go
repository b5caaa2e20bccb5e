package compat

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
	"github.com/ticktree/ticktree/nav2"
	"github.com/ticktree/ticktree/trace"
)

// The files in testdata/1 are in the first version of each format. They must never be changed or made again.

func TestStoredScenariosPass(t *testing.T) {
	if out := output(t, buildCommand(t), "test", "testdata/1"); !strings.HasSuffix(out, "\n2 passed, 0 failed\n") {
		t.Error(out)
	}
}

// So are those in testdata/baseline-1. A rule that is added later may find more in that tree, but none of these three.
// Of its three findings, one was for abs, which scripts have.
func TestTheStoredBaselineStillExcusesItsFindings(t *testing.T) {
	check := exec.Command(buildCommand(t), "check", "testdata/baseline-1", "--baseline", "testdata/baseline-1/baseline.json")
	if out, err := check.CombinedOutput(); !strings.Contains(string(out), "\nin the baseline: 2") {
		t.Errorf("%v: %s", err, out)
	}
}

func TestTheStoredTraceOpensWhole(t *testing.T) {
	file, err := os.Open("testdata/1/trace.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	r, err := trace.NewReader(file, file.Name())
	if err != nil {
		t.Fatal(err)
	}
	var ticks []trace.Tick
	events := 0
	for tick, err := r.Next(); !errors.Is(err, io.EOF); tick, err = r.Next() {
		if err != nil {
			t.Fatal(err)
		}
		ticks, events = append(ticks, tick), events+len(tick.Events)
	}
	last := ticks[len(ticks)-1]
	got := []any{len(r.Nodes()), len(ticks), events, ticks[0].Set["label"], last.Time, last.Status, len(r.Notes())}
	if diff := cmp.Diff([]any{42, 7, 204, "현관", 600 * time.Millisecond, bt.Success, 0}, got); diff != "" {
		t.Error(diff)
	}

	command := buildCommand(t)
	output(t, command, "replay", file.Name(), "testdata/1/tree.xml")
	if why := output(t, command, "why", file.Name(), "stuck", "--tick", "7"); !strings.Contains(why, "Timeout") {
		t.Error(why)
	}
}

// move's saved form is its count, as a byte.
type move struct{ ticks byte }

func (m *move) OnStart(*bt.Context) bt.Status   { m.ticks = 1; return bt.Running }
func (m *move) OnRunning(*bt.Context) bt.Status { m.ticks++; return bt.Running }
func (m *move) OnHalted(c *bt.Context)          { *c.Agent().(*byte) = m.ticks }
func (m *move) MarshalBinary() ([]byte, error)  { return []byte{m.ticks}, nil }
func (m *move) UnmarshalBinary(b []byte) error  { m.ticks = b[0]; return nil }

// agentAtTick3 runs the tree as far as it had come when it was saved.
func agentAtTick3(t *testing.T, ticksMoved *byte) *bt.Instance {
	t.Helper()
	isClear := bt.ConditionFunc("IsClear", func(c *bt.Context) bool { return c.Now() == 0 || c.Now() >= 400*time.Millisecond })
	tree, err := btxml.Loader{
		Types:   append(nav2.Types(), isClear, bt.Action("Move", move{})),
		Options: []bt.CompileOption{bt.WithEnums(map[string]int{"DOCKED": 1})},
	}.Load("testdata/1/tree.xml")
	if err != nil {
		t.Fatal(err)
	}
	in := tree.New(bt.WithAgent(ticksMoved))
	for _, key := range []string{"beeps", "readings", "rounds", "plans", "spins"} {
		in.Set(key, 0)
	}
	in.Set("rooms", []int{1, 2, 3, 4})
	for tick, battery := range []int{80, 80, 20} {
		in.Set("battery", battery)
		if _, err := in.TickAt(time.Duration(tick) * 100 * time.Millisecond); err != nil {
			t.Fatal(err)
		}
	}
	return in
}

func restOfRun(t *testing.T, in *bt.Instance) (story []any) {
	t.Helper()
	in.Observe(func(e bt.Event) { story = append(story, e.Kind, e.Node.Path(), e.Status) })
	for tick := 3; tick < 7; tick++ {
		if _, err := in.TickAt(time.Duration(tick) * 100 * time.Millisecond); err != nil {
			t.Fatal(err)
		}
	}
	for _, key := range []string{"battery", "beeps", "readings", "rounds", "plans", "spins", "rooms", "visited", "label", "mode"} {
		v, _ := in.Get(key)
		story = append(story, key, v)
	}
	return story
}

func TestTheSavedInstanceGoesOn(t *testing.T) {
	data, err := os.ReadFile("testdata/1/instance.save")
	if err != nil {
		t.Fatal(err)
	}
	var moved, movedAfterRestore byte
	unbroken := agentAtTick3(t, &moved)
	restored := unbroken.Tree().New(bt.WithAgent(&movedAfterRestore))
	if err := restored.Restore(data); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(restOfRun(t, unbroken), restOfRun(t, restored)); diff != "" {
		t.Error(diff)
	}
	if moved != 6 || movedAfterRestore != 6 {
		t.Errorf("Move was halted after %d ticks, and after %d when restored; want 6", moved, movedAfterRestore)
	}
}

// testdata/project-1 has every key of the first project file, and a scenario with a target and triggers.
func TestTheStoredProjectIsRead(t *testing.T) {
	command := buildCommand(t)
	if out := output(t, command, "test", "testdata/project-1"); !strings.HasSuffix(out, "\n1 passed, 0 failed\n") {
		t.Error(out)
	}
	if out := output(t, command, "check", "testdata/project-1", "--format", "json"); strings.Contains(out, `"error"`) {
		t.Error(out)
	}
}
