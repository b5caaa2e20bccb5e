package viewer

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/study/steer"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

const (
	watchEvery = 250 * time.Millisecond
	retryEvery = time.Second // a load may have failed for want of a file that it cannot name
	minPeriod  = time.Millisecond
	maxNotes   = 50
)

// A Simulator runs a tree with mocks, for the viewer to pace and steer. It is an interface so that a
// program which only shows its own instance links no simulator. One goroutine at a time uses it.
type Simulator interface {
	// Load reads the files and starts over. After an error the old run, if any, goes on.
	Load() (h record.Header, mocks []int, period time.Duration, err error)
	Changed() bool // a file has, since the last Load

	// The rest is called only once a Load has succeeded.

	Step() (record.Tick, error) // the error is that tick's fault
	Instance() *bt.Instance
	EntryNames() []string
	Notes() []string // those since the last call

	Mock(uid int, result spec.Status) error // of a mock or a gate's trigger; Idle undoes it
	Overrides() map[int]string              // the results given to Mock that still hold
	Set(key string, value any)
	Send(event string, payload any) error
	Edits() []steer.Edit // what Mock, Set and Send were given, which outlasts a Load
	Hasten()             // moves the edits that are still to come to the next tick
	// Forget is Load without the edits, and without reading the files again.
	Forget() (h record.Header, mocks []int, period time.Duration, err error)
	Save(scenario io.Writer) error
}

// A Simulation says what to simulate.
type Simulation struct {
	Simulator Simulator
	Files     []string          // for the title
	Publish   func(*live.Tap)   // is given each run; may be nil
	Report    func(text string) // hears of each problem and note
}

// A player ticks a simulation in real time. All of it belongs to the goroutine of its loop.
type player struct {
	Simulation
	viewer *Viewer
	orders chan func()
	ticker *time.Ticker
	untap  func()

	header    *record.Header // nil until a load succeeds
	lines     []excerpt
	paused    bool   // by the user or a breakpoint
	fault     string // which also pauses it
	loadError string
	loaded    time.Time
	notes     []string

	breakpoints steer.Breakpoints
	hits        []steer.Hit // of the last tick, until the run goes on
}

// A simulationState is the part of the state that only a simulation has.
type simulationState struct {
	Edits       []steer.Edit       `json:"edits,omitempty"`
	Breakpoints []steer.Breakpoint `json:"breakpoints,omitempty"`
	Hits        []steer.Hit        `json:"hits,omitempty"`
}

// Simulate starts a simulation. One that cannot be loaded shows why, and starts once it can.
func Simulate(s Simulation) *Viewer {
	var names []string
	for _, path := range s.Files {
		if path != "" {
			names = append(names, filepath.Base(path))
		}
	}
	v := newViewer("simulation", strings.Join(names, ", "), liveWindow)
	p := &player{Simulation: s, viewer: v, orders: make(chan func()), ticker: time.NewTicker(retryEvery), untap: func() {}}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	v.can = abilities{Play: true, Mock: true, Set: true, Save: true}
	v.obey = func(request context.Context, c command) error {
		return p.do(request, func() error { return p.obey(ctx, c) })
	}
	v.save = func(request context.Context, w io.Writer) error {
		return p.do(request, func() error {
			if p.header == nil {
				return errNotLoaded
			}
			return p.Simulator.Save(w)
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
			if p.Simulator.Changed() || p.loadError != "" && time.Since(p.loaded) >= retryEvery {
				p.restart(ctx)
			}
		case <-p.ticker.C:
			if p.playing() {
				p.step()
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

func (p *player) playing() bool { return p.header != nil && !p.paused && p.fault == "" }

func (p *player) obey(ctx context.Context, c command) error {
	defer p.announce()
	switch {
	case c.Action == "restart":
		p.restart(ctx)
	case c.Action == "play":
		p.paused, p.fault, p.hits = false, "", nil
	case c.Action == "pause":
		p.paused = true
	case p.header == nil:
		return errNotLoaded
	case c.Action == "step":
		p.paused = true
		p.step()
	case c.Action == "hasten":
		p.Simulator.Hasten()
	case c.Action == "forget":
		h, mocks, period, err := p.Simulator.Forget()
		if err != nil {
			return err
		}
		p.begin(ctx, h, mocks, period)
	case c.Action == "break" && c.UID != 0:
		return p.breakpoints.OnNode(c.UID, c.When)
	case c.Action == "break":
		return p.breakpoints.OnExpression(c.Expression, p.Simulator.EntryNames(), p.recentTicks())
	case c.Action == "unbreak":
		p.breakpoints.Remove(c.ID)
	case c.Action == "mock":
		status, err := parseStatus(c.Status, spec.Success, spec.Failure, spec.Running)
		if err != nil {
			return err
		}
		return p.Simulator.Mock(c.UID, status)
	default:
		value, err := c.entry()
		if err != nil {
			return err
		}
		if c.Action == "send" {
			return p.Simulator.Send(c.Key, value)
		}
		p.Simulator.Set(c.Key, value)
	}
	return nil
}

// restart loads the files and starts over. If they cannot be loaded, the old run goes on.
func (p *player) restart(ctx context.Context) {
	defer p.announce()
	h, mocks, period, err := p.Simulator.Load()
	p.loaded = time.Now()
	if err != nil {
		if err.Error() != p.loadError {
			p.loadError = err.Error()
			p.Report(p.loadError)
		}
		return
	}
	p.loadError, p.lines = "", sourceLines(h)
	p.begin(ctx, h, mocks, period)
}

func (p *player) begin(ctx context.Context, h record.Header, mocks []int, period time.Duration) {
	p.header, p.fault, p.notes, p.hits = &h, "", nil, nil
	p.breakpoints.Begin(h, p.Simulator.EntryNames())
	p.takeNotes()
	p.ticker.Reset(max(period, minPeriod))
	p.viewer.begin(h, mocks, p.lines)
	p.publish(ctx)
	if p.playing() {
		p.step()
	}
}

func (p *player) publish(ctx context.Context) {
	if p.Publish == nil {
		return
	}
	tap := live.Attach(p.Simulator.Instance(), p.header)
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

func (p *player) step() {
	defer p.announce()
	tick, err := p.Simulator.Step()
	p.viewer.add(tick)
	p.hits = p.breakpoints.Step(tick)
	p.paused = p.paused || len(p.hits) > 0
	if p.fault = ""; err != nil {
		p.fault = err.Error()
		p.Report(p.fault)
	}
	p.takeNotes()
}

// recentTicks gives an expression that is new in the middle of a run the entries, the running nodes and the tick before.
func (p *player) recentTicks() []record.Tick {
	h := p.viewer.current().history // only this goroutine writes to it
	first, last := h.Range()
	switch last {
	case 0:
		return nil
	case 1:
		return []record.Tick{h.Tick(1)}
	}
	before := h.Tick(max(first, last-1))
	before.Set = h.Board(before.Number)
	for _, uid := range h.Running(before.Number) {
		before.Events = append(slices.Clip(before.Events), record.Event{UID: uid, Status: spec.Running})
	}
	return []record.Tick{before, h.Tick(last)}
}

func (p *player) takeNotes() {
	for _, note := range p.Simulator.Notes() {
		if len(p.notes) < maxNotes && !slices.Contains(p.notes, note) {
			p.notes = append(slices.Clip(p.notes), note)
			p.Report(note)
		}
	}
}

func (p *player) announce() {
	s := status{playing: p.playing(), connected: true, problem: cmp.Or(p.loadError, p.fault), notes: p.notes}
	if p.header != nil {
		if p.loadError != "" {
			s.problem += "\nThis run has the files as they were before."
		}
		s.overrides = p.Simulator.Overrides()
		s.simulation = simulationState{p.Simulator.Edits(), p.breakpoints.List(), p.hits}
	}
	p.viewer.update(func() { p.viewer.status = s })
}
