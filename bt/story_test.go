package bt_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
)

// A story is an instance, and a diary that its nodes write.
type story struct {
	*bt.Instance
	t     *testing.T
	diary []string
	fault error // of the last tick
}

func newStory(t *testing.T, root bt.Node, opts ...bt.CompileOption) *story {
	t.Helper()
	tree, err := bt.Compile(root, opts...)
	if err != nil {
		t.Fatal(err)
	}
	s := &story{t: t}
	s.Instance = tree.New(bt.WithAgent(s))
	return s
}

func jot(c *bt.Context, words ...any) {
	s := c.Agent().(*story)
	s.diary = append(s.diary, strings.TrimSpace(fmt.Sprintln(words...)))
}

func (s *story) with(key string, v any) *story {
	s.Set(key, v)
	return s
}

// at ticks, and compares the diary and the result.
func (s *story) at(msec int, want string) *story {
	s.t.Helper()
	status, err := s.TickAt(time.Duration(msec) * time.Millisecond)
	ending := status.String()
	if err != nil {
		ending = "fault"
	}
	if got := strings.Join(append(s.diary, ending), ", "); got != want {
		s.t.Errorf("at %d ms: got %q (%v), want %q", msec, got, err, want)
	}
	s.diary, s.fault = nil, err
	return s
}

func wantMention(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v, want one with %q", err, part)
		}
	}
}

// lineBelow returns the place of a line below its call, as errors begin.
func lineBelow(lines int) string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d: ", file, line+lines)
}

// A chore returns what the entry of its name holds, or else RUNNING.
type chore struct {
	Result bt.In[bt.Status] `port:"result"`
}

func choreNamed(name string) bt.Node {
	return bt.Action("Chore", chore{}).Named(name).With("result", "{"+name+"}")
}

func (h chore) OnStart(c *bt.Context) bt.Status { jot(c, "start", c.Path()); return h.OnRunning(c) }
func (h chore) OnHalted(c *bt.Context)          { jot(c, "halt", c.Path()) }

func (h chore) OnRunning(c *bt.Context) bt.Status {
	if s, ok := h.Result.Lookup(c); ok {
		return s
	}
	return bt.Running
}

// An echo jots down its input.
type echo[T any] struct {
	In bt.In[T] `port:"in"`
}

func (e echo[T]) Do(c *bt.Context) bt.Status { jot(c, e.In.Get(c)); return bt.Success }

func echoOf[T any](in any) bt.Node { return bt.Instant("Echo", echo[T]{}).With("in", in) }

// A relay copies its input to its output.
type relay[T any] struct {
	In  bt.In[T]  `port:"in"`
	Out bt.Out[T] `port:"out"`
}

func (r relay[T]) Do(c *bt.Context) bt.Status { r.Out.Set(c, r.In.Get(c)); return bt.Success }

func relayOf[T any](in, out any) bt.Node {
	return bt.Instant("Relay", relay[T]{}).With("in", in).With("out", out)
}

// A tally jots down how often its copy has run.
type tally struct{ runs int }

func (y *tally) Do(c *bt.Context) bt.Status { y.runs++; jot(c, "run", y.runs); return bt.Success }
