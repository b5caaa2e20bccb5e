// Package session is a simulation that a person edits while it runs: its files are loaded again
// when they change, its mocks and entries can be set, and the result can be saved as a scenario.
package session

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Session belongs to one goroutine at a time. Until a Load succeeds, only Load and Changed may be called.
type Session struct {
	loader
	run   *run
	notes []string
}

// New returns a Session for tree files, a scenario file, or both. main may name the tree to run.
func New(trees []string, scenarioFile, main string, target spec.Target) *Session {
	return &Session{loader: loader{trees: trees, scenario: scenarioFile, main: main, target: target}}
}

// Load reads the files and starts over. It returns the tree, the UIDs of its mocks, and the time
// between ticks. After an error the old run goes on.
func (s *Session) Load() (h record.Header, mocks []int, period time.Duration, err error) {
	r, warnings, err := s.load()
	if err != nil {
		return h, nil, 0, err
	}
	s.run, s.notes = r, nil
	s.note(warnings)
	s.note(r.Notices())
	return r.Header(), r.mocks(), r.Period(), nil
}

// Instance returns the engine's instance, to observe it. Each load and each round has its own.
func (s *Session) Instance() *bt.Instance { return s.run.Instance() }

// Step makes one tick. If that begins a new round of the scenario, it calls newRound first.
// The tick's Number is 0 if an error kept it from beginning.
func (s *Session) Step(newRound func()) (record.Tick, error) {
	r := s.run
	if r.isOver() {
		s.noteMismatches(r.Finish())
		s.note(r.Notices())
		if err := r.startOver(); err != nil {
			return record.Tick{}, err
		}
		newRound()
	}
	tick, mismatches, err := r.step()
	if !r.edited() { // or else it is not the run that the scenario expected
		s.noteMismatches(mismatches)
	} else if r.earlier > 0 {
		s.notes = append(s.notes, fmt.Sprintf("The scenario has stopped repeating. If you save this run, it begins at tick %d.", r.earlier+1))
	}
	s.note(r.Notices())
	return tick, err
}

// Notes returns what the user should know of the loads and ticks since the last call.
func (s *Session) Notes() []string {
	notes := s.notes
	s.notes = nil
	return notes
}

func (s *Session) note(notices []*source.Error) {
	for _, notice := range notices {
		s.notes = append(s.notes, notice.Error())
	}
}

func (s *Session) noteMismatches(mismatches []sim.Mismatch) {
	for _, m := range mismatches {
		s.notes = append(s.notes, m.Error())
	}
}

// Mock fixes a mock's result from the next tick on. Idle gives it back to the scenario, where that left off.
func (s *Session) Mock(uid int, status spec.Status) error { return s.run.mock(uid, status) }

// Overrides returns the results that Mock has fixed, by UID.
func (s *Session) Overrides() map[int]string {
	statuses := map[int]string{}
	for uid, o := range s.run.overrides {
		statuses[uid] = o.given[0].Status.String()
	}
	return statuses
}

// Set writes an entry before the next tick.
func (s *Session) Set(key string, value any) { s.run.entries[strings.TrimPrefix(key, "@")] = value }

// Save writes a scenario that repeats the current round, with its edits.
func (s *Session) Save(w io.Writer) error { return s.run.scenario().Write(w) }
