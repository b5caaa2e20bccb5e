package durable_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/durable"
	"github.com/ticktree/ticktree/internal/testkit/durabletest"
)

func TestBehaviourUnderServe(t *testing.T) { runSuite(t, true) }
func TestBehaviourUnderRun(t *testing.T)   { runSuite(t, false) }

func runSuite(t *testing.T, serves bool) {
	durabletest.Run(t, func(t *testing.T, test func(*testing.T, durabletest.Backend)) {
		synctest.Test(t, func(t *testing.T) {
			b := &backend{t: t, serves: serves, path: filepath.Join(t.TempDir(), "runs.db")}
			b.client = open(t, b.path)
			test(t, b)
		})
	})
}

func open(t testing.TB, path string, opts ...durable.Option) *durable.DB {
	t.Helper()
	db, err := durable.Open(path, opts...)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A backend has one DB that drives the runs, and another that stands for a process which only makes requests.
type backend struct {
	t              *testing.T
	serves         bool
	path           string
	worker, client *durable.DB
	instance       func(string) *bt.Instance
}

func (b *backend) Up(tree *bt.Tree, options ...bt.Option) {
	worker, instance := open(b.t, b.path), func(string) *bt.Instance { return tree.New(options...) }
	if b.worker, b.instance = worker, instance; b.serves {
		go func() { _ = worker.Serve(context.Background(), instance) }()
		return
	}
	runs, err := worker.List(b.t.Context())
	must(b.t, err)
	for _, run := range runs {
		go func() { _, _ = worker.Run(context.Background(), run.ID, instance(run.ID)) }()
	}
}

func (b *backend) Down() { must(b.t, b.worker.Close()) }

func (b *backend) Start(run string, entries map[string]any) {
	in, worker := b.instance(run), b.worker
	for key, v := range entries {
		in.Set(key, v)
	}
	if b.serves {
		must(b.t, b.client.Start(b.t.Context(), run, in))
	} else {
		go func() { _, _ = worker.Run(context.Background(), run, in) }()
		synctest.Wait()
	}
}

// Result leaves the driving to the worker.
func (b *backend) Result(run string) durabletest.Result {
	for began := time.Now(); b.info(run).Status == bt.Running; time.Sleep(50 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			b.t.Fatalf("it does not end: %+v", b.info(run))
		}
	}
	in := b.instance(run)
	status, err := b.client.Run(b.t.Context(), run, in)
	return durabletest.Result{Status: status, Cancelled: errors.Is(err, durable.ErrCancelled), Err: err, Reason: in.Reason(), Get: in.Get}
}

func (b *backend) info(run string) durable.Info {
	info, err := b.client.Info(b.t.Context(), run)
	must(b.t, err)
	return info
}

func (b *backend) Set(run, key string, v any) { must(b.t, b.client.Set(b.t.Context(), run, key, v)) }
func (b *backend) Send(run, event string, v any) {
	must(b.t, b.client.Send(b.t.Context(), run, event, v))
}
func (b *backend) Cancel(run string)           { must(b.t, b.client.Cancel(b.t.Context(), run)) }
func (b *backend) Running(run string) []string { return b.info(run).Waiting }
