package live

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A HookSet holds the hooks of one tree. Any goroutine may call its methods, but one at a time may fire.
type HookSet struct {
	any atomic.Bool

	mu        sync.Mutex
	nodes     int
	hooks     map[point]*slot
	heard     map[bool]time.Time // by Remote, so that onlookers of one kind hold no breakpoint of the other
	waiting   *slot
	verdict   chan spec.Status // for the waiting tick
	listeners map[*func(uid int)]bool
	closed    bool
}

type point struct {
	uid   int
	after bool
}

type slot struct {
	Hook
	unlocked bool // ahead of the next hit
}

// NewHookSet returns an empty set for a tree of so many nodes.
func NewHookSet(nodes int) *HookSet {
	return &HookSet{nodes: nodes, hooks: map[point]*slot{}, heard: map[bool]time.Time{}, listeners: map[*func(int)]bool{}}
}

// SetHook adds or updates a hook, and counts as a heartbeat. It releases a tick that waits there if
// the hook is no longer a breakpoint.
func (s *HookSet) SetHook(h Hook) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if h.UID < 1 || h.UID > s.nodes {
		return fmt.Errorf("%w: %d", ErrNoNode, h.UID)
	}
	at := point{h.UID, h.After}
	if s.hooks[at] == nil {
		s.hooks[at] = new(slot)
	}
	s.hooks[at].Hook, s.heard[h.Remote] = h, time.Now()
	s.any.Store(true)
	if s.waiting == s.hooks[at] && !h.Break {
		s.pass(h.Result)
	}
	return nil
}

// RemoveHook removes a hook. A tick that waits there goes on as it would have.
func (s *HookSet) RemoveHook(uid int, after bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.hooks[point{uid, after}]
	if h == nil {
		return ErrNoHook
	}
	s.drop(h)
	return nil
}

// RemoveRemote is RemoveHook for every Remote hook.
func (s *HookSet) RemoveRemote() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range s.hooks {
		if h.Remote {
			s.drop(h)
		}
	}
}

// EnableRemote enables or disables every Remote hook. Disabling lets a tick that waits at one go on as it would have.
func (s *HookSet) EnableRemote(enabled bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range s.hooks {
		if h.Remote {
			h.Enabled = enabled
		}
	}
	if !enabled && s.waiting != nil && s.waiting.Remote {
		s.release(spec.Idle)
	}
}

// Hooks lists the hooks in the order of [Sort].
func (s *HookSet) Hooks() []Hook {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make([]Hook, 0, len(s.hooks))
	for _, h := range s.hooks {
		all = append(all, h.Hook)
	}
	Sort(all)
	return all
}

// Paused returns the node at which a tick waits.
func (s *HookSet) Paused() (uid int, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting == nil {
		return 0, false
	}
	return s.waiting.UID, true
}

// Resume lets the waiting tick go on. Success or Failure is imposed on the node, this time only.
func (s *HookSet) Resume(result spec.Status) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting == nil {
		return ErrNotPaused
	}
	s.heard[false] = time.Now()
	s.pass(result)
	return nil
}

// Unlock stores a result in a hook and lets a tick pass it: the one that waits there, or else the next.
func (s *HookSet) Unlock(uid int, after bool, result spec.Status, once bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := s.hooks[point{uid, after}]
	if h == nil {
		return ErrNoHook
	}
	h.Result, h.Once = result, h.Once || once
	if s.waiting == h {
		s.pass(result)
	} else {
		h.unlocked = h.Break
	}
	return nil
}

// Heartbeat keeps the hooks that are not Remote acting for another [Patience].
func (s *HookSet) Heartbeat() { s.hear(false) }

// RemoteHeartbeat does so for those that are.
func (s *HookSet) RemoteHeartbeat() { s.hear(true) }

func (s *HookSet) hear(remote bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard[remote] = time.Now()
}

// OnFire calls f whenever a Remote hook acts. It runs on the goroutine that ticks, with the set locked, so it
// must neither block nor call back.
func (s *HookSet) OnFire(f func(uid int)) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners[&f] = true
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.listeners, &f)
	}
}

// Fire lets the hook at a node act, if there is one, and returns the result that it gives.
func (s *HookSet) Fire(uid int, after bool) spec.Status { return s.fire(point{uid, after}, func() {}) }

func (s *HookSet) fire(at point, beforeWaiting func()) spec.Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	if h := s.armed(at); h != nil && h.Break {
		s.mu.Unlock()
		beforeWaiting()
		s.mu.Lock()
	}
	h := s.armed(at)
	if h == nil {
		return spec.Idle
	}
	if h.Remote {
		for f := range s.listeners {
			(*f)(at.uid)
		}
	}
	if h.Break && !h.unlocked {
		return s.wait(h)
	}
	if h.unlocked = false; h.Once {
		s.remove(h)
	}
	return h.Result
}

func (s *HookSet) armed(at point) *slot {
	if h := s.hooks[at]; h != nil && h.Enabled && !s.closed && time.Since(s.heard[h.Remote]) < Patience {
		return h
	}
	return nil
}

// wait gives up the lock until the tick is released or the heartbeat fails.
func (s *HookSet) wait(h *slot) spec.Status {
	s.waiting, s.verdict = h, make(chan spec.Status, 1)
	for verdict := s.verdict; ; {
		left := Patience - time.Since(s.heard[h.Remote])
		if left <= 0 {
			s.release(spec.Idle)
			return <-verdict
		}
		s.mu.Unlock()
		select {
		case result := <-verdict:
			s.mu.Lock()
			return result
		case <-time.After(left):
			s.mu.Lock()
		}
	}
}

// pass releases the waiting tick from a hook that has thereby acted.
func (s *HookSet) pass(result spec.Status) {
	if s.waiting.Once {
		s.remove(s.waiting)
	}
	s.release(result)
}

func (s *HookSet) release(result spec.Status) {
	if s.waiting != nil {
		s.waiting = nil
		s.verdict <- result
	}
}

func (s *HookSet) drop(h *slot) {
	if s.remove(h); s.waiting == h {
		s.release(spec.Idle)
	}
}

func (s *HookSet) remove(h *slot) {
	delete(s.hooks, point{h.UID, h.After})
	s.any.Store(len(s.hooks) > 0)
}

// startOver is for a new tree, in which UIDs mean other nodes.
func (s *HookSet) startOver(nodes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range s.hooks {
		s.drop(h)
	}
	s.nodes = nodes
}

func (s *HookSet) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.release(spec.Idle)
}
