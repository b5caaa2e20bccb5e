package viewer

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

const (
	watchEvery = 250 * time.Millisecond
	retryEvery = time.Second // a load may have failed for want of a file that it cannot name
	minPeriod  = time.Millisecond
	maxNotes   = 50
)

// A Simulation says what to simulate.
type Simulation struct {
	Paths    []string // none for those that the scenario names
	Scenario string   // a file, or ""
	Main     string
	Publish  func(*live.Tap)   // is given each run; may be nil
	Report   func(text string) // hears of each problem and note
}

// A player ticks a simulation in real time. All of it belongs to the goroutine of its loop.
type player struct {
	loader
	viewer *Viewer
	orders chan func()
	ticker *time.Ticker
	untap  func()

	session   *session // nil until a load succeeds
	paused    bool     // by the user
	fault     string   // which also pauses it
	loadError string
	loaded    time.Time
	notes     []string
}

// Simulate starts a simulation. One that cannot be loaded shows why, and starts once it can.
func Simulate(s Simulation) *Viewer {
	var names []string
	for _, path := range append(slices.Clip(s.Paths), s.Scenario) {
		if path != "" {
			names = append(names, filepath.Base(path))
		}
	}
	v := newViewer("simulation", strings.Join(names, ", "), liveWindow)
	p := &player{loader: loader{Simulation: s}, viewer: v, orders: make(chan func()), ticker: time.NewTicker(sim.DefaultPeriod), untap: func() {}}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	v.can = abilities{Play: true, Mock: true, Set: true, Save: true}
	v.obey = func(request context.Context, c command) error {
		return p.do(request, func() error { return p.obey(ctx, c) })
	}
	v.save = func(request context.Context, w io.Writer) error {
		return p.do(request, func() error {
			if p.session == nil {
				return errNotLoaded
			}
			return p.session.scenario().Write(w)
		})
	}
	v.stop = func() {
		cancel()
		<-done
	}
	p.restart(ctx)
	go func() {
		defer close(done)
		p.loop(ctx)
	}()
	return v
}

var errNotLoaded = refuse(http.StatusConflict, "the tree has not been loaded")

func (p *player) loop(ctx context.Context) {
	watch := time.NewTicker(watchEvery)
	defer watch.Stop()
	defer p.ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			p.untap()
			return
		case order := <-p.orders:
			order()
		case <-watch.C:
			if p.changed() || p.loadError != "" && time.Since(p.loaded) >= retryEvery {
				p.restart(ctx)
			}
		case <-p.ticker.C:
			if p.playing() {
				p.step(ctx)
			}
		}
	}
}

// do runs f in the loop, unless that is held at a Groot2 breakpoint for as long as ctx lasts.
func (p *player) do(ctx context.Context, f func() error) error {
	result := make(chan error, 1)
	select {
	case p.orders <- func() { result <- f() }:
		return <-result
	case <-p.viewer.closed:
		return errClosed
	case <-ctx.Done():
		return refuse(http.StatusConflict, "the simulation is in the middle of a tick")
	}
}

func (p *player) playing() bool { return p.session != nil && !p.paused && p.fault == "" }

func (p *player) obey(ctx context.Context, c command) error {
	defer p.announce()
	switch {
	case c.Action == "restart":
		p.restart(ctx)
	case c.Action == "play":
		p.paused, p.fault = false, ""
	case c.Action == "pause":
		p.paused = true
	case p.session == nil:
		return errNotLoaded
	case c.Action == "step":
		p.paused = true
		p.step(ctx)
	case c.Action == "mock":
		status, err := parseStatus(c.Status, spec.Success, spec.Failure, spec.Running)
		if err != nil {
			return err
		}
		return p.session.mock(c.UID, status)
	default:
		value, err := c.entry()
		if err != nil {
			return err
		}
		p.session.entries[strings.TrimPrefix(c.Key, "@")] = value
	}
	return nil
}

// restart loads the files and starts over. If they cannot be loaded, the old run goes on.
func (p *player) restart(ctx context.Context) {
	defer p.announce()
	s, notes, err := p.load()
	p.loaded = time.Now()
	if err != nil {
		if err.Error() != p.loadError {
			p.loadError = err.Error()
			p.Report(p.loadError)
		}
		return
	}
	p.session, p.loadError, p.fault, p.notes = s, "", "", nil
	p.note(notes...)
	p.ticker.Reset(max(s.Period(), minPeriod))
	h := s.Header()
	p.viewer.begin(h, s.mocks(), sourceLines(h))
	p.publish(ctx)
	if p.playing() {
		p.step(ctx)
	}
}

func (p *player) publish(ctx context.Context) {
	if p.Publish == nil {
		return
	}
	h := p.session.Header()
	tap := live.Attach(p.session.Instance(), &h)
	p.Publish(tap)
	p.viewer.update(func() { p.viewer.hooks = tap }) // or a client's breakpoint would look like a hang
	p.untap()
	cancel := context.AfterFunc(ctx, tap.Close) // frees a tick that waits at a breakpoint
	p.untap = func() {
		if cancel() {
			tap.Close()
		}
	}
}

func (p *player) step(ctx context.Context) {
	defer p.announce()
	if p.session.isOver() {
		p.noteMismatches(p.session.Finish())
		p.note(texts(p.session.Notices())...)
		if err := p.session.startOver(); err != nil {
			p.fault = err.Error()
			return
		}
		p.publish(ctx)
	}
	tick, mismatches, err := p.session.step()
	if tick.Number > 0 {
		p.viewer.add(tick)
	}
	if p.fault = ""; err != nil {
		p.fault = err.Error()
		p.Report(p.fault)
	}
	if !p.session.edited() { // or else it is not the run that the scenario expected
		p.noteMismatches(mismatches)
	} else if p.session.earlier > 0 {
		p.note(fmt.Sprintf("The scenario has stopped repeating. If you save this run, it begins at tick %d.", p.session.earlier+1))
	}
	p.note(texts(p.session.Notices())...)
}

func (p *player) noteMismatches(mismatches []sim.Mismatch) {
	for _, m := range mismatches {
		p.note(m.Error())
	}
}

func (p *player) note(notes ...string) {
	for _, note := range notes {
		if len(p.notes) < maxNotes && !slices.Contains(p.notes, note) {
			p.notes = append(slices.Clip(p.notes), note)
			p.Report(note)
		}
	}
}

func (p *player) announce() {
	s := status{playing: p.playing(), connected: true, problem: cmp.Or(p.loadError, p.fault), notes: p.notes}
	if p.session != nil {
		s.overrides = p.session.overridden()
	}
	p.viewer.update(func() { p.viewer.status = s })
}
