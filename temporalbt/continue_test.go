package temporalbt_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/temporalbt"
)

func TestARunContinuesAsNewBetweenSteps(t *testing.T) {
	const steps, length = 12, 25
	b := open(t, temporalbt.WithHistoryEvents(length))
	ids := make(chan string, 2*steps)
	b.begin(bt.Timeout(time.Hour, bt.Sequence(bt.Repeat(steps, bt.Sequence(noting("A", ids), bt.Script("n += 1"))), event("go"))), map[string]any{"n": 0})
	limit := b.state(run).WakesAt
	if b.waitsAt("go"); limit.IsZero() || !b.state(run).WakesAt.Equal(limit) {
		t.Errorf("its limit has moved from %v to %v", limit, b.state(run).WakesAt)
	}
	b.Send(run, "go", nil)
	n, seen := b.ends(bt.Success)("n"), map[string]bool{}
	launches := len(ids)
	for range launches {
		seen[<-ids] = true
	}
	if n != steps || launches != steps || len(seen) != steps || len(b.histories()) < 3 {
		t.Errorf("n is %v after %d launches, with %d StepIDs and %d histories", n, launches, len(seen), len(b.histories()))
	}
	b.replays()
}

func TestALongStepIsCutOffSoThatARunCanContinueAsNew(t *testing.T) {
	const length = 10
	b := open(t, temporalbt.WithHistoryEvents(length))
	ids, causes, mayReturn := make(chan string, 99), make(chan error, 99), make(chan bool)
	long := step("Long", func(ctx context.Context, c *bt.Context, _ bt.Out[string]) error {
		ids <- c.StepID()
		select {
		case <-ctx.Done():
			causes <- context.Cause(ctx)
		case <-mayReturn:
		}
		return nil
	})
	count := bt.Repeat(-1, bt.Sequence(event("ping"), bt.Script("n += 1")))
	b.begin(bt.Parallel(long, count).With("success_count", 1), map[string]any{"n": 0})
	first, sent := receive(b, ids), 0
	for len(b.histories()) < 2 {
		b.Send(run, "ping", nil)
		sent++
		b.until("it counted", func() bool { return string(b.state(run).Entries["n"]) == fmt.Sprint(sent) })
	}
	if cause := receive(b, causes); !errors.Is(cause, temporalbt.ErrPutAside) {
		t.Errorf("the cause is %v", cause)
	}
	if again := receive(b, ids); again != first {
		t.Errorf("the StepID was %q, and now is %q", first, again)
	}
	close(mayReturn)
	if n, events := b.ends(bt.Success)("n"), len(b.histories()[0].Events); n != sent || events < 4*length || events > 9*length {
		t.Errorf("it counted %v of %d, and its first history has %d events", n, sent, events)
	}
	b.replays()
}

func TestAStepThatWillNotReturnCannotFillTheHistory(t *testing.T) {
	const length = 6
	b := open(t, temporalbt.WithHistoryEvents(length))
	ids, mayReturn := make(chan string, 99), make(chan bool)
	b.begin(step("Deaf", func(_ context.Context, c *bt.Context, _ bt.Out[string]) error {
		ids <- c.StepID()
		<-mayReturn
		return nil
	}), nil)
	first := receive(b, ids)
	for n := 0; len(b.histories()) < 2; n++ {
		b.Set(run, "n", n)
		b.until("it saw the value", func() bool { return string(b.state(run).Entries["n"]) == fmt.Sprint(n) })
	}
	if again, events := receive(b, ids), len(b.histories()[0].Events); again != first || events < 8*length {
		t.Errorf("after %d events the StepID %q became %q", events, first, again)
	}
	close(mayReturn)
	b.ends(bt.Success)
	b.replays()
}

func TestARunWithALargeStateContinuesAsNewByItsBytes(t *testing.T) {
	const steps, usual = 16, 4 << 20
	b := open(t)
	ids, text := make(chan string, 2*steps), strings.Repeat("x", 300<<10)
	b.begin(bt.Repeat(steps, noting("A", ids)), map[string]any{"text": text})
	if kept := b.ends(bt.Success)("text"); kept != text || len(ids) != steps || len(b.histories()) < 2 {
		t.Fatalf("it made %d steps in %d histories, or lost its text", len(ids), len(b.histories()))
	}
	if first := b.histories()[0]; first.Size() < usual || first.Size() > 2*usual || len(first.Events) > 200 {
		t.Errorf("its first history has %d bytes in %d events", first.Size(), len(first.Events))
	}
	b.replays()
}
