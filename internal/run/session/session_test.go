package session

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/study/steer"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A tester is a test or one run of a property.
type tester interface {
	Helper()
	Log(...any)
	Fatal(...any)
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t tester, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal("-want +got:\n" + diff)
	}
}

func write(t tester, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func open(t tester, dir, xml, yaml string) *Session {
	t.Helper()
	s := New([]string{write(t, dir, "tree.xml", xml)}, write(t, dir, "s.yaml", yaml), "", spec.NoTarget)
	load(t, s)
	return s
}

func load(t tester, s *Session) {
	t.Helper()
	_, _, _, err := s.Load()
	must(t, err)
}

func saved(t tester, s *Session) string {
	t.Helper()
	var text strings.Builder
	must(t, s.Save(&text))
	t.Log(text.String())
	return text.String()
}

// replay does what bt run would, which must pass.
func replay(t tester, text string) (sc *scenario.Scenario, ticks []record.Tick) {
	t.Helper()
	sc, err := scenario.Parse("saved.yaml", []byte(text))
	must(t, err)
	paths, err := sc.TreePaths()
	must(t, err)
	p, err := stock.Load(paths, sc.Target)
	must(t, err)
	s, err := sim.New(p, sc, sim.Options{})
	must(t, err)
	mismatches, err := s.Run(func(tick record.Tick) error {
		ticks = append(ticks, tick)
		return nil
	})
	if must(t, err); len(mismatches) > 0 {
		t.Fatal(mismatches)
	}
	return sc, ticks
}

// statuses makes ticks, and gives the first letter of each one's result.
func statuses(t tester, s *Session, ticks int) (letters string) {
	t.Helper()
	for range ticks {
		tick, err := s.Step()
		must(t, err)
		letters += tick.Status.String()[:1]
	}
	return letters
}

const guarded = `<root BTCPP_format="4"><BehaviorTree ID="T"><ReactiveSequence>
	<IsSafe _failureIf="battery &lt; 20"/><Move/>
</ReactiveSequence></BehaviorTree></root>`

const moving = "blackboard: {battery: 80}\nleaves: {Move: RUNNING}\n"

func TestAnEditWinsOverTheScenarioInItsTick(t *testing.T) {
	s := open(t, t.TempDir(), guarded, moving+"at: {1: {set: {battery: 5}}, 0s: {leaves: {Move: [FAILURE, SUCCESS]}}}")
	s.Set("battery", int64(50))
	must(t, s.Mock(3, spec.Running))
	same(t, statuses(t, s, 2), "RR")
	must(t, s.Mock(3, spec.Idle))
	same(t, statuses(t, s, 2), "FS")
}

func TestEditsOutlastALoad(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, guarded, moving)
	statuses(t, s, 1)
	must(t, s.Mock(3, spec.Success))
	statuses(t, s, 1)
	s.Set("battery", int64(5))

	write(t, dir, "tree.xml", strings.Replace(guarded, "<Move/>", "<Look/><Move/>", 1))
	load(t, s)
	same(t, statuses(t, s, 3), "RSF")

	t.Log("an edit is not given to a namesake")
	write(t, dir, "tree.xml", strings.Replace(guarded, "<Move/>", "<Move/><Move/>", 1))
	load(t, s)
	same(t, []any{statuses(t, s, 2), s.Edits()[0].Remark}, []any{"RR", steer.Lost})
	same(t, strings.Contains(saved(t, s), "# This run has not made the edit for tick 2, Move: SUCCESS"), true)

	write(t, dir, "tree.xml", guarded)
	load(t, s)
	same(t, statuses(t, s, 2), "RS")
	load(t, s)
	s.Hasten()
	same(t, statuses(t, s, 1), "F")
	_, _, _, err := s.Forget()
	must(t, err)
	same(t, statuses(t, s, 3), "RRR")
}

func TestAnEntryThatTheTreeLacksIsPointedOut(t *testing.T) {
	s := open(t, t.TempDir(), guarded, moving)
	s.Set("batery", int64(5))
	same(t, s.Edits()[0].Remark, `the tree does not use this entry; did you mean "battery"?`)
}

func TestATriggerIsFlipped(t *testing.T) {
	s := open(t, t.TempDir(), `<root BTCPP_format="4"><BehaviorTree ID="T"><PipelineSequence>
		<DistanceController><Plan/></DistanceController><Move/>
	</PipelineSequence></BehaviorTree></root>`, "leaves: {Move: RUNNING, Plan: [SUCCESS, FAILURE]}")
	must(t, s.Mock(2, spec.Failure))
	same(t, statuses(t, s, 3), "RRR")
	must(t, s.Mock(2, spec.Idle))
	same(t, statuses(t, s, 1), "F")
	same(t, s.Mock(2, spec.Running) != nil, true)
}

func TestANodeThatTakesEventsIsSentThem(t *testing.T) {
	s := open(t, t.TempDir(), `<root BTCPP_format="4"><BehaviorTree ID="T"><WaitForEvent event="bell"/></BehaviorTree></root>`, "at: {4: {send: {bell: 1}}}")
	same(t, s.Mock(1, spec.Success).Error(), "node 1 is not a mock or a gate")
	same(t, s.Send("bel", nil).Error(), `no node of the tree takes the event "bel"; did you mean "bell"?`)
	same(t, statuses(t, s, 1), "R")
	must(t, s.Send("bell", nil))
	same(t, statuses(t, s, 2), "SR")
	same(t, s.Send("bell", nil).Error(), `the scenario itself sends "bell" before tick 4`)
	same(t, statuses(t, s, 2), "SR")
	_, rest, _ := strings.Cut(saved(t, s), "at:\n")
	same(t, rest, "  2: {send: {bell: null}}\n  4: {send: {bell: 1}}\n")
}

func TestSaveKeepsAsCommentsWhatIsNoLongerTrue(t *testing.T) {
	s := open(t, t.TempDir(), guarded, moving+`description: It never stops.
at: {9: {set: {alarm: true}}}
expect: {1: {running: Move}, 2: {running: Move}}
checks: [{never: {halted: Move}}, {sometime: {started: Move}}, {never: {blackboard: {alarm: true}}}]`)
	statuses(t, s, 1)
	s.Set("battery", int64(5))
	text := saved(t, s)
	replay(t, text)
	_, rest, _ := strings.Cut(text, "tree.xml\n")
	same(t, strings.HasPrefix(text, "description: 'Edited in the viewer, from a scenario that said: It never stops.'"), true)
	same(t, rest, `ticks: 2
blackboard: {battery: 80}
leaves:
  Move: RUNNING
at:
  2: {set: {battery: 5}}
expect:
  1: {running: [Move]}
checks:
- {sometime: {started: Move}}

# These come after the last tick, or do not hold in this run:
# at:
#   9: {set: {alarm: true}}
# expect:
#   2: {running: [Move]}
# checks:
# - {never: {halted: Move}}
# - {never: {blackboard: {alarm: true}}}
`)
}

func TestSaveSaysThatTheTreeIsNoLongerAsItRan(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, guarded, moving)
	for _, tree := range []string{"<oops", guarded} {
		write(t, dir, "tree.xml", tree)
		_, _, _, _ = s.Load()
		same(t, strings.Contains(saved(t, s), "# The files had a mistake"), tree != guarded)
	}
}

type failer struct{}

func (failer) Before(int32) bt.Status           { return bt.Failure }
func (failer) After(int32, bt.Status) bt.Status { return bt.Idle }

func TestSaveRefusesARunThatWasSteeredFromOutside(t *testing.T) {
	s := open(t, t.TempDir(), guarded, moving)
	inside.Intercept(s.Instance(), failer{})
	same(t, statuses(t, s, 1), "F")
	same(t, errors.Is(s.Save(io.Discard), errSteered), true)
}

func TestTheRootRestsForItsCleanupsAlsoInASavedRun(t *testing.T) {
	const xml = `<root BTCPP_format="4"><BehaviorTree ID="T"><ReactiveSequence><IsSafe/><Finally><Move/><Drop/></Finally></ReactiveSequence></BehaviorTree></root>`
	s := open(t, t.TempDir(), xml, "leaves: {IsSafe: [SUCCESS, FAILURE, SUCCESS], Move: RUNNING, Drop: {after: 200ms}}")
	same(t, statuses(t, s, 5), "RFSSR")
	_, ticks := replay(t, saved(t, s))
	var alone []bool
	for _, tick := range ticks {
		alone = append(alone, tick.CleanupsOnly)
	}
	same(t, alone, []bool{false, false, true, true, false})
}
