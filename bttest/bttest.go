// Package bttest runs scenario files, the ones that "bt test" runs, as Go subtests, with real node
// types in place of mocks. Leaves of any other type stay mocks, which the scenario scripts.
//
// Each scenario runs in a [testing/synctest] bubble whose clock keeps step with the ticks. So an Async
// node that sleeps for a minute ends at the same tick on every run, and the test does not wait.
// The bubble's rules apply: a node that stays blocked on a socket, or on a channel made outside the
// bubble, stops the clock. Give it a fake, made in the function that [RunWith] calls.
//
// A scenario's properties are proved for all that the real nodes could do. Leaves stand for the world, so their
// code is not run: each may return what its kind allows, and write its output ports. A decorator or a control
// is run for real if its fields are numbers and texts, or it has MarshalBinary and UnmarshalBinary, and if it
// has no dependency and reads neither the agent nor the clock. Otherwise it may tick and halt its children as
// it likes. Each answer is logged with what it assumes, which "go test -v" shows.
package bttest

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/run/suite"
	"github.com/ticktree/ticktree/internal/show/timeline"
)

// A Setup is what one scenario runs with.
type Setup struct {
	_ struct{} // so that literals name their fields

	Types []bt.Node // take the place of mocks, and of Nav2's types
	Agent any       // as for bt.WithAgent

	// Blackboard has root entries of any Go type, such as structs, which are set before the first tick.
	// The scenario's own blackboard replaces those that it names too.
	Blackboard map[string]any
}

// Run runs a scenario file, or every scenario in a folder, each as a subtest named after its file.
// Each of a file's cases is a subtest, named file/case. It fails if there is none.
func Run(t *testing.T, path string, types ...bt.Node) {
	t.Helper()
	RunWith(t, path, func(*testing.T) Setup { return Setup{Types: types} })
}

// RunWith is [Run] with a fresh Setup for each scenario. It calls setup in the scenario's subtest and bubble.
// Cleanup functions that setup registers run after the tree has been halted and its Async nodes have returned.
func RunWith(t *testing.T, path string, setup func(*testing.T) Setup) {
	t.Helper()
	tests, err := suite.Find([]string{path})
	if err != nil {
		t.Fatal(err)
	}
	trees := new(suite.Trees)
	for _, test := range tests {
		t.Run(subtestName(path, test), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { runScenario(t, test, trees, setup(t)) })
		})
	}
}

func subtestName(root string, test suite.Test) string {
	name, err := filepath.Rel(root, test.File)
	if err != nil || name == "." {
		name = filepath.Base(test.File)
	}
	name = filepath.ToSlash(strings.TrimSuffix(name, filepath.Ext(name)))
	if test.Case != "" {
		name += "/" + test.Case
	}
	return name
}

func runScenario(t *testing.T, test suite.Test, trees *suite.Trees, setup Setup) {
	result := suite.Run(test, suite.Options{
		Types:    setup.Types,
		Entries:  setup.Blackboard,
		Trees:    trees,
		Instance: []bt.Option{bt.WithAgent(setup.Agent)},
		Begin:    func(in *bt.Instance) { t.Cleanup(func() { stop(t, in) }) },
		Pause: func(period time.Duration) {
			time.Sleep(period)
			synctest.Wait()
		},
	})
	if len(result.Notices) > 0 {
		t.Log(strings.TrimSpace(result.NoticeText()))
	}
	if len(result.Proofs) > 0 {
		t.Log("\n" + result.ProofText(timeline.Options{}))
	}
	if result.Outcome() != suite.Passed {
		t.Error("\n" + result.FailureText(timeline.Options{}))
	}
}

func stop(t *testing.T, in *bt.Instance) {
	const patience = time.Hour // on the bubble's clock

	synctest.Wait() // or what the last tick launched would race with the halt
	err := in.Halt()
	if in.CleansUp() { // the scenario is over, so they are cut off; a scenario's stop runs them
		if fault, ok := errors.AsType[*bt.Fault](in.Reset()); ok {
			err = errors.Join(err, fault)
		}
	}
	if err != nil {
		t.Errorf("halting the tree after the last tick: %v", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if in.Wait(ctx) != nil {
		t.Errorf("an Async node was still running %v after its halt; it must return once its context is done", patience)
	}
}
