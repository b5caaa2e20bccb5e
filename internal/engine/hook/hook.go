// Package hook is the untyped half of package inside: bt cannot import a package that names its types.
package hook

import (
	"time"
	"unsafe"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/roster"
	"github.com/ticktree/ticktree/internal/engine/tape"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Engine is set once, when package bt is initialized. Package inside documents its methods.
var Engine interface {
	Node(n *def.Node) (node any)
	Def(node any) *def.Node
	Builtins() []*def.Type
	WithTree(tree *def.Tree) (option any)
	Options(options any) (Settings, error)
	Compile(main *def.Tree, trees def.Library, substitute Substitute, options any) (tree any, err error)
	Check(main *def.Tree, trees def.Library, enums value.Enums, target spec.Target) error
	Outline(tree any) *outline.Outline
	Enums(tree any) value.Enums
	Entries(instance any) ([]*value.Slot, []value.Entry)
	Target(tree any) spec.Target
	Write(context any, key string, v any)
	At(context any) int32
	RunScript(context any, code string)
	Mock(prototype any) *def.Type
	WillRun(context any)
	Intercept(instance, interceptor any)
	OnStart(instance any, f func(node int32))
	Tape(instance any, w *tape.Writer)
	Probe(instance any) Probe
	Pulse(instance any) Pulse
	SetTriggers(instance any, triggers func(node int32) bool)
	Trigger(context any) bool
	TakeEvent(context any, event string) (payload any, found bool)
	SetDealer(instance any, d Dealer)
	Ports(context any) (ports any)
	Explore(instance any, w Watcher) Explorer
	Steps(instance any, newID func() string) Stepper
	Job(instance any, step []byte) (Job, error)
	TickCleanups(instance any, now time.Duration) error
	NewShift() Shift
	Seat(instance any) *roster.Seat
	SeatOf(context any) *roster.Seat
	RootEntry(instance any, key string) *value.Entry
	SetSeat(instance any, seat *roster.Seat)
	Stream(instance any) uint64
	Traits(t *def.Type) Traits
}

// A Shift ticks the instances of a crowd, one at a time.
type Shift interface {
	// Prepare brings some instances into the cache, all at once, which is far quicker than each in its turn.
	Prepare(instances []unsafe.Pointer)
	// Tick returns when the instance is next due.
	Tick(instance unsafe.Pointer, now time.Duration) (wake time.Duration, err error)
	// TickRow ticks instances in turn, up to the first that sleeps or faults or else the last, and returns what Tick does for that one.
	TickRow(instances []unsafe.Pointer, now time.Duration) (at int, wake time.Duration, err error)
	// TickTimed also reports what each call of a node took.
	TickTimed(instance unsafe.Pointer, now time.Duration, report func(nodeInfo any, took time.Duration)) (wake time.Duration, err error)
	// MaySleep is false if something has woken the instance since its last tick.
	MaySleep(instance unsafe.Pointer) bool
}

// A Dealer gives the outcome of a built-in's draw, or returns false to leave it to the stream.
// The engine takes the nearest outcome that the lot has.
type Dealer func(node int32, lot spec.Lot) (outcome int64, ok bool)

// A Substitute gives the code for a node whose type has none. If it returns nil, it has reported why.
type Substitute func(n *def.Node, mistakes *source.List) *def.Type

// Settings are what a list of compile options says.
type Settings struct {
	Subtrees def.Trees
	Enums    value.Enums
	Target   spec.Target
}
