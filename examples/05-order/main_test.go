package main

import (
	"context"
	"log"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestOrdersAreStoppedAndTakenUp(t *testing.T) {
	t.Chdir(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		do := func(limit time.Duration, verb, id string) {
			t.Helper()
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			defer cancel()
			if err := command(ctx, verb, id, log.New(&out, "", 0)); err != nil {
				t.Fatal(err)
			}
		}
		do(1500*time.Millisecond, "run", "a")
		do(time.Minute, "approve", "a")
		do(time.Minute, "run", "a")
		do(time.Minute, "run", "b")
		do(time.Minute, "cancel", "b")
		do(time.Minute, "run", "b")
		do(time.Minute, "run", "c")
		time.Sleep(72 * time.Hour)
		do(time.Minute, "approve", "c")
		do(time.Minute, "run", "c")
		if diff := cmp.Diff(`a: reserve
a: charge
a is put aside; run it again to go on
a: charge was already done
a: ship
a is on its way as parcel 3
b: reserve
b: charge
b is put aside; run it again to go on
b: refund
b: release
b was cancelled
c: reserve
c: charge
c is put aside; run it again to go on
c: refund
c: release
c failed: timed out
`, out.String()); diff != "" {
			t.Error(diff)
		}
	})
}
