// Package viewer serves the page that shows a run: a simulation, a recording, a connected program or
// a live instance.
//
// A source feeds a Viewer from a goroutine of its own. Requests only read what it has fed, and hand
// it commands, and no lock is held while a client is read from or written to.
package viewer

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/serve/viewer/history"
	dataflow "github.com/ticktree/ticktree/internal/study/recorded"
)

// liveWindow is how much of a run that never ends is kept.
var liveWindow = history.Window{Ticks: 100_000, Bytes: 64 << 20}

// recordingWindow keeps a long recording from taking all of the memory, or all of a 32-bit address space.
var recordingWindow = history.Window{Ticks: math.MaxInt, Bytes: min(2<<30, math.MaxInt/4+1)}

// A Viewer is the http.Handler of one source. Any goroutine may use it.
type Viewer struct {
	// These are fixed before the first request.
	token    string
	life     string // tells this Viewer from one that had its address before
	source   string
	title    string
	can      abilities
	window   history.Window
	obey     func(context.Context, command) error // does the commands other than hooks
	save     func(context.Context, io.Writer) error
	peer     Peer      // nil unless the source is a connection
	tap      *live.Tap // nil unless it is an instance
	stop     func()
	follow   func() (stop func()) // for the time of a request; nil if the source feeds the Viewer unasked
	requests chan struct{}        // holds a mark for each one in progress

	closed  chan struct{}
	closing sync.Once

	mu       sync.RWMutex
	version  int
	changed  chan struct{} // closed and replaced with each version
	run      *run
	past     *Viewer // of the run before, in a file that has gone on with another
	opensAt  int     // a tick, or 0
	status   status
	hooks    live.Hooks // nil if there can be none; steered only if can.Hooks, and then fixed
	pausedAt int
}

// abilities are what a client with the token may do.
type abilities struct {
	Play  bool `json:"play"`
	Mock  bool `json:"mock"`
	Set   bool `json:"set"`
	Hooks bool `json:"hooks"`
	Save  bool `json:"save"`
}

// A run is one tree and its ticks. Only its history changes.
type run struct {
	number  int
	header  record.Header
	mocks   []int
	lines   []excerpt // by node, or nil
	history *history.History
	flow    func() (*dataflow.Flow, error) // see Viewer.flow

	accounts map[int]*dataflow.Account // recent ones by tick; nil unless one goroutine has the run to itself
}

// A status is what the source says of itself. Its map and slice are replaced, never changed.
type status struct {
	playing   bool
	connected bool
	problem   string
	notes     []string
	withheld  live.Withheld
	program   programState
	overrides map[int]string
	file      fileStatus

	simulation simulationState
}

func newViewer(source, title string, window history.Window) *Viewer {
	v := &Viewer{
		token: rand.Text(), life: rand.Text(), source: source, title: title, window: window, stop: func() {},
		requests: make(chan struct{}, maxRequests), closed: make(chan struct{}), changed: make(chan struct{}),
		run: new(run), status: status{connected: true},
	}
	v.begin(record.Header{Version: record.Version, Nodes: []record.Node{}}, nil, nil)
	return v
}

// Token returns what a client must show for control, and from any address but loopback.
func (v *Viewer) Token() string { return v.token }

// Close stops the source, and ends the requests that wait.
func (v *Viewer) Close() {
	v.closing.Do(func() {
		close(v.closed)
		v.stop()
	})
}

// update makes a change, and wakes the clients that wait for one.
func (v *Viewer) update(change func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	change()
	v.version++
	close(v.changed)
	v.changed = make(chan struct{})
}

// begin starts a new run.
func (v *Viewer) begin(h record.Header, mocks []int, lines []excerpt) {
	r := &run{header: h, mocks: append([]int{}, mocks...), lines: lines, history: history.New(h, v.window)}
	r.flow = sync.OnceValues(func() (*dataflow.Flow, error) { return dataflow.NewFlow(h, r.history.Board(0)) })
	v.update(func() { r.number, v.run = v.run.number+1, r })
}

func (v *Viewer) add(t record.Tick) { v.update(func() { v.run.history.Add(t) }) }

func (v *Viewer) current() *run {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return v.run
}

func (r *run) checkUIDs(uids ...int) error {
	for _, uid := range uids {
		if uid < 1 || uid > len(r.header.Nodes) {
			return fmt.Errorf("the tree has no node %d", uid)
		}
	}
	return nil
}
