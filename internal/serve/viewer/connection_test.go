package viewer

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/ticktree/ticktree/internal/serve/groot2"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// until polls, as the page does, for a state that comes over a real socket.
func (c client) until(what string, holds func(state) bool) state {
	c.Helper()
	s := c.now()
	for polls := 0; !holds(s); polls++ {
		if polls == 200 {
			c.Fatalf("never %s: %+v", what, s)
		}
		s = ask[state](c, fmt.Sprint("api/state?after=", s.Version), "")
	}
	return s
}

func connect(addr string, f func(live.Update)) *groot2.Client {
	return groot2.Connect(addr, groot2.Version{}, spec.NoTarget, f)
}

func TestAConnectionFollowsAProgramThroughARestart(t *testing.T) {
	dir := t.TempDir()
	program := func(addr string) (string, func()) {
		publisher, err := groot2.Publish(addr, true)
		if err != nil {
			t.Fatal(err)
		}
		s := simulationOf(t, dir, patrol, "blackboard: {battery: 80}")
		s.Publish = publisher.Serve
		v := Simulate(s)
		return publisher.Addr(), func() {
			v.Close()
			_ = publisher.Close()
		}
	}
	addr, stop := program("127.0.0.1:0")
	const hook = `{"action":"hook","uid":4,"break":true}`
	onlooker := newClient(t, Connection(addr, false, connect))
	onlooker.same("a hook without control", onlooker.send(onlooker.request("api/control", hook)).Code, http.StatusForbidden)

	c := newClient(t, Connection(addr, true, connect))
	first := c.until("ticking", func(s state) bool { return s.Connected && s.Last > 0 })
	onlooker.until("watching", func(s state) bool { return s.Connected })
	c.do(hook)
	c.until("paused", func(s state) bool { return s.PausedAt == 4 })
	onlooker.until("paused for the onlooker", func(s state) bool { return s.PausedAt == 4 && len(s.Hooks) == 1 })
	stop() // which the breakpoint must not hold up
	c.until("disconnected", func(s state) bool { return !s.Connected && s.Problem != "" })
	_, stop = program(addr)
	defer stop()
	c.until("back", func(s state) bool { return s.Connected && s.Problem == "" && s.Tree > first.Tree && s.Last > 0 })
}
