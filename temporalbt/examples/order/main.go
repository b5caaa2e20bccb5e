// The order of examples/05-order, on Temporal. The tree and its steps are the same, and only this file differs.
//
// Start a server with temporal server start-dev. Kill the program at any moment and start it again. It goes on where it
// was, and ledger.jsonl has each thing once. Approve or cancel the order from another terminal, whether or not it is running.
//
//	go run -C temporalbt ./examples/order run order-17
//	go run -C temporalbt ./examples/order approve order-17
//	go run -C temporalbt ./examples/order cancel order-17
//	temporal workflow show --workflow-id orders/order-17
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"time"

	"go.temporal.io/sdk/client"
	temporallog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/examples/05-order/order"
	"github.com/ticktree/ticktree/temporalbt"
)

func main() {
	log.SetFlags(0)
	server := flag.String("server", client.DefaultHostPort, "the address of Temporal")
	if flag.Parse(); flag.NArg() != 2 {
		log.Fatal(errUsage)
	}
	slog.SetLogLoggerLevel(slog.LevelError)
	c, err := client.Dial(client.Options{HostPort: *server, Logger: temporallog.NewStructuredLogger(slog.Default())})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := command(ctx, c, flag.Arg(0), flag.Arg(1), log.Default()); err != nil {
		log.Fatal(err)
	}
}

var errUsage = errors.New("give run, approve or cancel, and the name of an order")

func command(ctx context.Context, c client.Client, verb, id string, out *log.Logger) error {
	tree, err := order.Tree(&order.Ledger{Path: "ledger.jsonl", Delay: time.Second, Log: out})
	if err != nil {
		return err
	}
	orders, err := temporalbt.New(c, "orders", tree)
	if err != nil {
		return err
	}
	switch verb {
	case "run":
		return run(ctx, orders, tree, id, out)
	case "approve":
		return orders.Send(ctx, id, order.Approval, nil)
	case "cancel":
		return orders.Cancel(ctx, id)
	}
	return errUsage
}

func run(ctx context.Context, orders *temporalbt.Runs, tree *bt.Tree, id string, out *log.Logger) error {
	w := orders.NewWorker(worker.Options{})
	if err := w.Start(); err != nil {
		return err
	}
	defer w.Stop()

	in := tree.New()
	in.Set("order", id)
	in.Set("cents", 1250)
	status, err := orders.Run(ctx, id, in)
	switch {
	case status == bt.Running:
		out.Printf("%s is put aside; run it again to go on", id)
	case errors.Is(err, temporalbt.ErrCancelled) && !errors.Is(err, bt.ErrCleanup):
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
