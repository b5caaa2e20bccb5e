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
	acting   atomic.Bool   // some hook was able to, at the last look
	onActing func()        // is called, with the set locked, when that begins
	nudges   chan struct{} // for the waiting tick

	mu        sync.Mutex
	nodes     int
	hooks     map[point]*slot
	heard     map[bool]time.Time // by Remote, so that onlookers of one kind hold no breakpoint of the other
	waiting   *slot
	verdict   chan spec.Status // for the waiting tick
	released  time.Time        // when the last tick stopped waiting
	steps     int              // how many more results of the root it takes to end a Step
	listeners map[*func(uid int)]bool
	closed    bool
}

type point struct {
	uid   int
	after bool
}

// A waiter is the goroutine that ticks, at a breakpoint.
type waiter interface {
	attend() // before it waits, and after each nudge; the set is not locked
	cancelled() <-chan struct{}
}

type plainWaiter struct{}

func (plainWaiter) attend()                    {}
func (plainWaiter) cancelled() <-chan struct{} { return nil }

type slot struct {
	Hook
	unlocked bool // ahead of the next hit
}

// NewHookSet returns an empty set for a tree of so many nodes.
func NewHookSet(nodes int) *HookSet {
	return &HookSet{
		nodes: nodes, hooks: map[point]*slot{}, heard: map[bool]time.Time{}, listeners: map[*func(int)]bool{},
		onActing: func() {}, nudges: make(chan struct{}, 1),
	}
}

// SetHook adds or updates a hook, and counts as a heartbeat. It releases a tick that waits there if
// the hook is no longer a breakpoint.
func (s *HookSet) SetHook(h Hook) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if h.UID < 1 || h.UID > s.nodes {
		return fmt.Errorf("%w: %d", ErrNoNode, h.UID)
	}
	s.review()
	at := point{h.UID, h.After}
	if s.hooks[at] == nil {
		s.hooks[at] = new(slot)
	}
	s.hooks[at].Hook, s.heard[h.Remote] = h, time.Now()
	s.review()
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
	s.review()
	if !enabled && s.waiting != nil && s.waiting.Remote {
		s.release(spec.Idle)
	}
}

// Hooks lists the hooks in the order of [Sort]. Only those that would act now are Enabled.
func (s *HookSet) Hooks() []Hook {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.review()
	all := make([]Hook, 0, len(s.hooks))
	for _, h := range s.hooks {
		listed := h.Hook
		listed.Enabled = s.canAct(h)
		all = append(all, listed)
	}
	Sort(all)
	return all
}

// Paused returns the node at which a tick waits.
func (s *HookSet) Paused() (uid int, ok bool) {
	h, ok := s.Breakpoint()
	return h.UID, ok
}

// Breakpoint returns the hook at which a tick waits.
func (s *HookSet) Breakpoint() (Hook, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting == nil {
		return Hook{}, false
	}
	return s.waiting.Hook, true
}

func (s *HookSet) lastRelease() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.released
}

// nudge has a waiting tick attend to its Tap.
func (s *HookSet) nudge() {
	select {
	case s.nudges <- struct{}{}:
	default:
	}
}

// Resume lets the waiting tick go on. Success or Failure is imposed on the node, this time only.
func (s *HookSet) Resume(result spec.Status) error { return s.resume(result, false) }

// Step is Resume for one tick: unless a breakpoint comes first, the next tick waits once the root has its result.
func (s *HookSet) Step(result spec.Status) error { return s.resume(result, true) }

var afterRoot = point{1, true}

func (s *HookSet) resume(result spec.Status, step bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting == nil {
		return ErrNotPaused
	}
	s.heard[false] = time.Now()
	if step {
		if s.steps = 1; (point{s.waiting.UID, s.waiting.After}) != afterRoot {
			s.steps++
		}
	}
	s.pass(result)
	s.review()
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

// Heartbeat keeps the hooks that are not Remote acting for another [Patience]. It does not bring back those that have lapsed.
func (s *HookSet) Heartbeat() { s.hear(false) }

// RemoteHeartbeat lets those that are act for that long, as the Groot2 protocol has it.
func (s *HookSet) RemoteHeartbeat() { s.hear(true) }

func (s *HookSet) hear(remote bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.review()
	s.heard[remote] = time.Now()
	s.review()
}

// review lets hooks lapse, and finds out whether any can act.
func (s *HookSet) review() {
	unattended := time.Since(s.heard[false]) >= Patience
	if unattended {
		s.steps = 0
	}
	acting := s.steps > 0
	for _, h := range s.hooks {
		if unattended && h.Enabled && !h.Remote {
			h.Enabled, h.Lapsed = false, true
		}
		acting = acting || s.canAct(h)
	}
	if was := s.acting.Swap(acting); acting && !was {
		s.onActing()
	}
}

// isActing takes no lock unless it was so.
func (s *HookSet) isActing() bool {
	if s.acting.Load() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.review()
	}
	return s.acting.Load()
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
func (s *HookSet) Fire(uid int, after bool) spec.Status {
	return s.fire(point{uid, after}, plainWaiter{})
}

func (s *HookSet) fire(at point, w waiter) spec.Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	endsStep := at == afterRoot && s.steps == 1
	if at == afterRoot {
		s.steps = max(0, s.steps-1)
	}
	if h := s.armed(at); endsStep || h != nil && h.Break {
		s.attend(w)
	}
	h := s.armed(at)
	if endsStep && !s.closed && (h == nil || !h.Break) {
		stop := &slot{Hook: Hook{UID: at.uid, After: at.after, Break: true, Enabled: true}}
		if h != nil {
			stop.Result = h.Result
		}
		return s.wait(stop, w)
	}
	if h == nil {
		return spec.Idle
	}
	if h.Remote {
		for f := range s.listeners {
			(*f)(at.uid)
		}
	}
	if h.Break && !h.unlocked {
		return s.wait(h, w)
	}
	if h.unlocked = false; h.Once {
		s.remove(h)
	}
	return h.Result
}

func (s *HookSet) armed(at point) *slot {
	if h := s.hooks[at]; h != nil && s.canAct(h) {
		return h
	}
	return nil
}

func (s *HookSet) canAct(h *slot) bool {
	return h.Enabled && !s.closed && time.Since(s.heard[h.Remote]) < Patience
}

func (s *HookSet) attend(w waiter) {
	s.mu.Unlock()
	defer s.mu.Lock()
	w.attend()
}

// wait gives up the lock until the tick is released, the heartbeat fails or the program wants to end.
func (s *HookSet) wait(h *slot, w waiter) spec.Status {
	s.waiting, s.verdict, s.steps = h, make(chan spec.Status, 1), 0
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
		case <-w.cancelled():
			s.mu.Lock()
			s.release(spec.Idle)
			return <-verdict
		case <-s.nudges:
			s.mu.Lock()
			s.attend(w)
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
		s.waiting, s.released = nil, time.Now()
		s.verdict <- result
	}
}

func (s *HookSet) drop(h *slot) {
	if s.remove(h); s.waiting == h {
		s.release(spec.Idle)
	}
}

func (s *HookSet) remove(h *slot) { delete(s.hooks, point{h.UID, h.After}) }

// startOver is for a new tree, in which UIDs mean other nodes.
func (s *HookSet) startOver(nodes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range s.hooks {
		s.drop(h)
	}
	s.nodes, s.steps = nodes, 0
}

func (s *HookSet) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.release(spec.Idle)
}
