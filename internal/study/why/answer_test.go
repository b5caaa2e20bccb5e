package why

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func TestATraceCannotForgeASpan(t *testing.T) {
	for _, text := range []string{"Vote", "tick 9", "{}n1{}", "{", "\x00n1\x00", "a\n  t.xml:1  Vote", "\xff\uE000"} {
		x := New(record.Header{Nodes: []record.Node{
			{UID: 1, Type: "Top", Name: "Top"},
			{UID: 2, Parent: 1, Type: "A", Name: text, File: "t.xml", Line: 3},
		}})
		x.Add(record.Tick{Number: 7, Events: []record.Event{
			{UID: 2, Kind: record.Start, Status: spec.Failure, Reason: text},
			{UID: 1, Kind: record.Start, Status: spec.Failure},
		}})
		safe, got := term.Safe(text), x.Explain(1)
		want := []Span{
			{Text: "Top", UID: 1}, {Text: " failed at "}, {Text: "tick 7", Tick: 7}, {Text: " because "},
			{Text: safe, UID: 2}, {Text: ` failed ("` + safe + `").`},
		}
		if diff := cmp.Diff([][]Span{want}, got.Lines); diff != "" || !slices.Equal(got.Places, []Place{{2, safe, "t.xml", 3}}) {
			t.Errorf("%q has the places %v and the lines (-want +got)\n%s", text, got.Places, diff)
		}
	}
}

func TestAPartOfATickIsNoYield(t *testing.T) {
	h, ticks, err := simulate(`<root BTCPP_format="4"><BehaviorTree ID="T"><Sequence><AlwaysSuccess/><AlwaysFailure/></Sequence></BehaviorTree></root>`, "", 1)
	must(t, err)
	ticks[0].Status, ticks[0].Events = spec.Running, []record.Event{ticks[0].Events[0], {UID: 1, Kind: record.Start, Status: spec.Running}}
	x := New(h)
	x.Add(ticks[0])
	for _, uid := range []int{1, 3} {
		if got := x.Explain(uid).Text; !strings.Contains(got, "had not yet gone on after AlwaysSuccess succeeded") {
			t.Errorf("node %d: %s", uid, got)
		}
	}
}
