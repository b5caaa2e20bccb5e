package order_test

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ticktree/ticktree/examples/05-order/order"
)

func TestWhatAnOrderLeavesInTheLedger(t *testing.T) {
	for name, story := range map[string]struct {
		approved bool
		cancelAt time.Duration
		want     string
	}{
		"approved":               {true, time.Hour, "SUCCESS reserve:0 charge:1250 ship:0"},
		"never approved":         {false, 100 * time.Hour, "FAILURE reserve:0 charge:1250 refund:-1250 release:0"},
		"cancelled in Reserve":   {true, 500 * time.Millisecond, "IDLE reserve:0 release:0"},
		"cancelled in Charge":    {true, 1500 * time.Millisecond, "IDLE reserve:0 charge:1250 refund:-1250 release:0"},
		"cancelled when shipped": {true, 2500 * time.Millisecond, "IDLE reserve:0 charge:1250 ship:0"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ledger := &order.Ledger{Path: filepath.Join(t.TempDir(), "ledger"), Delay: time.Second}
				tree, err := order.Tree(ledger)
				if err != nil {
					t.Fatal(err)
				}
				in := tree.New()
				in.Set("order", "order-17")
				if in.Set("cents", 1250); story.approved {
					_ = in.Send(order.Approval, nil)
				}
				ctx, cancel := context.WithTimeout(t.Context(), story.cancelAt)
				defer cancel()
				status, _ := in.Run(ctx, time.Minute)
				lines, err := ledger.Lines()
				got := status.String()
				for _, line := range lines {
					got += fmt.Sprintf(" %s:%d", line.What, line.Cents)
				}
				if got != story.want || err != nil {
					t.Errorf("got %q and %v, want %q", got, err, story.want)
				}
			})
		})
	}
}
