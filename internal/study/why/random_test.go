package why

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/collect"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/testkit/treegen"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// simulate runs a tree until its scenario ends or it faults.
func simulate(xml, yaml string, count int) (h record.Header, ticks []record.Tick, err error) {
	sc, err := scenario.Parse("s.yaml", []byte(yaml))
	if err != nil {
		return h, nil, err
	}
	p, err := loadProject(xml, sc.Target)
	if err != nil {
		return h, nil, err
	}
	s, err := sim.New(p, sc, sim.Options{Ticks: count})
	if err != nil {
		return h, nil, err
	}
	_, err = s.Run(func(tick record.Tick) error {
		ticks = append(ticks, tick)
		return nil
	})
	if _, faulted := errors.AsType[*sim.Fault](err); faulted {
		err = nil
	}
	return s.Header(), ticks, err
}

// checkAnswers asks about every node in every tick. Each answer must rest on a known rule, say what the node
// did, and name only events that occurred.
func checkAnswers(t fataler, h record.Header, ticks []record.Tick, hasGaps bool, tree string) {
	x, occurred := New(h), map[Cause]bool{}
	for _, tick := range ticks {
		x.Add(tick)
		for _, e := range tick.Events {
			occurred[Cause{tick.Number, e.UID, e.Kind, e.Status}] = true
		}
		for _, f := range tick.Faults {
			occurred[Cause{Tick: tick.Number, UID: f.UID, Kind: Fault}] = true
		}
		for _, n := range h.Nodes {
			a := x.Explain(n.UID)
			isAbsent := !slices.ContainsFunc(tick.Events, func(e record.Event) bool { return e.UID == n.UID })
			problem := ""
			switch {
			case a.vague:
				problem = "no rule fits"
			case len(a.Causes) == 0 && !tick.CleanupsOnly || slices.ContainsFunc(a.Causes, func(c Cause) bool { return !occurred[c] }):
				problem = "no cause, or one that did not occur"
			case isAbsent != strings.HasPrefix(a.Text, x.nodes[n.UID].label()+" was not ticked"):
				problem = "wrong about whether it was ticked"
			case !marksWhatItNames(x, a):
				problem = "a node or a tick is marked wrongly"
			case !hasGaps && strings.Contains(a.Text, "the trace does not have"):
				problem = "an earlier event was forgotten"
			case strings.Contains(a.Text, " .") || strings.Contains(a.Text, "  ,"):
				problem = "a clause is missing"
			default:
				continue
			}
			t.Fatalf("%s: %s\n%+v\n%s\n%+v", problem, a.Text, a.Causes, tree, tick)
		}
	}
}

var tickNumber = regexp.MustCompile(`tick \d`)

func marksWhatItNames(x *Explainer, a Answer) bool {
	for _, s := range slices.Concat(a.Lines...) {
		switch {
		case s.UID != 0 && s.Text != x.nodes[s.UID].label(), s.Tick != 0 && s.Text != fmt.Sprint("tick ", s.Tick):
			return false
		case x.nodes[s.UID].File != "" && !slices.ContainsFunc(a.Places, func(p Place) bool { return p.UID == s.UID }):
			return false
		case s.UID == 0 && s.Tick == 0 && tickNumber.MatchString(s.Text):
			return false
		}
	}
	return true
}

func TestRandomRuns(t *testing.T) {
	options := treegen.Options{Guards: true, PostScripts: true, Subtrees: true, Nav2: true, HaltFirst: true, Faults: true}
	treegen.Check(t, 500, func(t *rapid.T) {
		options.Target = treegen.Target(t)
		drawn := treegen.Draw(t, options)
		tree, err := drawn.Compile()
		must(t, err)
		xml, err := drawn.XML()
		must(t, err)
		var ticks []record.Tick
		in := tree.New(bt.WithSeed(1))
		in.Set(treegen.Counter, 0)
		collect.Ticks(in, func(tick record.Tick) { ticks = append(ticks, tick) })
		for n := range 15 {
			for _, key := range treegen.Inputs {
				if n == 0 || rapid.Bool().Draw(t, "write") {
					in.Set(key, rapid.IntRange(0, 1).Draw(t, key))
				}
			}
			if rapid.IntRange(0, 9).Draw(t, "halt") == 9 {
				_ = in.Halt() // a fault is in the trace
			}
			if now := time.Duration(n) * 100 * time.Millisecond; in.CleansUp() && rapid.IntRange(0, 2).Draw(t, "stop") == 2 {
				_ = in.Halt()
				_ = inside.TickCleanups(in, now)
			} else {
				_, _ = in.TickAt(now)
			}
		}
		h := record.NewHeader(inside.Outline(tree))
		checkAnswers(t, h, ticks, false, xml)
		checkRepeats(t, h, ticks, xml)

		gap := rapid.IntRange(0, len(ticks)-2).Draw(t, "gap")
		ticks[gap+1].Lost = 1
		checkAnswers(t, h, slices.Delete(ticks, gap, gap+1), true, xml)
	})
}

// checkRepeats compares the answers that a Summary remembers with those that it words.
func checkRepeats(t fataler, h record.Header, ticks []record.Tick, tree string) {
	x, summaries := New(h), []*Summary{}
	for _, n := range h.Nodes {
		summaries = append(summaries, x.Summarize(n.UID))
	}
	for i, tick := range slices.Concat(ticks, ticks) {
		tick.Number, tick.Reset = i+1, tick.Reset || i == len(ticks)
		x.Add(tick)
		for _, s := range summaries {
			if g := s.repeats.find(x); g != nil && g != s.groupOfAnswer() {
				t.Fatalf("tick %d of node %d is taken for %q\n%s", tick.Number, s.uid, g.text, tree)
			}
			s.Note()
		}
	}
}

func TestConformanceRuns(t *testing.T) {
	files, err := filepath.Glob("../../run/sim/testdata/*.jsonl")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		for line := range bytes.Lines(data) {
			var c struct {
				XML, Error string
				Scenario   json.RawMessage
			}
			if must(t, json.Unmarshal(line, &c)); c.Error != "load" {
				h, ticks, err := simulate(c.XML, string(c.Scenario), 0)
				must(t, err)
				checkAnswers(t, h, ticks, false, c.XML)
			}
		}
	}
}

func loadProject(xml string, target spec.Target) (*project.Project, error) {
	if !strings.Contains(xml, "<root") {
		xml = `<root BTCPP_format="4"><BehaviorTree ID="Main">` + xml + `</BehaviorTree></root>`
	}
	return project.Load([]string{"tree.xml"}, project.Options{Catalog: stock.For(target), FS: fstest.MapFS{"tree.xml": {Data: []byte(xml)}}})
}
