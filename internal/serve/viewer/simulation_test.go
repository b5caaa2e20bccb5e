package viewer

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/session"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/study/steer"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestSimulationPlaysInRealTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := simulated(t, t.TempDir(), patrol, "blackboard: {battery: 80}\nperiod: 200ms")
		pass(time.Second)
		c.same("ticks of a tree that finishes in each", c.now().Last, 6)
		c.do(pause)
		pass(time.Second)
		c.same("ticks when paused", c.now().Last, 6)
		c.do(play, step)
		pass(time.Second)
		before := c.now()
		c.same("after a step", []any{before.Last, before.Playing}, []any{7, false})
		c.do(play, `{"action":"restart"}`)
		c.same("after a restart", []int{c.now().Tree, c.now().Last}, []int{before.Tree + 1, 1})
	})
}

func TestATreeGoesOnPastItsScenario(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := simulated(t, t.TempDir(), patrol, patrolling+"at: {3: {set: {battery: 5}}}")
		c.do(step, step, step, `{"action":"set","key":" { battery } ","value":50}`, step, step)
		c.same("Move", c.text("api/lanes", `{"from":1,"to":6,"buckets":6,"uids":[4]}`), `{"lanes":[[33,1,8,0,33,1]]}`)
		c.same("notes", c.now().Notes, []string{"The scenario ends at tick 3, and the tree goes on from there. Restart plays it again."})
		if saved := c.text("api/scenario", ""); !strings.Contains(saved, "ticks: 6\n") || !strings.Contains(saved, "5: {set: {battery: 50}}") {
			t.Errorf("saved:\n%s", saved)
		}
	})
}

func TestASimulationStopsAtBreakpoints(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		c := simulated(t, dir, patrol, patrolling+"at: {5: {set: {battery: 30}}, 8: {set: {battery: 5}}, 12: {set: {battery: 80}}}")
		stops := func(tick int, hits ...steer.Hit) {
			t.Helper()
			pass(3 * time.Second)
			s := c.now()
			c.same("tick, playing and hits", []any{s.Last, s.Playing, s.Simulation.Hits}, []any{tick, false, hits})
		}
		const low = "previous(battery > 50) && running(Move) && battery < 50 || battery < 20"
		c.do(step, step, step, `{"action":"break","expression":"`+low+`"}`, `{"action":"break","uid":4,"when":"ends"}`, play)
		stops(5, steer.Hit{Why: low + " became true"})
		c.do(step)
		stops(6)
		c.do(play)
		stops(8, steer.Hit{Why: low + " became true"}, steer.Hit{UID: 4, Why: "Move was halted"})
		c.do(`{"action":"break","uid":4,"when":"starts"}`, play)
		stops(12, steer.Hit{UID: 4, Why: "Move started"})

		t.Log("they follow their nodes into a changed file")
		c.do(`{"action":"unbreak","id":1}`)
		writeFile(t, dir, "tree.xml", strings.Replace(patrol, "<IsSafe", "<Look/><IsSafe", 1))
		pass(time.Second)
		c.do(play)
		stops(1, steer.Hit{UID: 5, Why: "Move started"})

		for expression, complaint := range map[string]string{"batery < 1": `"battery"`, "running(Mvoe)": `"Move"`, "battery := 1": "cannot assign", " ": "needs a node"} {
			w := c.send(c.request("api/control", `{"action":"break","expression":"`+expression+`"}`))
			if w.Code != http.StatusBadRequest || !strings.Contains(w.Body.String(), complaint) {
				t.Errorf("%s: %d %s", expression, w.Code, w.Body)
			}
		}
	})
}

func TestASimulationShowsAClientsBreakpoint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tree = `<root><BehaviorTree ID="T"><Sequence><Move/></Sequence></BehaviorTree></root>`
		taps := make(chan *live.Tap, 1)
		c := newClient(t, Simulate(Simulation{
			Simulator: session.New([]string{writeFile(t, t.TempDir(), "tree.xml", tree)}, "", "", spec.NoTarget),
			Report:    func(string) {}, Publish: func(tap *live.Tap) { taps <- tap },
		}))
		c.must((<-taps).SetHook(live.Hook{UID: 2, Break: true, Enabled: true, Remote: true}))
		pass(time.Second)
		c.same("held", []any{c.now().PausedAt, len(c.now().Hooks)}, []any{2, 1})
		pass(live.Patience)
		c.same("let go", c.now().PausedAt, 0)
	})
}

func TestAMockPreempts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := simulated(t, t.TempDir(), patrol, patrolling+"at: {4: {leaves: {IsSafe: SUCCESS}}}")
		c.do(`{"action":"mock","uid":2,"status":"FAILURE"}`, step)
		c.same("overrides", c.now().Mocks, map[int]string{2: "FAILURE"})
		c.same("next halt", c.text("api/next?from=1&step=1&what=halt&uid=4", ""), `{"tick":2}`)
		c.same("lanes", c.text("api/lanes", `{"from":1,"to":2,"buckets":2,"uids":[2,4]}`), `{"lanes":[[34,36],[33,8]]}`)
		if why := ask[nodeAnswer](c, "api/node?uid=4&n=2", "").Why; !strings.Contains(why, "halted") || !strings.Contains(why, "IsSafe") {
			t.Errorf("why: %s", why)
		}
		c.do(step, step)
		c.same("overrides once the scenario has changed that mock", c.now().Mocks, map[int]string{})
	})
}

func TestASavedSessionReplays(t *testing.T) {
	mock := func(uid int, status string) string {
		return fmt.Sprintf(`{"action":"mock","uid":%d,"status":%q}`, uid, status)
	}
	set := func(key, value string) string {
		return fmt.Sprintf(`{"action":"set","key":%q,"value":%s}`, key, value)
	}
	commands := []string{
		pause, `{"action":"restart"}`, set("battery", "70"), mock(4, "RUNNING"), step,
		set("battery", "5"), mock(2, "FAILURE"), step, set("battery", "19.5"), mock(2, ""), step,
		set("battery", "50"), set("goal", `{"x":[1,2.5,"no"],"y":null}`), mock(4, ""), mock(4, "SUCCESS"), step,
		mock(4, ""), set("Go::3/speed", `"007"`), step, step, set("goal", "null"), step, step, step,
	}
	for name, yaml := range map[string]string{
		"no changes of its own": patrolling,
		"changes in the same ticks": `blackboard: {battery: 80}
leaves: {Move: [RUNNING, {status: SUCCESS, after: 200ms, outputs: {to: there}}, FAILURE]}
at: {1: {set: {battery: 60}}, 2: {set: {battery: 90}, leaves: {"*Safe": SUCCESS}}, 150ms: {set: {battery: 30}}, 3: {halt: true}, 50: {halt: true}}
expect: {1: {status: FAILURE}}`,
		"a change at the start": patrolling + "at: {0s: {set: {battery: 1}}}",
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := simulated(t, t.TempDir(), patrol, yaml)
				c.do(commands...)
				saved := c.text("api/scenario", "")
				t.Log(saved)
				sc, err := scenario.Load(writeFile(t, t.TempDir(), "saved.yaml", saved))
				c.must(err)
				paths, err := sc.TreePaths()
				c.must(err)
				p, err := stock.Load(paths, spec.NoTarget)
				c.must(err)
				s, err := sim.New(p, sc, sim.Options{})
				c.must(err)
				count := 0
				mismatches, err := s.Run(func(tick record.Tick) error {
					count++
					c.same(fmt.Sprint("tick ", count), tick, c.current().history.Tick(count))
					return nil
				})
				c.must(err)
				c.same("ticks, mismatches and notices", []int{count, len(mismatches), len(s.Notices())}, []int{9, 0, 0})
			})
		})
	}
}

func TestReloadsAndShowsErrorsInPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		c := simulated(t, dir, "<root>\n<oops", patrolling)
		// Files differ in size, since a quick test can write two within one step of the disk's clock.
		for _, change := range []struct {
			file, text, problem string
			runs                int
		}{
			{"unrelated.txt", "", "tree.xml:2", 0},
			{"tree.xml", patrol, "", 1},
			{"s.yaml", "leaves: {Mvoe: RUNNING}", "s.yaml:1", 1},
			{"s.yaml", patrolling, "", 2},
			{"tree.xml", strings.Replace(patrol, "\n", `<include path="more.xml"/>`, 1), "more.xml", 2},
			{"more.xml", `<root BTCPP_format="4"><BehaviorTree ID="B"><Wait/></BehaviorTree></root>`, "", 3},
			{"more.xml", `<root BTCPP_format="4"><BehaviorTree ID="B"><Rest_/></BehaviorTree></root>`, "", 4},
		} {
			writeFile(t, dir, change.file, change.text)
			pass(2 * time.Second)
			s := c.now()
			if !strings.Contains(s.Problem, change.problem) || (s.Problem == "") != (change.problem == "") || s.Tree != 1+change.runs || s.Playing != (change.runs > 0) {
				t.Fatalf("after %+v: %+v", change, s)
			}
		}
	})
}

func TestAFaultPausesUntilItIsMended(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := simulated(t, t.TempDir(), patrol, "leaves: {Move: RUNNING}")
		pass(time.Second)
		if s := c.now(); s.Playing || s.Last != 1 || !strings.Contains(s.Problem, "battery") {
			t.Fatalf("%+v", s)
		}
		c.do(`{"action":"set","key":"battery","value":50}`, play)
		pass(time.Second)
		c.same("problem and status", []any{c.now().Problem, ask[tickAnswer](c, "api/tick", "").Tick.Status}, []any{"", spec.Running})
	})
}
