package collect_test

import (
	"maps"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/collect"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
)

// A follower checks what a Player tells against the ticks that were decoded at once, and the instance's own entries.
type follower struct {
	t      *rapid.T
	ticks  []record.Tick
	boards []map[string]any

	last, told int
	board      map[string]any
}

func (*follower) Tree(record.Header) {}
func (*follower) End(record.End)     {}

func (f *follower) Tick(got record.Tick, _ time.Time) {
	want := f.ticks[got.Number-1]
	if want.Lag, want.Lost = got.Lag, got.Number-f.last-1; want.Lost > 0 {
		want.Set = got.Set
	}
	maps.Copy(f.board, got.Set)
	if got.Reset { // which lists as unset all that its reader has ever known of
		want.Set = got.Set
	}
	maps.DeleteFunc(f.board, func(_ string, v any) bool { return v == nil })
	if board := f.boards[got.Number-1]; !reflect.DeepEqual(want, got) || !maps.Equal(board, f.board) {
		f.t.Fatalf("tick %d (-want +got):\n%s%s", got.Number, cmp.Diff(want, got), cmp.Diff(board, f.board))
	}
	f.last, f.told = got.Number, f.told+1
}

func setEntries(in *bt.Instance) map[string]any {
	all := map[string]any{}
	for name, e := range inside.NamedEntries(in) {
		if v := record.Plain(e.Value.Any()); v != nil {
			all[name] = v
		}
	}
	return all
}

func TestAPlayerTellsTheTruthHoweverFarBehindItFalls(t *testing.T) {
	gaps := 0
	treegen.Check(t, 200, func(t *rapid.T) {
		tree, err := treegen.Draw(t, treegen.Options{Guards: true, PostScripts: true, Subtrees: true, Faults: true}).Compile()
		if err != nil {
			t.Fatal(err)
		}
		in, f := tree.New(bt.WithSeed(1)), &follower{t: t, board: map[string]any{}}
		collect.Ticks(in, func(tick record.Tick) { f.ticks, f.boards = append(f.ticks, tick), append(f.boards, setEntries(in)) })
		reel := collect.NewReel(in, collect.ReelOptions{Bytes: rapid.IntRange(1, 3000).Draw(t, "bytes")})
		player := reel.Play(0, false)
		if rapid.Bool().Draw(t, "discard") {
			player.Discard()
		}
		in.Set(treegen.Counter, 0)
		for step := range 60 {
			in.Set(rapid.SampledFrom(treegen.Inputs).Draw(t, "key"), rapid.SampledFrom([]any{0, 1, 0, 1, 0, 1, nil}).Draw(t, "value"))
			switch rapid.IntRange(0, 15).Draw(t, "deed") {
			case 7:
				_ = in.Halt()
			case 8:
				_ = in.Reset()
			case 9:
				player.Read(f)
			default:
				_, _ = in.TickAt(time.Duration(step) * 10 * time.Millisecond)
			}
		}
		player.Read(f)
		if gaps += player.Missed(); f.last != len(f.ticks) || f.told+player.Missed() != len(f.ticks) {
			t.Fatalf("of %d ticks it told %d, up to %d, and missed %d", len(f.ticks), f.told, f.last, player.Missed())
		}
	})
	if gaps == 0 {
		t.Error("no player fell behind")
	}
}
