package transition_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func must(t interface{ Fatalf(string, ...any) }, err error) {
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func simulate(t *testing.T, xml, yaml string) (h record.Header, ticks []record.Tick) {
	t.Helper()
	xml = `<root BTCPP_format="4"><BehaviorTree ID="Main">` + xml + `</BehaviorTree></root>`
	p, err := project.Load([]string{"tree.xml"}, project.Options{Catalog: stock.Catalog, FS: fstest.MapFS{"tree.xml": {Data: []byte(xml)}}})
	must(t, err)
	sc, err := scenario.Parse("s.yaml", []byte(yaml))
	must(t, err)
	s, err := sim.New(p, sc, sim.Options{})
	must(t, err)
	_, err = s.Run(func(tick record.Tick) error {
		ticks = append(ticks, tick)
		return nil
	})
	must(t, err)
	return s.Header(), ticks
}

// eachStory gives the lines of each part of a file.
func eachStory(t *testing.T, file string, check func(t *testing.T, lines []string)) {
	t.Helper()
	data, err := os.ReadFile(file)
	must(t, err)
	for _, story := range txtar.Parse(data).Files {
		t.Run(story.Name, func(t *testing.T) { check(t, strings.Split(strings.TrimSpace(string(story.Data)), "\n")) })
	}
}

func letter(s spec.Status) string { return string("-RSFK"[s]) }

// spell writes a tick's events: ^ for a start, ? for a guard and ! for a halt. A | ends those before the tick.
func spell(h record.Header, t record.Tick) string {
	var words []string
	for i, e := range t.Events {
		mark := map[string]string{record.Start: "^", record.Guard: "?", record.Halt: "!"}[e.Kind]
		words = append(words, fmt.Sprintf("%s%s:%s", mark, h.Nodes[e.UID-1].Name, letter(e.Status)))
		if i+1 == t.Before {
			words = append(words, "|")
		}
	}
	return strings.Join(words, " ")
}

func TestDerivedChanges(t *testing.T) {
	eachStory(t, "testdata/derive.txtar", func(t *testing.T, lines []string) {
		h, ticks := simulate(t, lines[0], lines[1])
		var got []string
		d := transition.NewDeriver(h)
		for _, tick := range ticks {
			words := []string{fmt.Sprintf("%d:", tick.Number)}
			for _, c := range d.Add(tick) {
				words = append(words, h.Nodes[c.UID-1].Name+":"+letter(c.Status))
			}
			got = append(got, strings.Join(words, " "))
		}
		if diff := cmp.Diff(lines[2:], got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestAssembledTicks(t *testing.T) {
	eachStory(t, "testdata/assemble.txtar", func(t *testing.T, lines []string) {
		h, _ := simulate(t, lines[0], "{ticks: 1, blackboard: {x: 1}}")
		if strings.Contains(t.Name(), "version_3") {
			h.Target = spec.Humble.String()
		}
		uids := map[string]int{}
		for _, n := range h.Nodes {
			uids[n.Name] = n.UID
		}
		var ticks []record.Tick
		a, now := transition.NewAssembler(h), time.Duration(0)
		for word := range strings.FieldsSeq(lines[1]) {
			if name, status, isChange := strings.Cut(word, ":"); isChange {
				now += 5 * time.Microsecond
				ticks = append(ticks, a.Add(transition.Change{At: now, UID: uids[name], Status: spec.Status(strings.Index("-RSFK", status))})...)
			} else {
				now += 10 * time.Millisecond
			}
		}
		var got []string
		for _, tick := range append(ticks, a.Flush()...) {
			got = append(got, spell(h, tick))
		}
		if diff := cmp.Diff(lines[2:], got); diff != "" {
			t.Error(diff)
		}
	})
}
