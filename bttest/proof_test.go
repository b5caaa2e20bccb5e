package bttest_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/bttest"
	"github.com/ticktree/ticktree/nav2"
)

type invert struct{}

func (invert) Tick(_ *bt.Context, child bt.Child) bt.Status {
	if child.Tick() == bt.Failure {
		return bt.Success
	}
	return bt.Failure
}
func (invert) OnHalted(*bt.Context) {}

// thirdTime gives up on its child only after three failures.
type thirdTime struct{ failures int }

func (d *thirdTime) Tick(_ *bt.Context, child bt.Child) bt.Status {
	child.Tick()
	if d.failures = (d.failures + 1) % 3; d.failures == 0 {
		return bt.Success
	}
	return bt.Running
}
func (*thirdTime) OnHalted(*bt.Context) {}

// failUnless fails in a proof, where there is no agent, no time has passed and nothing is remembered.
type failUnless struct {
	reads string `bt:"shared"`
}

func (d failUnless) Tick(c *bt.Context, _ bt.Child) bt.Status {
	if d.reads == "agent" && c.Agent() != nil || d.reads == "clock" && c.Now() > time.Hour {
		return bt.Success
	}
	return bt.Failure
}
func (failUnless) OnHalted(*bt.Context) {}

type withDependency struct{ armed *bool }

func (d withDependency) Tick(*bt.Context, []bt.Child) bt.Status {
	if *d.armed {
		return bt.Success
	}
	return bt.Failure
}
func (withDependency) OnHalted(*bt.Context) {}

var calls atomic.Int64

// fickle goes by a package variable.
type fickle struct{}

func (fickle) Tick(_ *bt.Context, child bt.Child) bt.Status {
	if calls.Add(1)%2 == 1 {
		child.Tick()
	}
	return bt.Failure
}
func (fickle) OnHalted(*bt.Context) {}

type report struct {
	Level bt.Out[int] `port:"level" default:"{level}"`
}

func (*report) Run(context.Context, *bt.Context) error { return nil }

const neverLaunch = "never: ticked(Launch)"

func guardedBy(node string) string { return "<Sequence>" + node + "<Launch/></Sequence>" }

var proofs = map[string]struct {
	node, property string
	typ            bt.Node
	want           []string
}{
	"real":           {guardedBy("<My><AlwaysSuccess/></My>"), neverLaunch, bt.Decorator("My", invert{}), []string{"--- PASS", "Holds", "Assumed:", "are run for real"}},
	"real and wrong": {guardedBy("<My><AlwaysFailure/></My>"), neverLaunch, bt.Decorator("My", invert{}), []string{"Violated", "are run for real"}},
	"state":          {guardedBy("<My><AlwaysFailure/></My>"), neverLaunch, bt.Decorator("My", thirdTime{}), []string{"by a run of 3 ticks"}},
	"namesake of Nav2's": {
		guardedBy("<RateController><AlwaysFailure/></RateController>"), neverLaunch, bt.Decorator("RateController", invert{}), []string{"Violated"},
	},
	"agent":    {guardedBy("<My><Move/></My>"), neverLaunch, bt.Decorator("My", failUnless{"agent"}), []string{"Violated", "since it reads the agent"}},
	"clock":    {guardedBy("<My><Move/></My>"), neverLaunch, bt.Decorator("My", failUnless{"clock"}), []string{"Violated", "since it reads the clock"}},
	"neither":  {guardedBy("<My><Move/></My>"), neverLaunch, bt.Decorator("My", failUnless{}), []string{"--- PASS"}},
	"unsteady": {guardedBy("<My><Move/></My>"), neverLaunch, bt.Decorator("My", fickle{}), []string{"Violated", "the same tick went two ways"}},
	"control": {
		"<RoundRobin><Move/><Launch/></RoundRobin>", "never: running(Move) && running(Launch)",
		bt.Control("RoundRobin", withDependency{new(bool)}), []string{"Violated", "its field armed leads outside the tree"},
	},
	"leaf": {guardedBy("<Armed/>"), neverLaunch, bt.ConditionFunc("Armed", func(*bt.Context) bool { return false }), []string{"Violated", "stand for the world"}},
	"leaf that skips": {
		`<Sequence><Arm _post="done := 1"/><Launch/></Sequence>`, "never: ticked(Launch) && !succeeded(Arm) && ticked(Arm)",
		bt.InstantFunc("Arm", func(*bt.Context) bt.Status { return bt.Failure }), []string{"Violated"},
	},
	"trigger": {
		"<PipelineSequence><DistanceController><Plan/></DistanceController><Move/></PipelineSequence>", "never: started(Plan) && !started(Move) && ticked(Move)",
		nav2.DistanceController(func(*bt.Context, bt.Ports) bool { return false }), []string{"Violated", "The triggers of these gates"},
	},
	"write between ticks": {
		`<ReactiveSequence><ScriptCondition code="level == 0"/><Parallel><Report/><KeepRunningUntilFailure><Script code="level := 0"/></KeepRunningUntilFailure></Parallel></ReactiveSequence>`,
		"never: failed(ScriptCondition) && halted(Report)", bt.Async("Report", report{}), []string{"Violated"},
	},
}

// Each proof runs in a process of its own, since most of them fail their test.
func TestProofsCoverTheProgramsNodes(t *testing.T) {
	if name := os.Getenv("BTTEST_PROOF"); name != "" {
		dir, c := t.TempDir(), proofs[name]
		for name, text := range map[string]string{
			"tree.xml":   `<root BTCPP_format="4"><BehaviorTree>` + c.node + `</BehaviorTree></root>`,
			"proof.yaml": "tree: tree.xml\nblackboard: {level: 0}\nproperties:\n  - " + c.property,
		} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		bttest.Run(t, dir, c.typ)
		return
	}
	for name, c := range proofs {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "BTTEST_PROOF="+name)
		out, _ := cmd.CombinedOutput() // the output says whether it passed
		for _, want := range c.want {
			if !strings.Contains(strings.Join(strings.Fields(string(out)), " "), want) {
				t.Errorf("%s: want %q, got:\n%s", name, want, out)
			}
		}
	}
}
