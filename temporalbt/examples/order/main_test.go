package main

import (
	"context"
	"log"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/temporalbt/internal/devserver"
)

func TestMain(m *testing.M) {
	m.Run()
	devserver.Stop()
}

// A terminal has a reader who interrupts the program on seeing a charge.
type terminal struct {
	strings.Builder
	interrupt func()
}

func (t *terminal) Write(line []byte) (int, error) {
	if strings.HasSuffix(string(line), ": charge\n") {
		t.interrupt()
	}
	return t.Builder.Write(line)
}

func TestAnOrderIsStoppedAndTakenUp(t *testing.T) {
	c := devserver.For(t).Client
	t.Chdir(t.TempDir())
	var screen terminal
	out := log.New(&screen, "", 0)
	for _, verb := range []string{"run", "approve", "run"} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		screen.interrupt = cancel
		if err := command(ctx, c, verb, "a", out); err != nil {
			t.Fatal(err)
		}
	}
	const want = `a: reserve
a: charge
a is put aside; run it again to go on
a: charge was already done
a: ship
a is on its way as parcel 3
`
	if screen.String() != want {
		t.Errorf("it printed\n%s\nwant\n%s", &screen, want)
	}
}
