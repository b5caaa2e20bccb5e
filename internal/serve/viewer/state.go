package viewer

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/ticktree/ticktree/internal/serve/live"
)

const (
	pollTime  = time.Second
	lookEvery = 50 * time.Millisecond // at what a source does not announce
)

type state struct {
	Life      string         `json:"life"`
	Now       time.Time      `json:"now"`
	Program   programState   `json:"program"`
	TreeName  string         `json:"treeName"`
	Version   int            `json:"version"`
	Tree      int            `json:"tree"`
	Source    string         `json:"source"`
	Title     string         `json:"title"`
	First     int            `json:"first"`
	Last      int            `json:"last"`
	LastGap   int            `json:"lastGap,omitempty"` // the last tick that is missing
	OpensAt   int            `json:"opensAt,omitempty"`
	File      fileStatus     `json:"file,omitzero"`
	Playing   bool           `json:"playing"`
	Connected bool           `json:"connected"`
	Problem   string         `json:"problem"`
	Notes     []string       `json:"notes"`
	Can       abilities      `json:"can"`
	Withheld  live.Withheld  `json:"withheld"`
	Hooks     []hookState    `json:"hooks"`
	PausedAt  int            `json:"pausedAt"`
	Mocks     map[int]string `json:"mocks"`

	Simulation simulationState `json:"simulation"`
	NeedsToken bool            `json:"needsToken,omitempty"` // with it, this client could do more
}

type hookState struct {
	UID    int    `json:"uid"`
	After  bool   `json:"after"`
	Break  bool   `json:"break"`
	Result string `json:"result"`
}

// getState waits for a version other than the client's. Only a client that could resume a tick
// counts as a heartbeat, so that an onlooker cannot keep a tree at a breakpoint.
// A tab in the background, whose timers cannot be relied on, asks slowly: it waits for the whole time.
func (v *Viewer) getState(r *http.Request) (any, error) {
	after := -1
	if err := readNumbers(r, map[string]*int{"after": &after}); err != nil {
		return nil, err
	}
	trusted := v.hasToken(r)
	if trusted && v.can.Hooks {
		v.hooks.Heartbeat()
	}
	timeout := time.After(pollTime)
	for waiting := true; waiting; {
		version, changed := v.look()
		if version != after && !r.URL.Query().Has("slowly") {
			break
		}
		select {
		case <-changed:
		case <-time.After(lookEvery):
		case <-timeout:
			waiting = false
		case <-r.Context().Done():
			waiting = false
		case <-v.closed:
			return nil, errClosed
		}
	}
	return v.state(trusted), nil
}

// look takes note of what sources do not announce: a breakpoint, and the state of a connection.
func (v *Viewer) look() (version int, changed <-chan struct{}) {
	v.mu.RLock()
	was, wasAt, hooks, version, changed := v.status, v.pausedAt, v.hooks, v.version, v.changed
	v.mu.RUnlock()
	if hooks != nil {
		if uid, _ := hooks.Paused(); uid != wasAt {
			v.update(func() { v.pausedAt = uid })
		}
	}
	v.lookAtProgram(hooks, was.program)
	if v.peer != nil {
		connected, err := v.peer.Connected()
		problem, withheld := "", v.peer.Withheld()
		if err != nil {
			problem = err.Error()
		}
		if connected != was.connected || problem != was.problem || withheld != was.withheld {
			v.update(func() { v.status.connected, v.status.problem, v.status.withheld = connected, problem, withheld })
		}
	}
	return version, changed
}

func (v *Viewer) state(trusted bool) state {
	v.mu.RLock()
	defer v.mu.RUnlock()
	hooks := []hookState{}
	for _, h := range v.status.program.Acting {
		hook := hookState{UID: h.UID, After: h.After, Break: h.Break}
		if h.Imposes() {
			hook.Result = h.Result.String()
		}
		hooks = append(hooks, hook)
	}
	s := state{
		Version: v.version, Tree: v.run.number, Source: v.source, Title: v.title, Can: v.can, Hooks: hooks, OpensAt: v.opensAt,
		Playing: v.status.playing, Connected: v.status.connected, Problem: v.status.problem,
		Notes: append([]string{}, v.status.notes...), PausedAt: v.pausedAt, Mocks: v.status.overrides, Withheld: v.status.withheld,
	}
	s.Life, s.Now, s.Program, s.TreeName = v.life, time.Now(), v.status.program, v.run.header.Tree
	s.Title = cmp.Or(s.Title, s.TreeName, "Behavior tree")
	if s.Mocks == nil {
		s.Mocks = map[int]string{}
	}
	s.Simulation, s.File = v.status.simulation, v.status.file
	s.First, s.Last = v.run.history.Range()
	if gaps := v.run.history.Gaps(); len(gaps) > 0 {
		s.LastGap = gaps[len(gaps)-1][1]
	}
	if n := v.run.history.Dropped(); n > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("The oldest %d ticks were dropped, to keep the viewer within about %d MB.", n, v.window.Bytes>>20))
	}
	if !trusted && v.can != (abilities{}) {
		s.Can, s.NeedsToken = abilities{Save: v.can.Save}, true
	}
	return s
}
