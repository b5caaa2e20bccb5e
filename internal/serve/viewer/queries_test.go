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
	"github.com/ticktree/ticktree/internal/show/draw"
)

func TestNodeHasItsLine(t *testing.T) {
	c := simulated(t, t.TempDir(), strings.ReplaceAll(patrol, "\n", "\r\n"), patrolling)
	node := ask[nodeAnswer](c, "api/node?uid=4&n=1", "")
	c.same("source", strings.TrimSpace(node.Excerpt.Lines[linesAround]), `<Move to="{target}" at="{speed}" limit="{@battery}" mode="fast"/>`)
}

func TestFoldingKeepsUIDs(t *testing.T) {
	h := record.Header{Nodes: []record.Node{{UID: 1}, {UID: 2, Parent: 1}, {UID: 3, Parent: 2}, {UID: 4, Parent: 1}, {UID: 5, Parent: 4}}}
	c := newClient(t, newViewer("recording", "", liveWindow))
	c.begin(h, nil, nil)
	var links [][2]int
	for _, b := range ask[draw.Layout](c, "api/layout", `{"folded":[2,99],"direction":"right"}`).Boxes {
		links = append(links, [2]int{b.UID, b.Parent})
	}
	c.same("boxes", links, [][2]int{{1, 0}, {2, 1}, {4, 1}, {5, 4}})
}

func TestStateWaitsForAChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClient(t, newViewer("recording", "", liveWindow))
		start := time.Now()
		ask[state](c, "api/state?after=1", "")
		c.same("wait for nothing", time.Since(start), pollTime)
		time.AfterFunc(time.Millisecond, func() { c.add(record.Tick{Number: 1}) })
		c.same("ticks", ask[state](c, "api/state?after=1", "").Last, 1)
		c.same("wait for a tick", time.Since(start), pollTime+time.Millisecond)
	})
}

func recorded(t *testing.T, trace string) (client, error) {
	source, err := record.NewReader(strings.NewReader(trace), "run.jsonl", stock.BeforeSpecs)
	if err != nil {
		t.Fatal(err)
	}
	v, err := Recording("run.jsonl", source)
	return newClient(t, v), err
}

func TestADamagedRecordingShowsWhatCameBefore(t *testing.T) {
	c, err := recorded(t, `{"ticktree":1,"nodes":[{"uid":1,"parent":0,"type":"A"}]}
{"tick":1,"time":0,"status":"RUNNING","events":[{"uid":1,"event":"start","status":"RUNNING"}],"set":{"a":1}}
{"ticktree":1}
`)
	if s := c.now(); err == nil || !strings.Contains(s.Problem, "run.jsonl:3") || s.Last != 1 {
		t.Errorf("%v, %+v", err, s)
	}
	tick := ask[tickAnswer](c, "api/tick?n=1", "")
	c.same("tick 1", []any{tick.Running, tick.Board}, []any{[]int{1}, map[string]any{"a": 1.0}})
}

func TestALongRecordingKeepsItsEndAndSaysSo(t *testing.T) {
	defer func(bytes int) { recordingWindow.Bytes = bytes }(recordingWindow.Bytes)
	recordingWindow.Bytes = 1 << 20
	var trace strings.Builder
	trace.WriteString(`{"ticktree":1,"nodes":[{"uid":1,"parent":0,"type":"A"}]}` + "\n")
	for n := 1; n <= 15; n++ {
		fmt.Fprintf(&trace, `{"tick":%d,"time":0,"status":"SUCCESS","events":[],"set":{"a":"%0100000d"}}`+"\n", n, n)
	}
	c, err := recorded(t, trace.String())
	c.must(err)
	s := c.now()
	c.same("ticks and notes", []any{s.First, s.Last, s.Notes},
		[]any{6, 15, []string{"The oldest 5 ticks were dropped, to keep the viewer within about 1 MB."}})
}

func TestBadRequests(t *testing.T) {
	c := simulated(t, t.TempDir(), patrol, patrolling)
	for line := range strings.Lines(`api/tick?n=x
api/node?uid=0
api/node?uid=5
api/next?what=joy
api/next?what=halt&uid=-1
api/next?what=halt&step=0
api/next?what=halt&from=9223372036854775807
api/layout {"direction":"up"}
api/layout {
api/lanes {"from":2,"to":1,"buckets":1}
api/lanes {"from":1,"to":2,"buckets":0}
api/lanes {"from":1,"to":2,"buckets":100000}
api/lanes {"from":1,"to":2,"buckets":1,"uids":[5]}
api/control {"action":"fly"}
api/control {"action":"mock","uid":1,"status":"FAILURE"}
api/control {"action":"mock","uid":99}
api/control {"action":"mock","uid":2,"status":"IDLE"}
api/control {"action":"set","value":1}
api/control {"action":"set","key":"a"}
api/control {"action":"set","key":"a","value":1e999}
api/control {"action":"set","key":"a","value":[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]}`) {
		path, body, _ := strings.Cut(strings.TrimSpace(line), " ")
		c.same(line, c.send(c.request(path, body)).Code, http.StatusBadRequest)
	}
	for path, want := range map[string]int{"api/control": 405, "api/nothing": 404, "../viewer.go": 404, "under/a/prefix/": 200, "under/api/tree": 200} {
		c.same(path, c.send(c.request(path, "")).Code, want)
	}
}

func TestARecordingWithADamagedLineAndALastHalt(t *testing.T) {
	c, err := recorded(t, `{"ticktree":1,"nodes":[{"uid":1,"parent":0,"type":"A"}],"began":"2026-01-31T14:03:22+01:00"}
{"tick":1,"time":0,"status":"RUNNING","events":[{"uid":1,"event":"start","status":"RUNNING"}],"set":{"a":1,"b":1}}
{"tick":2,"time":1,"sta
{"tick":3,"time":2,"status":"RUNNING","events":[{"uid":1,"event":"running","status":"RUNNING"}],"set":{"b":3}}
{"end":"closed","time":2.5,"events":[{"uid":1,"event":"halt"}]}
`)
	if s := c.now(); err != nil || s.Last != 4 || !strings.Contains(s.Notes[0], "line 3") {
		t.Errorf("%v, %+v", err, s)
	}
	c.same("entries", ask[tickAnswer](c, "api/tick?n=3", "").Board, map[string]any{"a": "<not known>", "b": 3.0})
	c.same("found", ask[map[string]int](c, "api/find?at=14:03:24.2", "")["tick"], 3)
	halt := ask[map[string]any](c, "api/tick?n=4", "")
	c.same("halt", []any{halt["lastHalt"], halt["at"], halt["running"]}, []any{true, "2026-01-31 14:03:24.500 +01:00", []any{}})
}
