package replay_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/replay"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, xml string, target spec.Target) *project.Project {
	t.Helper()
	if !strings.Contains(xml, "<root") {
		xml = `<root BTCPP_format="4"><BehaviorTree ID="Main">` + xml + `</BehaviorTree></root>`
	}
	p, err := project.Load([]string{"t.xml"}, project.Options{Catalog: stock.For(target), FS: fstest.MapFS{"t.xml": {Data: []byte(xml)}}})
	must(t, err)
	return p
}

// lastFirst is a program's own control: a Sequence from the right.
type lastFirst struct{}

func (*lastFirst) OnHalted(*bt.Context) {}

func (*lastFirst) Tick(_ *bt.Context, children []bt.Child) bt.Status {
	for i := len(children) - 1; i >= 0; i-- {
		if s := children[i].Tick(); s != bt.Success {
			return s
		}
	}
	return bt.Success
}

// replayed records one tree under a scenario, and plays the trace to another.
func replayed(t *testing.T, xml, yaml, edited string) replay.Outcome {
	t.Helper()
	sc, err := scenario.Parse("s.yaml", []byte(yaml))
	must(t, err)
	s, err := sim.New(load(t, xml, sc.Target), sc, sim.Options{Types: map[string]*def.Node{"LastFirst": inside.Def(bt.Control("LastFirst", lastFirst{}))}})
	must(t, err)
	var file bytes.Buffer
	must(t, s.Header().Write(&file))
	_, err = s.Run(func(tick record.Tick) error { return tick.Write(&file) })
	if _, faulted := errors.AsType[*sim.Fault](err); !faulted {
		must(t, err)
	}
	trace, err := record.NewReader(&file, "run.jsonl", stock.BeforeSpecs)
	must(t, err)
	outcome, err := replay.Run(trace, load(t, edited, sc.Target), "")
	must(t, err)
	return outcome
}

func TestConformanceTracesReplayOnTheirOwnTrees(t *testing.T) {
	files, err := filepath.Glob("../sim/testdata/*.jsonl")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		for line := range bytes.Lines(data) {
			var c struct {
				Name, XML, Error string
				Scenario         json.RawMessage
			}
			if must(t, json.Unmarshal(line, &c)); c.Error == "load" {
				continue
			}
			t.Run(c.Name, func(t *testing.T) {
				o := replayed(t, c.XML, string(c.Scenario), c.XML)
				if o.Difference != nil || o.Stopped != "" || strings.Contains(fmt.Sprint(o.Notices), "not compared") {
					t.Errorf("%s\n%s\n%s%v", c.XML, c.Scenario, o.Text(), o.Notices)
				}
			})
		}
	}
}

// A case in edits.txt is four lines: a tree, a scenario, the edited tree or "same", and part of the answer.
func TestEdits(t *testing.T) {
	data, err := os.ReadFile("testdata/edits.txt")
	must(t, err)
	for c := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(string(data), "\r", "")), "\n\n") {
		lines := strings.Split(c, "\n")
		if lines[2] == "same" {
			lines[2] = lines[0]
		}
		o := replayed(t, lines[0], lines[1], lines[2])
		if got := fmt.Sprintf("%sNotices: %v", o.Text(), o.Notices); !strings.Contains(strings.ReplaceAll(got, "\n", " "), lines[3]) {
			t.Errorf("%s\ngot:\n%s", c, got)
		}
	}
}
