package bt_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
)

// listener hears events for ever, and notes their payloads.
func listener(heard *[]any, before ...bt.Node) *bt.Tree {
	note := bt.Instant("Note", noter{heard: heard}).With("what", "{where}")
	return bt.MustCompile(bt.Repeat(-1, bt.Sequence(append(before, bt.WaitForEvent("alarm").With("payload", "{where}"), note)...)))
}

type noter struct {
	What  bt.In[any]      `port:"what"`
	Pose  bt.In[savePose] `port:"pose"`
	heard *[]any
}

func (n *noter) Do(c *bt.Context) bt.Status {
	what, _ := n.What.Lookup(c)
	*n.heard = append(*n.heard, what)
	return bt.Success
}

func tickUntilQuiet(t *testing.T, in *bt.Instance) {
	t.Helper()
	for in.NextWake() != bt.Forever {
		if _, err := in.TickAt(0); err != nil {
			t.Fatal(err)
		}
	}
}

func sendAll(t *testing.T, send func(string, any) error, event string, payloads ...any) {
	t.Helper()
	for _, payload := range payloads {
		if err := send(event, payload); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEventsOutlastEveryChangeOfTheInstance(t *testing.T) {
	var heard []any
	tree, edited := listener(&heard), listener(&heard, bt.AlwaysSuccess())
	moved := func(in *bt.Instance, to *bt.Tree, load func(*bt.Instance, []byte) error) (*bt.Instance, error) {
		data, err := in.Save()
		other := to.New()
		return other, errors.Join(err, load(other, data))
	}
	for name, change := range map[string]func(*bt.Instance) (*bt.Instance, error){
		"Halt":    func(in *bt.Instance) (*bt.Instance, error) { return in, in.Halt() },
		"Reset":   func(in *bt.Instance) (*bt.Instance, error) { return in, in.Reset() },
		"Swap":    func(in *bt.Instance) (*bt.Instance, error) { return in, in.Swap(edited) },
		"Reload":  func(in *bt.Instance) (*bt.Instance, error) { _, err := in.Reload(edited); return in, err },
		"Restore": func(in *bt.Instance) (*bt.Instance, error) { return moved(in, tree, (*bt.Instance).Restore) },
		"Migrate": func(in *bt.Instance) (*bt.Instance, error) {
			return moved(in, edited, func(in *bt.Instance, data []byte) error { _, err := in.Migrate(data); return err })
		},
	} {
		heard = nil
		in, want := tree.New(), []any{3, "gate", nil, savePose{X: 1}, 3}
		tickUntilQuiet(t, in)
		sendAll(t, in.Send, "noise", 9)
		sendAll(t, in.Send, "alarm", want...)
		in, err := change(in)
		if tickUntilQuiet(t, in); err != nil || !slices.Equal(heard, want) {
			t.Errorf("after %s: heard %v, %v; want %v", name, heard, err, want)
		}
	}
}

func TestAFullQueueRefuses(t *testing.T) {
	var heard []any
	direct, boxed := listener(&heard).New(), listener(&heard).New()
	for in, send := range map[*bt.Instance]func(string, any) error{direct: direct.Send, boxed: boxed.Inbox().Send} {
		heard = nil
		sendAll(t, send, "alarm", make([]any, 1024)...)
		if err := send("alarm", 1); !errors.Is(err, bt.ErrQueueFull) || !strings.Contains(err.Error(), `"alarm"`) {
			t.Errorf("got %v", err)
		}
		sendAll(t, send, "another", 1)
		tickUntilQuiet(t, in)
		sendAll(t, send, "alarm", 2)
		if tickUntilQuiet(t, in); len(heard) != 1025 || heard[1024] != 2 {
			t.Errorf("heard %d events, the last with %v", len(heard), heard[len(heard)-1])
		}
	}
}

func TestAnEventThatCannotBeSavedIsNamed(t *testing.T) {
	in := bt.MustCompile(bt.WaitForEvent("alarm")).New()
	sendAll(t, in.Send, "alarm", func() {})
	if _, err := in.Save(); err == nil || !strings.Contains(err.Error(), `event "alarm"`) {
		t.Errorf("got %v", err)
	}
}

func TestAnEventWakesRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, began := bt.MustCompile(bt.WaitForEvent("go")).New(), time.Now()
		time.AfterFunc(90*time.Minute, func() { _ = in.Inbox().Send("go", nil) })
		if s, err := in.Run(context.Background(), time.Hour); s != bt.Success || time.Since(began) != 90*time.Minute {
			t.Errorf("got %v, %v after %v", s, err, time.Since(began))
		}
	})
}

func TestEventsAllocateNothing(t *testing.T) {
	in, payload := bt.MustCompile(bt.TakeEvent("hit").With("payload", "{damage}")).New(), any(1000)
	if n := testing.AllocsPerRun(100, func() {
		_ = in.Send("hit", payload)
		if s, _ := in.Tick(); s != bt.Success {
			t.Fatal(s)
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
