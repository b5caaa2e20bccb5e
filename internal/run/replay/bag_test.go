package replay_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/bagtrees"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/nav2log"
	"github.com/ticktree/ticktree/internal/record/rosbag"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/run/replay"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/testkit/baggen"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// drawNavigation draws a tree of the types that Nav2's trees use. Its leaves share four names.
func drawNavigation(t *rapid.T, depth int) string {
	if depth == 0 || depth < 3 && rapid.IntRange(0, 3).Draw(t, "leaf") == 0 {
		return fmt.Sprintf("<Leaf%d/>", rapid.IntRange(1, 4).Draw(t, "name"))
	}
	kind := rapid.SampledFrom([]struct {
		tag      string
		children int
	}{
		{"Sequence", 2}, {"Fallback", 3}, {"ReactiveFallback", 2}, {"ReactiveSequence", 2}, {"PipelineSequence", 2}, {"RoundRobin", 3},
		{`RecoveryNode number_of_retries="2"`, 2}, {`RateController hz="10"`, 1}, {"Inverter", 1}, {"ForceSuccess", 1},
	}).Draw(t, "type")
	xml := "<" + kind.tag + ">"
	for range kind.children {
		xml += drawNavigation(t, depth-1)
	}
	return xml + "</" + strings.Fields(kind.tag)[0] + ">"
}

// A robot runs goals on the engine, and logs them as Nav2 would.
type robot struct {
	hasUIDs, logsIdle bool
	messages          []baggen.Message
	ends              map[string]int // how often each leaf's run ended in each way
	now               time.Duration
}

func countEnds(ends map[string]int, h record.Header, t record.Tick) {
	for _, e := range t.Events {
		if n := h.Nodes[e.UID-1]; strings.HasPrefix(n.Type, "Leaf") && e.Status != spec.Running {
			ends[fmt.Sprintf("%s:%d %s %v", n.File, n.Line, n.Name, e.Status)]++
		}
	}
}

func (r *robot) run(t *rapid.T, tree bagtrees.Tree) {
	h, last := tree.Header, map[int]bt.Status{}
	s, err := sim.New(tree.Project, &scenario.Scenario{}, sim.Options{Behavior: func(c sim.Call) bt.Status {
		results := []bt.Status{bt.Running, bt.Running, bt.Success, bt.Failure}
		if parent := h.Nodes[h.Nodes[c.UID-1].Parent-1]; parent.Rules().LeavesFinished() != 0 { // the same result again would not be logged
			results = slices.DeleteFunc(results, func(s bt.Status) bool { return s != bt.Running && s == last[c.UID] })
		}
		last[c.UID] = rapid.SampledFrom(results).Draw(t, "result")
		return last[c.UID]
	}})
	if err != nil {
		t.Fatal(err)
	}
	deriver, statuses := transition.NewDeriver(h), map[int]spec.Status{}
	for status, left := bt.Running, 30; left > 0 || status == bt.Running; left-- {
		if left < -300 {
			t.Skip("the goal does not end")
		}
		r.now += 10 * time.Millisecond
		if status == bt.Running && left%13 == 1 {
			_ = s.Instance().Halt()
		}
		if status, err = s.Instance().TickAt(r.now); err != nil {
			t.Fatal(err)
		}
		countEnds(r.ends, h, s.Last())
		var changes []baggen.Change
		for _, c := range deriver.Add(s.Last()) {
			logged := baggen.Change{At: time.Unix(1e9, int64(r.now)), Name: h.Nodes[c.UID-1].Name, From: statuses[c.UID].String(), To: c.Status.String()}
			if statuses[c.UID] = c.Status; r.hasUIDs {
				logged.UID = c.UID
			}
			if r.logsIdle || c.Status != spec.Idle {
				changes = append(changes, logged)
			}
		}
		if len(changes) > 0 {
			r.messages = append(r.messages, baggen.Log(changes))
		}
	}
}

func TestLostMessagesAreNoDifference(t *testing.T) {
	const examples = "../../../examples/bags/"
	trees, _, err := bagtrees.Load([]string{examples + "patrol.xml"}, spec.Jazzy, "")
	if err != nil {
		t.Fatal(err)
	}
	path, random := filepath.Join(t.TempDir(), "bag.mcap"), rand.New(rand.NewPCG(1, 2))
	for range 8 {
		var kept []baggen.Message
		_, err := rosbag.Read(examples+"jazzy", rosbag.Query{Type: baggen.LogType}, func(data []byte) error {
			if random.IntN(15) > 0 {
				kept = append(kept, baggen.Message{Topic: "/log", Type: baggen.LogType, Data: slices.Clone(data)})
			}
			return nil
		})
		if err := errors.Join(err, os.WriteFile(path, baggen.MCAP(kept, baggen.Layout{}), 0o600)); err != nil {
			t.Fatal(err)
		}
		log, err := nav2log.Open(path, nav2log.Options{Trees: []nav2log.Tree{trees[0].Tree}})
		if err != nil {
			t.Fatal(err)
		}
		if outcome, err := replay.RunBag(log, trees, trees); err != nil || outcome.Difference != nil || !strings.Contains(outcome.Stopped, "lost") {
			t.Error(outcome.Text(), err)
		}
	}
}

func TestABagGivesWhatTheLeavesDidAndReplays(t *testing.T) {
	folder := t.TempDir()
	write := func(t *rapid.T, name string, data []byte) string {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(folder, name)
	}
	treegen.Check(t, map[bool]int{true: 20, false: 300}[testing.Short()], func(t *rapid.T) {
		r := &robot{hasUIDs: rapid.Bool().Draw(t, "uids"), ends: map[string]int{}}
		r.logsIdle = !r.hasUIDs || rapid.Bool().Draw(t, "idle")
		var paths []string
		for i := range rapid.IntRange(1, 2).Draw(t, "trees") {
			xml := fmt.Sprintf(`<root BTCPP_format="4"><BehaviorTree ID="Main"><Sequence name="top%d">%s</Sequence></BehaviorTree></root>`, i, drawNavigation(t, 3))
			t.Log(xml)
			paths = append(paths, write(t, fmt.Sprint(i, ".xml"), []byte(strings.ReplaceAll(xml, "><", ">\n<"))))
		}
		trees, _, err := bagtrees.Load(paths, spec.Jazzy, "")
		if err != nil {
			t.Fatal(err)
		}
		var o nav2log.Options
		for _, tree := range trees {
			r.run(t, tree)
			o.Trees = append(o.Trees, tree.Tree)
		}
		open := func(messages []baggen.Message) *nav2log.Log {
			log, err := nav2log.Open(write(t, "bag.mcap", baggen.MCAP(messages, baggen.Layout{})), o)
			if err != nil {
				t.Fatal(err)
			}
			return log
		}
		log, ends := open(r.messages), map[string]int{}
		for tick, err := log.Next(); !errors.Is(err, io.EOF); tick, err = log.Next() {
			countEnds(ends, log.Header(), tick)
		}
		notes := strings.Join(log.Notes(), "\n")
		if strings.Contains(notes, "ambiguous") && !r.hasUIDs {
			return
		}
		if diff := cmp.Diff(r.ends, ends); diff != "" || strings.Contains(notes, "lost") || strings.Contains(notes, "middle") {
			t.Fatal(diff, notes)
		}
		if outcome, err := replay.RunBag(open(r.messages), trees, trees); err != nil || outcome.Difference != nil || outcome.Stopped != "" {
			t.Fatal(outcome.Text(), err)
		}
		late := open(r.messages[rapid.IntRange(0, len(r.messages)-1).Draw(t, "start"):])
		if outcome, _ := replay.RunBag(late, trees, trees); outcome.Difference != nil && !strings.Contains(strings.Join(late.Notes(), ""), "ambiguous") {
			t.Fatal("begun late: ", outcome.Text())
		}
	})
}
