// Package session is a simulation that a person edits while it runs: its files are loaded again
// when they change, its mocks and entries can be set, and the result can be saved as a scenario.
package session

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/study/steer"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Session belongs to one goroutine at a time. Until a Load succeeds, only Load and Changed may be called.
type Session struct {
	loader
	world *world
	run   *run
	notes []string

	isBehind bool // the files have changed, and could not be loaded
}

// New returns a Session for tree files, a scenario file, or both. main may name the tree to run.
func New(trees []string, scenarioFile, main string, target spec.Target) *Session {
	return &Session{loader: loader{trees: trees, scenario: scenarioFile, main: main, target: target}}
}

// Load reads the files and starts over. It returns the tree, the UIDs of its mocks, and the time between ticks.
// The edits stay, and are made again at their ticks. After an error the old run goes on.
func (s *Session) Load() (h record.Header, mocks []int, period time.Duration, err error) {
	defer func() { s.isBehind = err != nil }()
	w, err := s.load()
	if err != nil {
		return h, nil, 0, err
	}
	var edits []steer.Edit
	if s.run != nil {
		edits = s.run.edits
	}
	return s.begin(w, edits)
}

func (s *Session) begin(w *world, edits []steer.Edit) (h record.Header, mocks []int, period time.Duration, err error) {
	r, err := newRun(w, edits)
	if err != nil {
		return h, nil, 0, err
	}
	s.world, s.run, s.notes = w, r, nil
	s.note(w.project.Warnings)
	s.note(r.Notices())
	return r.Header(), r.mocks, r.Period(), nil
}

// Instance returns the engine's instance, to observe it. Each load has its own.
func (s *Session) Instance() *bt.Instance { return s.run.Instance() }

// EntryNames lists the entries that the tree uses or that have been written.
func (s *Session) EntryNames() []string { return slices.Collect(s.run.EntryNames()) }

// Step makes one tick, also after a fault or past the end of the scenario.
func (s *Session) Step() (record.Tick, error) {
	r := s.run
	tick, mismatches, err := r.step()
	s.note(r.Notices())
	if !r.isOver && r.hasEnded() {
		r.isOver, mismatches = true, append(mismatches, r.Finish()...)
		r.Notices() // they speak of a run that stops here
		s.notes = append(s.notes, fmt.Sprintf("The scenario ends at tick %d, and the tree goes on from there. Restart plays it again.", tick.Number))
	}
	if len(r.made) == 0 { // or else it is not the run that the scenario expected
		s.noteMismatches(mismatches)
	}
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

// Mock fixes a mock's result, or a gate's trigger, from the next tick on. Idle gives it back to the scenario, where that left off.
func (s *Session) Mock(uid int, status spec.Status) error { return s.run.mock(uid, status) }

// Overrides returns the results that Mock has fixed for the next tick, by UID.
func (s *Session) Overrides() map[int]string { return s.run.chosen() }

// Set writes an entry before the next tick.
func (s *Session) Set(key string, value any) { s.run.add(valued(strings.TrimPrefix(key, "@"), value)) }

// Send sends an event before the next tick.
func (s *Session) Send(event string, payload any) error { return s.run.send(event, payload) }

// Edits returns all that Mock, Set and Send were given, in the order of their ticks. The caller must not change them.
func (s *Session) Edits() []steer.Edit { return s.run.edits }

// Hasten moves the edits that are still to come to the next tick.
func (s *Session) Hasten() { s.run.hasten() }

// Forget drops the edits and starts over, with the files as they were last loaded.
func (s *Session) Forget() (h record.Header, mocks []int, period time.Duration, err error) {
	return s.begin(s.world, nil)
}

// Save writes a scenario that repeats every tick so far, and one more if edits wait for it.
func (s *Session) Save(w io.Writer) error {
	err := save(w, s.world, s.run)
	if err == nil && s.isBehind {
		_, err = io.WriteString(w, "\n# The files had a mistake when this was saved. It repeats the run with the trees as they were before that.\n")
	}
	return err
}
