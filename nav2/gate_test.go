package nav2_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/nav2"
)

// ticked plays a trigger, whose 1s are true, to a gate, and returns a line for each tick: the leaves that ran, and the root's status.
func ticked(t *testing.T, trigger string, build func(nav2.Trigger, func(string, bt.Status) bt.Node) bt.Node, opts ...bt.CompileOption) string {
	t.Helper()
	var lines []string
	var line string
	tree, err := bt.Compile(build(
		func(*bt.Context, bt.Ports) bool { return trigger[len(lines)] == '1' },
		func(name string, result bt.Status) bt.Node { return bt.Action(name, leaf{&line, name, result}) },
	), opts...)
	if err != nil {
		t.Fatal(err)
	}
	for in := tree.New(); len(lines) < len(trigger); line = "" {
		status, err := in.Tick()
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, line+status.String()[:1])
	}
	return strings.Join(lines, " ")
}

type leaf struct {
	line   *string
	name   string
	result bt.Status
}

func (l *leaf) OnStart(c *bt.Context) bt.Status { return l.OnRunning(c) }
func (l *leaf) OnHalted(*bt.Context)            { *l.line += "!" + l.name }

func (l *leaf) OnRunning(*bt.Context) bt.Status {
	*l.line += l.name
	return l.result
}

func TestGates(t *testing.T) {
	type leaves = func(string, bt.Status) bt.Node
	piped := func(gate func(nav2.Trigger) bt.Node) func(nav2.Trigger, leaves) bt.Node {
		return func(trigger nav2.Trigger, leaf leaves) bt.Node {
			return nav2.PipelineSequence(gate(trigger).Children(leaf("p", bt.Success)), leaf("d", bt.Running))
		}
	}
	patient := func(trigger nav2.Trigger, leaf leaves) bt.Node {
		return bt.ReactiveSequence(nav2.PathLongerOnApproach(trigger).Children(leaf("w", bt.Running)), leaf("d", bt.Running))
	}
	pausing := func(children int) func(nav2.Trigger, leaves) bt.Node {
		return func(trigger nav2.Trigger, leaf leaves) bt.Node {
			all := []bt.Node{leaf("work", bt.Running), leaf("rest", bt.Running), leaf("brake", bt.Success), leaf("go", bt.Success)}
			return nav2.PauseResumeController(trigger).Children(all[:children]...)
		}
	}
	for _, c := range []struct {
		name, target, trigger string
		build                 func(nav2.Trigger, leaves) bt.Node
		want                  string
	}{
		{"distance", "", "0010", piped(nav2.DistanceController), "pdR dR pdR dR"},
		{"speed", "humble", "0010", piped(nav2.SpeedController), "pdR dR pdR dR"},
		{"goal", "jazzy", "0010", piped(nav2.GoalUpdatedController), "pdR dR pdR dR"},
		{"a longer path, but not at first", "", "10110", patient, "dR dR w!dR wR !wdR"},
		{"a longer path in iron", "iron", "1011", patient, "dR dR dR dR"},
		{"a pause", "", "0111000", pausing(4), "workR !workbrakeR restR restR !restgoR workR workR"},
		{"a pause that ends before it has begun", "", "0100", pausing(4), "workR !workbrakeR goR workR"},
		{"a pause with no branches", "lyrical", "01100", pausing(1), "workR !workR R R workR"},
	} {
		if got := ticked(t, c.trigger, c.build, bt.WithTarget(c.target)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestATargetChoosesTheVariantOfATreeFromGo(t *testing.T) {
	for target, want := range map[string][]bt.Status{
		"": {bt.Success, bt.Failure}, "rolling": {bt.Success, bt.Failure}, "btcpp-3": {bt.Success, bt.Failure},
		"KILTED": {bt.Success, bt.Success}, "humble": {bt.Success, bt.Success},
	} {
		rotation := bt.WithSubtree("Rotation", nav2.RoundRobin(bt.AlwaysSuccess(), bt.AlwaysSuccess()))
		in := bt.MustCompile(bt.SubTree("Rotation"), rotation, bt.WithTarget(target)).New()
		first, firstErr := in.Tick()
		second, secondErr := in.Tick()
		if got, err := []bt.Status{first, second}, errors.Join(firstErr, secondErr); !slices.Equal(got, want) || err != nil {
			t.Errorf("%q: got %v and %v, want %v", target, got, err, want)
		}
	}
	for want, err := range map[string]error{
		`gate_test.go:\d+: there is no target "foxy"`:                       compileError(bt.AlwaysSuccess(), "foxy"),
		`gate_test.go:\d+: jazzy has no PersistentSequence`:                 compileError(nav2.PersistentSequence(bt.AlwaysSuccess()), "jazzy"),
		`gate_test.go:\d+: PersistentSequence needs its port`:               compileError(nav2.PersistentSequence(bt.AlwaysSuccess()), "lyrical"),
		`gate_test.go:\d+: PersistentSequence keeps "current_child_idx" in`: compileError(nav2.PersistentSequence(bt.AlwaysSuccess()).With("current_child_idx", 0), "lyrical"),
	} {
		if !regexp.MustCompile(want).MatchString(fmt.Sprint(err)) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func compileError(root bt.Node, target string) error {
	_, err := bt.Compile(root, bt.WithTarget(target))
	return err
}

func ExampleTrigger() {
	type robot struct{ x, plannedAt float64 }
	moved := func(c *bt.Context, ports bt.Ports) bool {
		r := c.Agent().(*robot)
		distance, _ := ports.Lookup(c, "distance")
		return r.x-r.plannedAt >= distance.(float64)
	}
	plan := bt.InstantFunc("Plan", func(c *bt.Context) bt.Status {
		r := c.Agent().(*robot)
		r.plannedAt = r.x
		fmt.Println("planning at", r.x)
		return bt.Success
	})
	drive := bt.Builtin("KeepRunningUntilFailure").Children(bt.AlwaysSuccess())
	tree := bt.MustCompile(nav2.PipelineSequence(nav2.DistanceController(moved).With("distance", 2).Children(plan), drive))

	r := &robot{}
	for in := tree.New(bt.WithAgent(r)); r.x < 5; r.x += 0.5 {
		if _, err := in.Tick(); err != nil {
			fmt.Println(err)
		}
	}
	// Output:
	// planning at 0
	// planning at 2
	// planning at 4
}

// A proof leaves a trigger's code out, so it must not be able to change the tree's entries.
func TestATriggerReadsItsPortsAndCannotSetThem(t *testing.T) {
	var read any
	gate := nav2.DistanceController(func(c *bt.Context, ports bt.Ports) bool {
		if read, _ = ports.Lookup(c, "distance"); ports.Set(c, "distance", 9) {
			t.Error("it has set a port")
		}
		return true
	})
	tree, err := bt.Compile(gate.With("distance", "{far}").Children(bt.AlwaysSuccess()))
	if err != nil {
		t.Fatal(err)
	}
	in := tree.New()
	in.Set("far", 2.5)
	if _, err := in.Tick(); err != nil {
		t.Fatal(err)
	}
	if after, _ := in.Get("far"); read != 2.5 || after != 2.5 {
		t.Errorf("it read %v and left %v", read, after)
	}
}
