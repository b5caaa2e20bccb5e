package live

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Patience is how long hooks keep acting after the last heartbeat.
const Patience = 5 * time.Second

// A Hook pauses a node or imposes its result. A node has at most one before its tick and one after.
type Hook struct {
	UID     int
	After   bool
	Break   bool // the tick waits until it is resumed
	Enabled bool
	Once    bool        // it is removed when it has acted
	Result  spec.Status // Success or Failure is imposed; any other status is not
	Lapsed  bool        // it was disabled because its heartbeat failed, and stays so until it is set again
	Remote  bool        // a Groot2 client set it, so only their heartbeat keeps it acting
}

// Imposes reports whether the hook replaces its node's result.
func (h Hook) Imposes() bool { return h.Result == spec.Success || h.Result == spec.Failure }

// Hooks steers a tree, in this program or in another.
type Hooks interface {
	SetHook(Hook) error
	RemoveHook(uid int, after bool) error
	Hooks() []Hook
	Paused() (uid int, ok bool) // 0 if it is not
	Breakpoint() (Hook, bool)   // at which it is
	Resume(result spec.Status) error
	// Heartbeat says that somebody is still in control. After Patience without one,
	// a waiting tick goes on and the hooks lapse.
	Heartbeat()
}

// What the methods of Hooks may return.
var (
	ErrNoNode    = errors.New("the tree has no such node")
	ErrNoHook    = errors.New("the node has no such hook")
	ErrNotPaused = errors.New("the tree is not waiting at a breakpoint")
)

// Sort puts the hooks before a tick ahead of those after one, and each kind in UID order.
func Sort(hooks []Hook) {
	slices.SortFunc(hooks, func(a, b Hook) int {
		switch {
		case a.After == b.After:
			return cmp.Compare(a.UID, b.UID)
		case a.After:
			return 1
		}
		return -1
	})
}
