package why

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var update = flag.Bool("update", false, "rewrite the answers in testdata")

// TestStories runs testdata/*.txt. A story is a paragraph: a tree, a scenario, and questions, "? NODE TICK",
// each followed by its answer.
func TestStories(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	must(t, err)
	covered := map[string]bool{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		want := strings.ReplaceAll(string(data), "\r\n", "\n")
		var stories []string
		for story := range strings.SplitSeq(strings.TrimSpace(want), "\n\n") {
			stories = append(stories, retell(t, strings.Split(story, "\n"), covered))
		}
		got := strings.Join(stories, "\n\n") + "\n"
		if *update {
			must(t, os.WriteFile(file, []byte(got), 0o600))
		} else if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got)\n%s", file, diff)
		}
	}
	for _, typ := range stock.Types {
		if id := string(typ.Flow); !covered[id] {
			t.Errorf("no story ticks a node whose flow is %s", id)
		}
	}
}

func retell(t *testing.T, lines []string, covered map[string]bool) string {
	told := slices.Clone(lines[:2])
	h, ticks, err := simulate(lines[0], lines[1], 8)
	must(t, err)
	for _, line := range lines[2:] {
		words := strings.Fields(line)
		if words[0] != "?" {
			continue
		}
		uids, err := Find(h, words[1])
		must(t, err)
		number, err := strconv.Atoi(words[2])
		must(t, err)
		x := New(h)
		for _, tick := range ticks[:number] {
			x.Add(tick)
			for _, e := range tick.Events {
				covered[string(x.nodes[e.UID].Rules().Flow)] = true
			}
		}
		sentences, _, _ := strings.Cut(x.Explain(uids[0]).Text, "\n  ")
		told = append(told, line, sentences)
	}
	return strings.Join(told, "\n")
}

// ownControl has only the fields that every trace has, and a control whose rule is not known.
var ownControl = record.Header{Nodes: []record.Node{
	{UID: 1, Type: "Vote", Name: "Vote"},
	{UID: 2, Parent: 1, Type: "A", Name: "A"},
	{UID: 3, Parent: 1, Type: "B", Name: "B\x1b[2J"},
}}

func TestOwnControl(t *testing.T) {
	x := New(ownControl)
	x.Add(record.Tick{Number: 1, Events: []record.Event{
		{UID: 2, Kind: record.Start, Status: spec.Failure, Reason: "no map"},
		{UID: 1, Kind: record.Start, Status: spec.Success},
	}})
	const want = `B\x1b[2J was not ticked at tick 1: its parent Vote succeeded, by its own logic, after A failed ("no map").`
	if got := x.Explain(3); got.Text != want || !got.vague {
		t.Errorf("got %+v\nwant %s", got, want)
	}
}

func TestSummaryIsBounded(t *testing.T) {
	x := New(ownControl)
	s := x.Summarize(2)
	for n := 1; n <= 10000; n++ {
		x.Add(record.Tick{Number: n, Events: []record.Event{
			{UID: 2, Kind: record.Start, Status: spec.Failure, Reason: fmt.Sprint("code ", n%2*n)},
			{UID: 1, Kind: record.Start, Status: spec.Failure},
		}})
		s.Note()
	}
	text := s.Text()
	if len(s.groups) != mostGroups || !strings.Contains(text, "Ticks 2, 4, 6, 8, 10, …, 10000 (5000 ticks):") ||
		!strings.Contains(text, "(4951 ticks):\n  There were other answers") {
		t.Error(text)
	}
}

func BenchmarkSummary(b *testing.B) {
	h, ticks, err := simulate(`<Sequence><Inverter><Danger/></Inverter><Go/></Sequence>`, "{}", 1)
	must(b, err)
	x := New(h)
	s := x.Summarize(4)
	for b.Loop() {
		ticks[0].Number++
		x.Add(ticks[0])
		s.Note()
	}
}
