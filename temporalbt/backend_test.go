package temporalbt_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/testkit/durabletest"
	"github.com/ticktree/ticktree/temporalbt"
	"github.com/ticktree/ticktree/temporalbt/internal/devserver"
)

func TestMain(m *testing.M) {
	if address := os.Getenv(victimsServer); address != "" {
		workUntilKilled(address)
	}
	_ = flag.Set("test.parallel", "8") // the tests mostly wait
	m.Run()
	devserver.Stop()
}

func TestWhatEveryBackEndMustDo(t *testing.T) {
	t.Parallel()
	durabletest.Run(t, func(t *testing.T, test func(*testing.T, durabletest.Backend)) { test(t, open(t)) })
}

const patience = time.Minute

// A backend is a task queue of its own, with one worker that can be replaced.
type backend struct {
	*testing.T
	ctx     context.Context
	client  client.Client
	name    string
	options []temporalbt.Option
	working worker.Options

	tree   *bt.Tree
	runs   *temporalbt.Runs
	worker worker.Worker
}

var backends atomic.Int32

func open(t *testing.T, options ...temporalbt.Option) *backend {
	t.Parallel()
	b := &backend{T: t, client: devserver.For(t).Client, name: fmt.Sprint("test", backends.Add(1)), options: options}
	b.working = worker.Options{MaxHeartbeatThrottleInterval: 100 * time.Millisecond, StickyScheduleToStartTimeout: time.Second, DeadlockDetectionTimeout: patience}
	var cancel func()
	b.ctx, cancel = context.WithTimeout(t.Context(), patience)
	t.Cleanup(func() {
		cancel()
		b.Down()
	})
	return b
}

func (b *backend) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *backend) Up(tree *bt.Tree, options ...bt.Option) {
	b.Helper()
	var err error
	b.tree = tree
	b.runs, err = temporalbt.New(b.client, b.name, tree, append([]temporalbt.Option{
		temporalbt.WithInstance(func(string) *bt.Instance { return tree.New(options...) }),
		temporalbt.WithHeartbeatTimeout(5 * time.Second),
		temporalbt.WithPeriod(100 * time.Millisecond),
	}, b.options...)...)
	b.must(err)
	b.worker = b.runs.NewWorker(b.working)
	b.must(b.worker.Start())
}

func (b *backend) Down() {
	if b.worker != nil {
		b.worker.Stop()
		b.worker = nil
	}
}

func (b *backend) Start(run string, entries map[string]any) {
	b.Helper()
	in := b.tree.New()
	for key, v := range entries {
		in.Set(key, v)
	}
	b.must(b.runs.Start(b.ctx, run, in))
}

func (b *backend) Result(run string) durabletest.Result {
	b.Helper()
	in := b.tree.New()
	status, err := b.runs.Wait(b.ctx, run, in)
	b.must(b.ctx.Err())
	return durabletest.Result{Status: status, Cancelled: errors.Is(err, temporalbt.ErrCancelled), Err: err, Reason: in.Reason(), Get: in.Get}
}

func (b *backend) Set(run, key string, v any) { b.must(b.runs.Set(b.ctx, run, key, v)) }
func (b *backend) Send(run, event string, payload any) {
	b.must(b.runs.Send(b.ctx, run, event, payload))
}
func (b *backend) Cancel(run string)           { b.must(b.runs.Cancel(b.ctx, run)) }
func (b *backend) Running(run string) []string { return b.state(run).Waiting }

func (b *backend) state(run string) temporalbt.Info {
	b.Helper()
	state, err := b.runs.Info(b.ctx, run)
	b.must(err)
	return state
}
