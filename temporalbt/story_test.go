package temporalbt_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/worker"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/temporalbt/internal/devserver"
)

// This file has the words in which the other tests are told.

const run = "17"

type doing struct {
	Out bt.Out[string] `port:"out" default:"{out}"`
	do  func(context.Context, *bt.Context, bt.Out[string]) error
}

func (d *doing) Run(ctx context.Context, c *bt.Context) error { return d.do(ctx, c, d.Out) }

func step(name string, do func(ctx context.Context, c *bt.Context, out bt.Out[string]) error) bt.Node {
	return bt.Async(name, doing{do: do}).Named(name)
}

// noting is a step that tells of its StepID, and succeeds.
func noting(name string, ids chan string) bt.Node {
	return step(name, func(_ context.Context, c *bt.Context, _ bt.Out[string]) error {
		ids <- c.StepID()
		return nil
	})
}

func event(name string) bt.Node { return bt.WaitForEvent(name).Named(name) }

func (b *backend) begin(root bt.Node, entries map[string]any) {
	b.Helper()
	b.Up(bt.MustCompile(root))
	b.Start(run, entries)
}

func (b *backend) id() string { return b.name + "/" + run }

func (b *backend) until(what string, holds func() bool) {
	b.Helper()
	for ; !holds(); time.Sleep(20 * time.Millisecond) {
		if b.ctx.Err() != nil {
			b.Fatalf("it never happened that %s", what)
		}
	}
}

func (b *backend) waitsAt(paths ...string) {
	b.Helper()
	b.until(fmt.Sprint("it waited at ", paths), func() bool { return slices.Equal(b.Running(run), paths) })
}

func receive[T any](b *backend, from chan T) (v T) {
	b.Helper()
	select {
	case v = <-from:
	case <-b.ctx.Done():
		b.Fatal("nothing came")
	}
	return v
}

func (b *backend) ends(want bt.Status) (get func(key string) any) {
	b.Helper()
	result := b.Result(run)
	if result.Status != want || result.Err != nil {
		b.Fatalf("it ended as %v with the error %v, want %v", result.Status, result.Err, want)
	}
	return func(key string) any { v, _ := result.Get(key); return v }
}

func (b *backend) says(err error, want string) {
	b.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		b.Errorf("got the error %v, want one with %q", err, want)
	}
}

// histories returns one for each time that the run began or continued as new, the oldest first.
func (b *backend) histories() (all []*history.History) {
	b.Helper()
	for execution := ""; len(all) == 0 || execution != ""; {
		h := &history.History{}
		for events := b.client.GetWorkflowHistory(b.ctx, b.id(), execution, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			b.must(err)
			h.Events = append(h.Events, event)
		}
		all, execution = slices.Insert(all, 0, h), h.Events[0].GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId()
	}
	return all
}

func (b *backend) replays() {
	b.Helper()
	replayer := worker.NewWorkflowReplayer()
	b.runs.Register(replayer)
	for _, h := range b.histories() {
		b.must(replayer.ReplayWorkflowHistory(devserver.Quiet, h))
	}
}

func (b *backend) isStuck(why string) {
	b.Helper()
	b.until("it said why it is stuck", func() bool {
		ctx, cancel := context.WithTimeout(b.ctx, time.Second)
		defer cancel()
		_, err := b.runs.Info(ctx, run)
		return err != nil && strings.Contains(err.Error(), "waits for a worker that can go on with it: "+why)
	})
}
