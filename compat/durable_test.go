package compat

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/btxml"
	"github.com/ticktree/ticktree/durable"
)

type address struct{ Street string }

type post struct {
	What    bt.In[string]  `port:"what"`
	To      bt.In[address] `port:"to"`
	Receipt bt.Out[string] `port:"receipt"`
	do      func(ctx context.Context, what string, to address, stepID string) error
}

func (p *post) Run(ctx context.Context, c *bt.Context) error {
	p.Receipt.Set(c, "paid")
	return p.do(ctx, p.What.Get(c), p.To.Get(c), c.StepID())
}

// testdata/durable-1 has the first schema. Its runs are named for how they stand, in the first minute of virtual time.
// The one that was cut off names a driver that has died, and has had another address set since its step began.
func TestTheStoredRunsGoOn(t *testing.T) {
	data, err := os.ReadFile("testdata/durable-1/runs.db")
	path := filepath.Join(t.TempDir(), "runs.db")
	if err != nil || os.WriteFile(path, data, 0o600) != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(100 * time.Hour)
		var story strings.Builder
		tree, err := btxml.Load("testdata/durable-1/order.xml", bt.Async("Post", post{do: func(_ context.Context, what string, to address, id string) error {
			fmt.Fprintln(&story, " ", what, to.Street, id)
			return nil
		}}))
		if err != nil {
			t.Fatal(err)
		}
		db, err := durable.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		runs, err := db.List(t.Context())
		for _, run := range runs {
			fmt.Fprintln(&story, run.ID, run.Status, run.Waiting)
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			in := tree.New()
			status, err := db.Run(ctx, run.ID, in)
			cancel()
			receipt, _ := in.Get("receipt")
			approver, _ := in.Get("approver")
			fmt.Fprintln(&story, " ", status, receipt, approver, in.Reason(), strings.ReplaceAll(fmt.Sprint(err), path, "runs.db"))
		}
		want, _ := os.ReadFile("testdata/durable-1/story.txt")
		if diff := cmp.Diff(string(want), story.String()); diff != "" || err != nil {
			t.Error(err, diff)
		}
	})
}
