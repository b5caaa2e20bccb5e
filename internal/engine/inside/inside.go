// Package inside gives this module's other packages what bt does not export, so that the tools
// can use the one engine without its workings becoming a promise.
package inside

import (
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/tape"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Node wraps a definition.
func Node(n *def.Node) bt.Node { return hook.Engine.Node(n).(bt.Node) }

// Def unwraps a Node. It is nil for the zero Node.
func Def(n bt.Node) *def.Node { return hook.Engine.Def(n) }

// Builtins returns the built-in types, in the order of the manual. The slice must not be changed.
func Builtins() []*def.Type { return hook.Engine.Builtins() }

// WithTree is [bt.WithSubtree] for a definition, which may have a model.
func WithTree(tree *def.Tree) bt.CompileOption { return hook.Engine.WithTree(tree).(bt.CompileOption) }

// Options returns what options say, and their mistakes.
func Options(options []bt.CompileOption) (hook.Settings, error) {
	return hook.Engine.Options(options)
}

// Compile is [bt.Compile] for bound trees. Subtrees come from trees and from options.
func Compile(main *def.Tree, trees def.Library, substitute hook.Substitute, options ...bt.CompileOption) (*bt.Tree, error) {
	tree, err := hook.Engine.Compile(main, trees, substitute, options)
	return tree.(*bt.Tree), err
}

// Check returns the mistakes that Compile would find if every type had code. It holds a type that has none
// to its model if that is exact, and otherwise to nothing.
func Check(main *def.Tree, trees def.Library, enums value.Enums, target spec.Target) error {
	return hook.Engine.Check(main, trees, enums, target)
}

// Outline returns the structure of a tree.
func Outline(t *bt.Tree) *outline.Outline { return hook.Engine.Outline(t) }

// Enums returns the enums that a tree was compiled with.
func Enums(t *bt.Tree) value.Enums { return hook.Engine.Enums(t) }

// Target returns the target that a tree was compiled for.
func Target(t *bt.Tree) spec.Target { return hook.Engine.Target(t) }

// Entries returns an instance's blackboard, all scopes together: slots[i] describes entries[i].
// Both grow at the end when a new key is written. A nil slot is a node's private memory.
func Entries(in *bt.Instance) (slots []*value.Slot, entries []value.Entry) {
	return hook.Engine.Entries(in)
}

// At returns the outline index of the node that is being called.
func At(c *bt.Context) int32 { return hook.Engine.At(c) }

// Ports returns all the ports of the node that is being called.
func Ports(c *bt.Context) bt.Ports { return hook.Engine.Ports(c).(bt.Ports) }

// Write sets an entry in the scope of the node that is being called.
func Write(c *bt.Context, key string, v any) { hook.Engine.Write(c, key, v) }

// RunScript runs code in the scope of the node that is being called. An error in it is a fault.
func RunScript(c *bt.Context, code string) { hook.Engine.RunScript(c, code) }

// An Action is what [Mock] needs of a pointer to its prototype.
type Action interface {
	OnStart(*bt.Context) bt.Status
	OnRunning(*bt.Context) bt.Status
	OnHalted(*bt.Context)
}

// Mock is [bt.Action] for a leaf that does not know, until it is called, whether it is an action
// or a condition. Its prototype is copied for each node but not for each instance, so its state lives
// elsewhere. _haltFirst waits for it to call [WillRun].
func Mock(prototype Action) *def.Type { return hook.Engine.Mock(prototype) }

// WillRun says that a mock is about to return RUNNING from OnStart.
func WillRun(c *bt.Context) { hook.Engine.WillRun(c) }

// An Interceptor is called, on the goroutine that ticks, around each node. It may block. Returning
// Success or Failure imposes that result, which observers see as a guard called "forced", and halts the
// node if it is RUNNING. Any other status leaves the node alone.
type Interceptor interface {
	// Before is called once the node's guards have let it run.
	Before(node int32) bt.Status
	// After is called with any result, before observers hear of it.
	After(node int32, result bt.Status) bt.Status
}

// Intercept gives an instance its one interceptor, or none, between ticks.
func Intercept(in *bt.Instance, i Interceptor) { hook.Engine.Intercept(in, i) }

// OnStart has an observed instance call f before the logic of each node that starts. Observers hear of a start
// only with its result, when the node may have changed its own inputs.
func OnStart(in *bt.Instance, f func(node int32)) { hook.Engine.OnStart(in, f) }

// Tape gives a Writer all that an instance does from its next tick or halt on.
func Tape(in *bt.Instance, w *tape.Writer) { hook.Engine.Tape(in, w) }

// Probe opens an instance to an observer that makes spans. An instance may have several.
func Probe(in *bt.Instance) hook.Probe { return hook.Engine.Probe(in) }

// Pulse opens an instance to a monitor, which must tell why no ticks come.
func Pulse(in *bt.Instance) hook.Pulse { return hook.Engine.Pulse(in) }

// SetTriggers says what the gates of an instance measure, when they ask [Trigger].
func SetTriggers(in *bt.Instance, triggers func(node int32) bool) {
	hook.Engine.SetTriggers(in, triggers)
}

// Trigger is the trigger of a gate that has no robot: what [SetTriggers] says, or else its Spec's default.
func Trigger(c *bt.Context) bool { return hook.Engine.Trigger(c) }

// SetDealer says what the built-ins of an instance draw.
func SetDealer(in *bt.Instance, d hook.Dealer) { hook.Engine.SetDealer(in, d) }

// Explore opens an instance to a search.
func Explore(in *bt.Instance, w hook.Watcher) hook.Explorer { return hook.Engine.Explore(in, w) }

// Traits says what reflection shows of a type that has code.
func Traits(t *def.Type) hook.Traits { return hook.Engine.Traits(t) }

// TakeEvent removes the oldest waiting event of a name, for a mock.
func TakeEvent(c *bt.Context, event string) (payload any, found bool) {
	return hook.Engine.TakeEvent(c, event)
}

// TickCleanups is a tick in which the root is not ticked. Observers hear that it ended as SKIPPED.
func TickCleanups(in *bt.Instance, now time.Duration) error { return hook.Engine.TickCleanups(in, now) }
