package durable_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/durable"
)

func ExampleDB_Serve() {
	folder, _ := os.MkdirTemp("", "")
	defer os.RemoveAll(folder)
	db, err := durable.Open(filepath.Join(folder, "runs.db"))
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	ctx := context.Background()
	tree := bt.MustCompile(bt.Sequence(
		bt.WaitForEvent("approval").With("payload", "{approver}"),
		bt.AsyncFunc("Ship", func(context.Context, *bt.Context) error { return nil }),
	))

	// At start-up, take up every unfinished run, and all that come later.
	go func() {
		err := db.Serve(ctx, func(id string) *bt.Instance { return tree.New() })
		log.Print(err)
	}()

	// In a handler, start a run or send it an event.
	if err := db.Start(ctx, "order-17", tree.New()); err != nil {
		log.Fatal(err)
	}
	if err := db.Send(ctx, "order-17", "approval", "Ann"); err != nil {
		log.Fatal(err)
	}

	// Anywhere, wait for the result.
	in := tree.New()
	status, err := db.Run(ctx, "order-17", in)
	approver, _ := in.Get("approver")
	fmt.Println(status, err, approver)
	// Output: SUCCESS <nil> Ann
}
