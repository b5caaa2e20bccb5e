package durable_test

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/durable"
)

// Each benchmark takes its two measures by turns, so that a disk or a neighbour that slows one slows the other.

type count struct {
	N bt.InOut[int] `port:"n" default:"{n}"`
}

func (s *count) Run(_ context.Context, c *bt.Context) error {
	s.N.Set(c, s.N.Get(c)+1)
	return nil
}

// timeOfAStep drives some runs at once, with so many steps in each. It includes their beginnings and ends.
func timeOfAStep(b *testing.B, db *durable.DB, runs, steps int) time.Duration {
	tree, began := bt.MustCompile(bt.Repeat(steps, bt.Async("Count", count{}))), time.Now()
	var all sync.WaitGroup
	for i := range runs {
		all.Go(func() {
			in := tree.New()
			in.Set("n", 0)
			status, err := db.Run(b.Context(), fmt.Sprint(began.UnixNano(), "-", i), in)
			if n, _ := in.Get("n"); status != bt.Success || n != steps {
				b.Error(status, err, n)
			}
		})
	}
	all.Wait()
	return time.Since(began) / time.Duration(runs*steps)
}

// A step needs two commits: that of its inputs before it is launched, and that of its result before the tree acts.
func BenchmarkAStepAgainstItsCommits(b *testing.B) {
	const steps = 200
	db := open(b, filepath.Join(b.TempDir(), "runs.db"))
	bare, err := sql.Open("sqlite", filepath.Join(b.TempDir(), "bare.db")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=fullfsync(ON)")
	must(b, err)
	defer bare.Close()
	_, err = bare.Exec(`CREATE TABLE log (data BLOB)`)
	must(b, err)
	insert, err := bare.Prepare(`INSERT INTO log VALUES (zeroblob(100))`)
	must(b, err)
	var step, commits time.Duration
	for b.Loop() {
		step += timeOfAStep(b, db, 1, steps)
		began := time.Now()
		for range 2 * steps {
			_, err := insert.Exec()
			must(b, err)
		}
		commits += time.Since(began) / steps
	}
	b.ReportMetric(float64(step.Microseconds())/float64(b.N), "µs/step")
	b.ReportMetric(float64(step)/float64(commits), "×commits")
}

func BenchmarkAThousandRunsAgainstOne(b *testing.B) {
	db := open(b, filepath.Join(b.TempDir(), "runs.db"))
	var one, many time.Duration
	for b.Loop() {
		one += timeOfAStep(b, db, 1, 500)
		many += timeOfAStep(b, db, 1000, 20)
	}
	b.ReportMetric(float64(b.N)/many.Seconds(), "steps/s")
	b.ReportMetric(float64(one)/float64(many), "×one")
}

// The memory is all that Go has had from the system, at its peak. SQLite's cache adds at most 8 MB.
func BenchmarkAHundredThousandWaitingRuns(b *testing.B) {
	const starters = 500
	runs := 100_000
	if testing.Short() {
		runs = 2000
	}
	tree := bt.MustCompile(bt.Sequence(bt.Async("Count", count{}), bt.Timeout(72*time.Hour, bt.WaitForEvent("approval").Named("wait"))))
	for b.Loop() {
		db := open(b, filepath.Join(b.TempDir(), "runs.db"))
		var all sync.WaitGroup
		for first := range starters {
			all.Go(func() {
				for i := first; i < runs; i += starters {
					in := tree.New()
					in.Set("n", i)
					if err := db.Start(b.Context(), fmt.Sprint("order-", i), in); err != nil {
						b.Error(err)
					}
				}
			})
		}
		all.Wait()
		loaded := make(chan struct{}, runs)
		go func() {
			_ = db.Serve(b.Context(), func(string) *bt.Instance { loaded <- struct{}{}; return tree.New() })
		}()
		for range runs {
			<-loaded
		}
		time.Sleep(time.Second)
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
		b.ReportMetric(float64(memory.HeapAlloc+memory.StackInuse)/1e6, "live-MB")
		for i := 0; i < runs; i += 97 {
			if info, err := db.Info(b.Context(), fmt.Sprint("order-", i)); err != nil || len(info.Waiting) != 1 || info.Waiting[0] != "wait" {
				b.Fatalf("%+v, %v", info, err)
			}
		}
	}
}
