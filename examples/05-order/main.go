// An order that survives a crash: it is reserved, charged, approved and shipped, or else refunded.
//
// Kill the program at any moment and start it again. It goes on where it was, and ledger.jsonl has each thing once.
// Approve or cancel the order from another terminal, whether or not it is running, and see how it stands with bt runs.
//
//	go run ./examples/05-order run order-17
//	go run ./examples/05-order approve order-17
//	go run ./examples/05-order cancel order-17
//	go run ./cmd/bt runs runs.db
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/durable"
	"github.com/ticktree/ticktree/examples/05-order/order"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal(errUsage)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := command(ctx, os.Args[1], os.Args[2], log.Default()); err != nil {
		log.Fatal(err)
	}
}

var errUsage = errors.New("give run, approve or cancel, and the name of an order")

func command(ctx context.Context, verb, id string, out *log.Logger) error {
	db, err := durable.Open("runs.db")
	if err != nil {
		return err
	}
	defer db.Close()
	switch verb {
	case "run":
		return run(ctx, db, id, out)
	case "approve":
		return db.Send(ctx, id, order.Approval, nil)
	case "cancel":
		return db.Cancel(ctx, id)
	}
	return errUsage
}

func run(ctx context.Context, db *durable.DB, id string, out *log.Logger) error {
	tree, err := order.Tree(&order.Ledger{Path: "ledger.jsonl", Delay: time.Second, Log: out})
	if err != nil {
		return err
	}
	in := tree.New()
	in.Set("order", id)
	in.Set("cents", 1250)
	status, err := db.Run(ctx, id, in)
	switch {
	case status == bt.Running:
		out.Printf("%s is put aside; run it again to go on", id)
	case errors.Is(err, durable.ErrCancelled) && !errors.Is(err, bt.ErrCleanup):
		out.Printf("%s was cancelled", id)
	case err != nil:
		return err
	case status == bt.Success:
		parcel, _ := in.Get("parcel")
		out.Printf("%s is on its way as parcel %v", id, parcel)
	default:
		out.Printf("%s failed: %v", id, in.Reason())
	}
	return nil
}
