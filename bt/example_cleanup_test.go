package bt_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ticktree/ticktree/bt"
)

func ExampleFinally() {
	lifting := make(chan struct{})
	lift := bt.AsyncFunc("Lift", func(ctx context.Context, _ *bt.Context) error {
		close(lifting)
		<-ctx.Done()
		fmt.Println("Lift:", context.Cause(ctx))
		return ctx.Err()
	})
	lower := bt.AsyncFunc("Lower", func(context.Context, *bt.Context) error {
		fmt.Println("Lower: done")
		return nil
	})
	in := bt.MustCompile(bt.Finally(lift.WithResource("arm"), lower.WithResource("arm"))).New()

	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		<-lifting
		cancel(errors.New("the shift is over"))
	}()
	_, err := in.Run(ctx, 10*time.Millisecond, bt.CleanupLimit(30*time.Second))
	if errors.Is(err, bt.ErrCleanup) {
		fmt.Println("the arm may still be up:", err)
	}
	// Output:
	// Lift: halted: the shift is over
	// Lower: done
}
