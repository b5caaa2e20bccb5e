package bttest_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/bttest"
)

func TestExample(t *testing.T) { testDoor(t) }

type door struct{ starts, stops int }

func TestEachScenarioGetsItsOwnAgentAndEndsStopped(t *testing.T) {
	var names []string
	open := bt.AsyncFunc("OpenDoor", func(ctx context.Context, c *bt.Context) error {
		d := c.Agent().(*door)
		d.starts++
		select {
		case <-time.After(time.Minute):
		case <-ctx.Done():
			time.Sleep(time.Second) // braking
		}
		d.stops++
		return nil
	})
	bttest.RunWith(t, "testdata", func(t *testing.T) bttest.Setup {
		names = append(names, t.Name()[strings.Index(t.Name(), "/")+1:])
		d := new(door)
		t.Cleanup(func() {
			if *d != (door{1, 1}) {
				t.Errorf("the door ended as %+v", *d)
			}
		})
		return bttest.Setup{Types: []bt.Node{open}, Agent: d}
	})
	if want := []string{"blocked", "opens", "unfinished"}; !slices.Equal(names, want) {
		t.Errorf("ran %v, want %v", names, want)
	}
}

func TestAWrongNodeFailsTheTest(t *testing.T) {
	if os.Getenv("BTTEST_FAIL") != "" {
		bttest.Run(t, "testdata/opens.yaml", bt.InstantFunc("OpenDoor", func(*bt.Context) bt.Status { return bt.Failure }))
		return
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "BTTEST_FAIL=1")
	out, err := cmd.CombinedOutput()
	for _, want := range []string{"--- FAIL: " + t.Name() + "/opens", "opens.yaml:4:3: tick 60 never came", "OpenDoor"} {
		if err == nil || !strings.Contains(string(out), want) {
			t.Errorf("want a failure with %q, got %v:\n%s", want, err, out)
		}
	}
}

type knock struct {
	Times bt.In[int] `port:"times"`
	heard *[]int
}

func (k *knock) Do(c *bt.Context) bt.Status {
	*k.heard = append(*k.heard, k.Times.Get(c))
	return bt.Success
}

func TestPortsThatATypeWasGivenApply(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"tree.xml":    `<root BTCPP_format="4"><BehaviorTree><Sequence><Knock/><Knock times="1"/></Sequence></BehaviorTree></root>`,
		"knocks.yaml": "{tree: tree.xml, expect: {1: {status: SUCCESS}}}",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var heard []int
	bttest.Run(t, dir, bt.Instant("Knock", knock{heard: &heard}).With("times", 3))
	if want := []int{3, 1}; !slices.Equal(heard, want) {
		t.Errorf("it knocked %v times, want %v", heard, want)
	}
}

type drain struct {
	Level bt.InOut[int]  `port:"level"`
	Rate  bt.In[float64] `port:"rate" default:"0.5"`
	Times bt.In[int]     `port:"times"`
}

func (d *drain) Do(c *bt.Context) bt.Status {
	d.Level.Set(c, 0)
	return bt.Success
}

func TestCasesAreSubtestsAndSeeTheInputsOfRealNodes(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"tree.xml":   `<root BTCPP_format="4"><BehaviorTree><Drain level="{level}"/></BehaviorTree></root>`,
		"world.yaml": "{tree: tree.xml, blackboard: {level: 9}}",
		"drain.yaml": `extends: world.yaml
cases:
  before it writes: {checks: {always: {started: Drain, with: {level: 9, rate: 0.5, times: 3}}}}
  after: {checks: {always: {blackboard: {level: 0}}}}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var names []string
	bttest.RunWith(t, dir, func(t *testing.T) bttest.Setup {
		names = append(names, t.Name()[strings.Index(t.Name(), "/")+1:])
		return bttest.Setup{Types: []bt.Node{bt.Instant("Drain", drain{}).With("times", 3)}}
	})
	if want := []string{"drain/before_it_writes", "drain/after"}; !slices.Equal(names, want) {
		t.Errorf("ran %v, want %v", names, want)
	}
}
