package viewer

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/serve/viewer/history"
)

// callsAt spells what a node met in its entries, a line for each call.
func (c client) callsAt(uid, n int) (lines []string) {
	c.Helper()
	for _, call := range ask[struct{ Ports ports }](c, fmt.Sprintf("api/node?uid=%d&n=%d", uid, n), "").Ports.Calls {
		line := fmt.Sprint(call.Tick, " ", call.Kind)
		for _, e := range call.Entries {
			if line += " " + e.Entry; e.Found != nil && e.Found.Known {
				line += fmt.Sprint("=", e.Found.Held)
			} else if e.Found != nil {
				line += "=?"
			}
			if e.Wrote != nil {
				line += fmt.Sprint(">", e.Wrote.Held)
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func TestPortsFollowRemappings(t *testing.T) {
	c := simulated(t, t.TempDir(), patrol, patrolling)
	c.same("remapped", c.callsAt(4, 1), []string{"1 start Go::3/speed=2 battery=80 goal=dock"})
	c = simulated(t, t.TempDir(), strings.Replace(patrol, `target="{goal}" speed="2"`, `_autoremap="true"`, 1), patrolling)
	c.same("by _autoremap", c.callsAt(4, 1), []string{"1 start speed=<nil> battery=80 target=<nil>"})
}

func TestVersion3RemapsLiteralsAndUnderscoresToo(t *testing.T) {
	c, err := recorded(t, `{"ticktree":1,"target":"humble","nodes":[`+
		`{"uid":1,"parent":0,"type":"SubTree","path":"S","attrs":{"early":"1","_autoremap":"true","late":"2"}},`+
		`{"uid":2,"parent":1,"type":"A","path":"S/A","attrs":{"a":"{early}","b":"{late}","c":"{_own}"}}]}
{"tick":1,"time":0,"status":"SUCCESS","events":[{"uid":2,"event":"start","status":"SUCCESS"}],"set":{"S/early":"1","late":"2","_own":"3"},"given":{"_own":"3"}}
`)
	c.must(err)
	c.same("ports", c.callsAt(2, 1), []string{"1 start S/early=1 late=2 _own=3"})
}

// lateAndLossy begins at tick 3, has lost ticks 6 and 7, and its line for tick 9 is damaged.
const lateAndLossy = `{"ticktree":1,"nodes":[{"uid":1,"parent":0,"type":"P"},{"uid":2,"parent":1,"type":"A","attrs":{"in":"{x}"}},{"uid":3,"parent":1,"type":"B","attrs":{"out":"{x}"}}]}
{"tick":3,"time":0,"status":"RUNNING","lost":2,"events":[{"uid":2,"event":"start","status":"RUNNING"}],"set":{"x":1,"pose":{"at":[0,1]}}}
{"tick":4,"time":1,"status":"RUNNING","events":[{"uid":2,"event":"running","status":"RUNNING"},{"uid":3,"event":"start","status":"SUCCESS","wrote":{"x":9007199254740993}}],"set":{"x":9007199254740993,"pose":{"at":[5,1]}},"given":{"x":2,"pose":{"at":[5,1]}}}
{"tick":5,"time":2,"status":"RUNNING","events":[],"set":{"x":9007199254740993,"pose":null},"given":{"x":9007199254740993,"pose":null}}
{"tick":8,"time":5,"status":"RUNNING","lost":2,"events":[{"uid":2,"event":"running","status":"RUNNING"}],"set":{"x":4,"pose":null}}
{"tick":9,"ti
{"tick":10,"time":7,"status":"RUNNING","events":[{"uid":2,"event":"running","status":"RUNNING"}]}
`

func TestPortsAreAsTheNodeMetThem(t *testing.T) {
	c, err := recorded(t, lateAndLossy)
	c.must(err)
	c.same("before another node's write", c.callsAt(2, 4), []string{"3 start x=1", "4 running x=2"})
	c.same("when it last ran", c.callsAt(2, 5), c.callsAt(2, 4))
	c.same("before it first ran", c.callsAt(3, 3), []string(nil))
	c.same("after a gap, which may hide a start", c.callsAt(2, 8), []string{"8 running x=4"})
	c.same("after damage", c.callsAt(2, 10), []string{"10 running x=?"})
}

func TestWhoWroteAndWhatChanged(t *testing.T) {
	c, err := recorded(t, lateAndLossy)
	c.must(err)
	for path, want := range map[string]string{
		"gaps":                            `[[1,2],[6,7],[9,9]]`,
		"writer?key=x&n=3":                `{"tick":3,"authors":[],"earlier":true}`,
		"writer?key=x&n=4":                `{"tick":4,"authors":[{"uid":3,"attr":"out"}]}`,
		"writer?key=x&n=5":                `{"tick":5,"authors":[{"program":true}]}`,
		"writer?key=x&n=8":                `{"tick":8,"authors":[],"earlier":true}`,
		"writer?key=x&n=10":               `{"tick":10,"authors":[],"earlier":true}`,
		"writer?key=y":                    `{"tick":0,"authors":[]}`,
		"changes?key=x":                   `{"ticks":[3,4,8,10],"numbers":[1,9007199254740993,4,null],"through":10}`,
		"changes?key=x&after=4":           `{"ticks":[8,10],"numbers":[4,null],"through":10}`,
		"changes?key=pose&part=at&part=1": `{"ticks":[3,5],"numbers":[1,null],"through":10}`,
		"changes?key=pose&part=at&part=7": `{"ticks":[],"numbers":[],"through":10}`,
	} {
		c.same(path, c.text("api/"+path, ""), want)
	}
}

func TestChangesComeInPagesAndOutlastTheWindow(t *testing.T) {
	h := history.New(record.Header{}, history.Window{Ticks: 16, Bytes: 1 << 30})
	for n := 1; n <= 17; n++ {
		h.Add(record.Tick{Number: n, Set: map[string]any{"x": n / 4}})
	}
	var ticks []int
	for page := (history.Changes{}); page.Through < 17; {
		page = h.Changes("x", nil, page.Through, 3)
		ticks = append(ticks, page.Ticks...)
	}
	client{T: t}.same("changes", ticks, []int{3, 4, 8, 12, 16})
}

func BenchmarkChangesOfAMillionTicks(b *testing.B) {
	const ticks = 1_000_000
	h := history.New(record.Header{}, history.Window{})
	for n := 1; n <= ticks; n++ {
		h.Add(record.Tick{Number: n, Set: map[string]any{"pose": map[string]any{"x": float64(n) / 7}}})
	}
	for b.Loop() {
		for page := (history.Changes{}); page.Through < ticks; {
			page = h.Changes("pose", []string{"x"}, page.Through, mostWrites)
			if _, err := json.Marshal(page); err != nil {
				b.Fatal(err)
			}
		}
	}
}
