package sim_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/sim"
)

// A traceCase is one line of testdata/*.jsonl: a tree, a scenario, and what each tick must do.
// The textbook and laws cases are our own answers; the others were recorded from BehaviorTree.CPP 4.10.
type traceCase struct {
	Name     string
	XML      string
	Scenario json.RawMessage
	Error    string // "load" or "tick" if the case must end in one
	Ticks    []tickSummary
}

type tickSummary struct {
	Status     string
	Calls      []string // to mocks
	Blackboard map[string]any
}

func TestConformance(t *testing.T) {
	files, err := filepath.Glob("testdata/*.jsonl")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".jsonl"), func(t *testing.T) {
			data, err := os.ReadFile(file)
			must(t, err)
			for line := range bytes.Lines(data) {
				var c traceCase
				must(t, json.Unmarshal(line, &c))
				t.Run(c.Name, c.run)
			}
		})
	}
}

var namesPlace = regexp.MustCompile(`tree\.xml:\d+`)

func (c traceCase) run(t *testing.T) {
	got, err := c.simulate(t)
	stage := ""
	if _, faulted := errors.AsType[*sim.Fault](err); faulted {
		stage = "tick"
	} else if err != nil {
		stage = "load"
	}
	if stage != c.Error || err != nil && !namesPlace.MatchString(err.Error()) {
		t.Fatalf("got error %v, want one at stage %q that has a file and line\n%s\n%s", err, c.Error, c.XML, c.Scenario)
	}
	if diff := cmp.Diff(c.Ticks, got, cmpopts.EquateEmpty(), cmpopts.EquateApprox(1e-12, 0)); err == nil && diff != "" {
		t.Errorf("%s\n%s\n(-want +got)\n%s", c.XML, c.Scenario, diff)
	}
}

func (c traceCase) simulate(t *testing.T) (summaries []tickSummary, err error) {
	s, err := load(c.XML, string(c.Scenario), sim.Options{})
	if err != nil {
		return nil, err
	}
	board := map[string]any{}
	_, err = s.Run(func(tick record.Tick) error {
		var line bytes.Buffer
		var stored record.Tick
		must(t, tick.Write(&line))
		must(t, json.Unmarshal(line.Bytes(), &stored))
		maps.Copy(board, stored.Set)
		maps.DeleteFunc(board, func(key string, v any) bool { return v == nil || strings.Contains(key, "/") })
		for key, v := range board {
			if b, ok := v.(bool); ok { // the reference recorded booleans as numbers
				board[key] = map[bool]float64{true: 1}[b]
			}
		}
		summaries = append(summaries, tickSummary{stored.Status.String(), mockCalls(s, stored), maps.Clone(board)})
		return nil
	})
	return summaries, err
}

func mockCalls(s *sim.Simulation, tick record.Tick) (calls []string) {
	for _, e := range tick.Events {
		switch path := s.Header().Nodes[e.UID-1].Path.String(); {
		case !s.IsMock(e.UID) || e.Kind == record.Guard:
		case e.Kind == record.Halt:
			calls = append(calls, "halt "+path)
		default:
			calls = append(calls, fmt.Sprint(e.Kind, " ", path, " ", e.Status))
		}
	}
	return calls
}
