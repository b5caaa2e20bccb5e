package crowd

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/roster"
)

// A Squad is some agents of a crowd that share some root entries. One worker ticks them, in the order in which they
// joined, so each sees all that those before it wrote, and no write is lost. Different squads run side by side.
//
// Each member holds a copy of the entries, so they are saved and recorded with it. A write wakes the other members.
type Squad struct {
	crowd   *Crowd
	keys    []string
	entries []value.Entry
	members []*member
	seat    *roster.Seat // nil while it has no member
}

type member struct {
	instance *bt.Instance
	wake     time.Duration
	copies   []copyState // by key
}

// A copyState is how a member's entry and the squad's stood when they were last made equal.
type copyState struct {
	own, shared version
	entry       *value.Entry // the member's; nil until they first were
}

// A version changes whenever an entry is written or unset.
type version struct {
	writes uint32
	kind   value.Kind
}

func versionOf(e *value.Entry) version { return version{e.Writes, e.Kind()} }

// NewSquad returns an empty Squad that shares the root entries with these keys.
func (c *Crowd) NewSquad(keys ...string) *Squad {
	s := &Squad{crowd: c, entries: make([]value.Entry, len(keys))}
	for _, key := range keys {
		s.keys = append(s.keys, strings.TrimPrefix(key, "@"))
	}
	return s
}

// Add is as [Crowd.Add], and also makes the instance a member, in place of any other squad's. It takes the squad's
// values, and gives the squad those that it lacks. [Crowd.Remove] ends that.
func (s *Squad) Add(in *bt.Instance) error {
	return s.crowd.change(change{in: in, how: s.join, adds: true})
}

// Set writes a shared entry, between frames. It is an error if the squad does not share it.
func (s *Squad) Set(key string, v any) error {
	i := slices.Index(s.keys, strings.TrimPrefix(key, "@"))
	if i < 0 {
		return errors.New("crowd: the squad does not share the entry " + key)
	}
	s.gatherAll()
	s.entries[i].Set(value.Of(v))
	if s.scatterAll(); s.seat != nil {
		s.seat.Stir()
	}
	return nil
}

// Get returns a shared entry between frames, as [bt.Instance.Get] does.
func (s *Squad) Get(key string) (any, bool) {
	i := slices.Index(s.keys, strings.TrimPrefix(key, "@"))
	if i < 0 {
		return nil, false
	}
	s.gatherAll()
	return s.entries[i].Value().Any(), s.entries[i].Kind() != value.Unset
}

func (s *Squad) join(f *frame, in *bt.Instance) {
	if s.find(in) >= 0 {
		return
	}
	if f.remove(in); s.seat == nil {
		s.seat = f.roster.AddSquad(unsafe.Pointer(s))
	}
	s.gatherAll()
	m := &member{instance: in, wake: roster.Now, copies: make([]copyState, len(s.keys))}
	s.members, f.agents = append(s.members, m), f.agents+1
	hook.Engine.SetSeat(in, s.seat)
	s.gather(m)
	s.scatterAll()
	s.seat.Stir()
}

func (s *Squad) leave(f *frame, in *bt.Instance) {
	s.gatherAll()
	at := s.find(in)
	if s.members = slices.Delete(s.members, at, at+1); len(s.members) == 0 {
		f.roster.Remove(s.seat)
		s.seat = nil
	}
}

func (s *Squad) find(in *bt.Instance) int {
	return slices.IndexFunc(s.members, func(m *member) bool { return m.instance == in })
}

// tick gives a turn to each member that is due, and returns when the first is due again.
func (s *Squad) tick(w *worker) time.Duration {
	s.gatherAll()
	for _, m := range s.members {
		if s.scatter(m); m.wake <= w.now || !w.shift.MaySleep(unsafe.Pointer(m.instance)) {
			m.wake = w.tickAgent(unsafe.Pointer(m.instance), s.seat.Number())
			s.gather(m)
		}
	}
	return s.scatterAll()
}

func (s *Squad) gatherAll() {
	for _, m := range s.members {
		s.gather(m)
	}
}

// gather takes what a member has written.
func (s *Squad) gather(m *member) {
	for i, key := range s.keys {
		own, shared, c := hook.Engine.RootEntry(m.instance, key), &s.entries[i], &m.copies[i]
		if own == nil || c.entry == nil && shared.Kind() != value.Unset {
			continue
		}
		if versionOf(own) != c.own || c.wasRestored(own, shared) {
			shared.SetCopy(own.Value())
			*c = copyState{versionOf(own), versionOf(shared), own}
		} else if c.entry != nil {
			c.entry = own
		}
	}
}

// wasRestored finds a value that came with a whole new blackboard, whose count of writes happens to be the old one's.
func (c *copyState) wasRestored(own, shared *value.Entry) bool {
	return c.entry != own && c.shared == versionOf(shared) && !reflect.DeepEqual(own.Value().Any(), shared.Value().Any())
}

func (s *Squad) scatterAll() (wake time.Duration) {
	wake = roster.Never
	for _, m := range s.members {
		s.scatter(m)
		wake = min(wake, m.wake)
	}
	return wake
}

// scatter gives a member what others have written, of the entries that its tree has.
func (s *Squad) scatter(m *member) {
	for i, key := range s.keys {
		shared, c := &s.entries[i], &m.copies[i]
		if c.entry != nil && versionOf(shared) == c.shared {
			continue
		}
		if own := hook.Engine.RootEntry(m.instance, key); own != nil {
			own.SetCopy(shared.Value())
			*c, m.wake = copyState{versionOf(own), versionOf(shared), own}, roster.Now
		}
	}
}
