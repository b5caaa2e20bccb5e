package durable_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/recording"
	"github.com/ticktree/ticktree/monitor"
	"github.com/ticktree/ticktree/trace"
)

func storyOf(t testing.TB, source record.Source) (story []string) {
	t.Helper()
	for {
		tick, err := source.Next()
		if errors.Is(err, io.EOF) {
			return story
		}
		must(t, err)
		story = append(story, fmt.Sprintf("%d %v %v %v %v", tick.Number, tick.Time, tick.Status, tick.Events, tick.Set))
	}
}

// The history is read while the database is open, as bt would.
func (r *rig) history(id string) []string {
	r.Helper()
	opened, err := recording.Open(r.path, recording.Options{ID: id})
	must(r, err)
	defer opened.Close()
	return storyOf(r, opened.Source)
}

func TestTheHistoryOfARunThatWasPutAsideIsThatOfOneThatWasNot(t *testing.T) {
	test(t, func(r *rig) {
		count := bt.Async("Count", count{})
		tree := bt.MustCompile(bt.Sequence(count, bt.Sleep(10*time.Second), bt.Script("m := n"), count.With("_skipIf", "n > 5")))
		in := tree.New()
		in.Set("n", 1)
		var recorded bytes.Buffer
		recorder, watcher := trace.Record(in, &recorded), monitor.Attach(in)
		if status, err := r.db.Run(context.Background(), "unbroken", in); status != bt.Success {
			r.Fatal(err)
		}
		must(r, errors.Join(recorder.Close(), watcher.Close()))
		reader, err := record.NewReader(&recorded, "recorded", nil)
		must(r, err)
		want := storyOf(r, reader)

		in = tree.New()
		in.Set("n", 1)
		r.putsAside(time.Second, in)
		r.putsAside(time.Second, tree.New())
		r.ends(bt.Success, tree.New())
		for _, id := range []string{"unbroken", "run"} {
			if diff := cmp.Diff(want, r.history(id)); diff != "" || len(want) != 4 {
				r.Error(id, diff, strings.Join(want, "\n"))
			}
		}
	})
}
