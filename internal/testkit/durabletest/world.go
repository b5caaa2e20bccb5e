package durabletest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
)

const (
	patience = 60 * time.Second // for what is due at once; only a test that fails waits so long
	run      = "order-17"
)

// A world is one test's view of the steps that a back end launches.
type world struct {
	*testing.T
	Backend
	tree  *bt.Tree
	calls chan *call
}

func newWorld(t *testing.T, b Backend) *world {
	return &world{T: t, Backend: b, calls: make(chan *call, 1000)}
}

// A call is one launch of a step. It lasts until it is answered or its context ends.
type call struct {
	path, id string
	input    int
	agent    any
	ctx      context.Context
	answer   chan func() (output int, err error)
}

func (c *call) succeed(output int) { c.answer <- func() (int, error) { return output, nil } }
func (c *call) fail(text string)   { c.answer <- func() (int, error) { return 0, errors.New(text) } }

type asked struct {
	From  bt.In[int]  `port:"from" default:"{n}"`
	To    bt.Out[int] `port:"to" default:"{n}"`
	world *world
}

func (a *asked) Run(ctx context.Context, c *bt.Context) error {
	input, _ := a.From.Lookup(c)
	this := &call{c.Path(), c.StepID(), input, c.Agent(), ctx, make(chan func() (int, error), 1)}
	a.world.calls <- this
	select {
	case answer := <-this.answer:
		output, err := answer()
		if err == nil {
			a.To.Set(c, output)
		}
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// step is a node that does what the test answers. Its type is named after it.
func (w *world) step(name string) bt.Node { return bt.Async("Do"+name, asked{world: w}).Named(name) }

func (w *world) up(root bt.Node, options ...bt.Option) {
	w.Helper()
	var err error
	if w.tree, err = bt.Compile(root); err != nil {
		w.Fatal(err)
	}
	w.Up(w.tree, options...)
}

func (w *world) begin(root bt.Node, n int) {
	w.Helper()
	w.up(root)
	w.Start(run, map[string]any{"n": n})
}

func (w *world) restart() {
	w.Helper()
	w.Down()
	w.Up(w.tree)
}

func (w *world) next() *call {
	w.Helper()
	select {
	case c := <-w.calls:
		return c
	case <-time.After(patience):
		w.Fatal("no step was launched")
		return nil
	}
}

// launched requires the next step to have a path and an input.
func (w *world) launched(path string, input int) *call {
	w.Helper()
	c := w.next()
	if c.path != path || c.input != input || c.id == "" {
		w.Fatalf("%s was launched with %d and the StepID %q, want %s with %d", c.path, c.input, c.id, path, input)
	}
	return c
}

func (w *world) relaunched(first *call) *call {
	w.Helper()
	c := w.launched(first.path, first.input)
	if c.id != first.id {
		w.Fatalf("%s had the StepID %q, and now has %q", c.path, first.id, c.id)
	}
	return c
}

func (w *world) halted(c *call) {
	w.Helper()
	select {
	case <-c.ctx.Done():
	case <-time.After(patience):
		w.Fatalf("the context of %s did not end", c.path)
	}
}

func (w *world) waitsAt(paths ...string) {
	w.Helper()
	for began := time.Now(); !slices.Equal(w.Running(run), paths); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > patience {
			w.Fatalf("it waits at %q, want %q", w.Running(run), paths)
		}
	}
}

// ends requires a status, no error, entries written as "key=value", and no step that the test has not seen.
func (w *world) ends(status bt.Status, entries ...string) Result {
	w.Helper()
	result := w.endsAnyhow(status, entries...)
	if result.Err != nil || result.Cancelled {
		w.Errorf("it ended with the error %v; cancelled: %v", result.Err, result.Cancelled)
	}
	return result
}

func (w *world) endsAnyhow(status bt.Status, entries ...string) Result {
	w.Helper()
	result := w.Result(run)
	if result.Status != status {
		w.Fatalf("it ended as %v with the error %v, want %v", result.Status, result.Err, status)
	}
	for _, want := range entries {
		key, _, _ := strings.Cut(want, "=")
		if v, _ := result.Get(key); fmt.Sprintf("%s=%v", key, v) != want {
			w.Errorf("it ended with %s=%v, want %s", key, v, want)
		}
	}
	if len(w.calls) > 0 {
		w.Errorf("%s was launched too", (<-w.calls).path)
	}
	return result
}

func (w *world) says(err error, want string) {
	w.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		w.Errorf("got the error %v, want one with %q", err, want)
	}
}

func event(name string) bt.Node { return bt.WaitForEvent(name).Named(name) }
