package temporalbt_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/temporalbt"
	"github.com/ticktree/ticktree/temporalbt/internal/devserver"
)

var keep = flag.String("keep", "", "add the history of TestARunReplays to testdata, under this name")

const kept = "kept" // their workflow type

func replay(t *testing.T, tree *bt.Tree, h *history.History) error {
	t.Helper()
	runs, err := temporalbt.New(nil, kept, tree)
	if err != nil {
		t.Fatal(err)
	}
	replayer := worker.NewWorkflowReplayer()
	runs.Register(replayer)
	return replayer.ReplayWorkflowHistory(devserver.Quiet, h)
}

// unticked is a tree that no history was made with.
func unticked(t *testing.T) *bt.Tree {
	return bt.MustCompile(bt.ConditionFunc("Never", func(*bt.Context) bool {
		t.Error("a replay ticked the tree")
		return false
	}))
}

// TestARunReplays makes each kind of command, with a condition that answers otherwise at another time.
func TestARunReplays(t *testing.T) {
	b := open(t)
	b.name = kept
	ids := make(chan string, 9)
	long := step("Long", func(ctx context.Context, c *bt.Context, out bt.Out[string]) error {
		out.Set(c, "begun")
		<-ctx.Done()
		return nil
	})
	began := time.Now()
	isEarly := bt.ConditionFunc("IsEarly", func(*bt.Context) bool { return time.Since(began) < patience })
	b.begin(bt.Finally(
		bt.Sequence(isEarly, noting("A", ids), bt.Sleep(50*time.Millisecond), bt.Timeout(time.Hour, event("go")), long),
		bt.Parallel(noting("Undo", ids), noting("Tell", ids)),
	), nil)
	b.waitsAt("go")
	b.Send(run, "go", 1)
	b.until("it began", func() bool { return b.state(run).Entries["out"] != nil })
	b.Cancel(run)
	b.says(b.Result(run).Err, "cancelled")

	began = time.Time{}
	h := b.histories()[0]
	b.must(replay(t, b.tree, h))
	if *keep != "" {
		data, err := temporalproto.CustomJSONMarshalOptions{Indent: " "}.Marshal(h)
		b.must(err)
		file, err := os.OpenFile(fmt.Sprintf("testdata/%s.json", *keep), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		b.must(err)
		defer file.Close()
		_, err = file.Write(data)
		b.must(err)
	}
}

// The kept histories stand for users' runs that are under way, so they are never made again.
func TestKeptHistoriesReplay(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.json")
	if len(paths) == 0 {
		t.Fatal("there are none")
	}
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		h, err := client.HistoryFromJSON(file, client.HistoryJSONOptions{})
		if err == nil {
			err = replay(t, unticked(t), h)
		}
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}

		for _, event := range h.Events {
			if scheduled := event.GetActivityTaskScheduledEventAttributes(); scheduled != nil {
				scheduled.ActivityType.Name += "2"
			}
		}
		if replay(t, unticked(t), h) == nil {
			t.Errorf("%s replays with other activities too", path)
		}
	}
}
