package nav2_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/nav2"
)

// player notes its name when it is ticked, and returns its results in turn, the last for ever.
type player struct{ name, results string }

func (p *player) OnStart(c *bt.Context) bt.Status { return p.OnRunning(c) }
func (p *player) OnHalted(*bt.Context)            {}

func (p *player) OnRunning(c *bt.Context) bt.Status {
	c.Agent().(*strings.Builder).WriteString(p.name)
	s := map[byte]bt.Status{'R': bt.Running, 'S': bt.Success, 'F': bt.Failure}[p.results[0]]
	if len(p.results) > 1 {
		p.results = p.results[1:]
	}
	return s
}

func TestBuilders(t *testing.T) {
	a := func(results string) bt.Node { return bt.Action("A", player{"a", results}) }
	b := func(results string) bt.Node { return bt.Action("B", player{"b", results}) }
	for _, c := range []struct {
		root bt.Node
		want string // for each tick, 100 ms apart: the leaves ticked, and the result
	}{
		{nav2.PipelineSequence(a("SR"), b("RS")), "abR abS"},
		{nav2.NonblockingSequence(a("RS"), b("S")), "abR abS"},
		{nav2.PersistentSequence(a("S"), b("S")).With("current_child_idx", 1), "bS abS"},
		{nav2.RecoveryNode(2, a("F"), b("S")), "ababaF"},
		{nav2.RoundRobin(a("S"), b("S")), "aS bF aS"},
		{nav2.RoundRobin(a("S"), b("S")).With("wrap_around", true), "aS bS aS"},
		{nav2.PipelineSequence(nav2.RateController(5, a("S")), b("R")), "abR bR abR bR"},
		{nav2.PipelineSequence(nav2.SingleTrigger(a("S")), b("R")), "abR F abR"},
	} {
		var log strings.Builder
		in := bt.MustCompile(c.root).New(bt.WithAgent(&log))
		for i := range strings.Fields(c.want) {
			s, err := in.TickAt(time.Duration(i) * 100 * time.Millisecond)
			if err != nil {
				t.Fatal(err)
			}
			log.WriteString(s.String()[:1] + " ")
		}
		if got := strings.TrimSpace(log.String()); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestAMistakeIsPlacedInTheProgram(t *testing.T) {
	_, file, line, _ := runtime.Caller(0)
	_, err := bt.Compile(nav2.RoundRobin())
	if want := fmt.Sprintf("%s:%d: RoundRobin takes", file, line+1); err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
