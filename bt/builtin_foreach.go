package bt

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// ForEach runs its child for each item of the slice or array in the entry items, with that item in the entry item.
// It fails when the child does, and otherwise succeeds. It goes by a copy of the list, which it takes when it starts.
//
// Both are the names of entries, such as "enemies", and item may be "". The port "index" counts the items from 0.
func ForEach(items, item string, child Node) Node {
	if item == "" {
		return build("ForEach", []Node{child}, "items", braced(items))
	}
	return build("ForEach", []Node{child}, "items", braced(items), "item", braced(item))
}

// braced refers to an entry, whose name may have its braces already.
func braced(key string) string { return "{" + strings.Trim(key, "{}") + "}" }

var forEachType = builtin(spec.Spec{
	ID: "ForEach", Origin: spec.Ticktree, Flow: spec.Through, GoOn: spec.Succeeds, Alone: spec.Succeeds, Withholds: spec.UnlessRunning, Keeps: count,
	Words: spec.Words{Alone: "had no item{ports items}{values}"},
	Doc: "It runs the child for each item of a list, as a Sequence would, and so for many in one tick. A FAILURE ends the loop. " +
		"`items` is any slice or array, or text such as `1;2;3`, and is copied at the start.",
	Portable: "use a LoopString, LoopInt or LoopDouble, or in version 3 a decorator of your own",
}, &forEach{})

// A forEach's memory is the number of items that it has handed out.
type forEach struct {
	Items In[any]  `port:"items" role:"items" doc:"the list"`
	Item  Out[any] `port:"item" bt:"optional" doc:"the current item"`
	Index Out[int] `port:"index" bt:"optional" doc:"its place in the list, from 0"`

	copied *value.Slot // holds the list as it was at the start, if it comes from an entry
}

func (f *forEach) prepare(c *compiler, n *node) error {
	items := f.Items.b
	if !items.isLiteral() {
		f.copied = c.privateSlot(n, "items", value.Value{})
		return nil
	}
	literal := items.literal.Value()
	if literal.Kind() == value.Text && value.IsJSON(literal.Text()) {
		list, err := value.TypeOf(reflect.TypeFor[[]any]()).Convert(literal, c.enums)
		items.literal.Set(list)
		return err
	}
	_, err := value.ListOf(literal)
	if err != nil && literal.Kind() == value.Text {
		return fmt.Errorf("%v: %w; write {%.40s} for an entry, or %.40[3]s; for a list of one", items, err, literal.Text())
	} else if err != nil {
		return fmt.Errorf("%v: %w", items, err)
	}
	return nil
}

func (f *forEach) listIn(e *engine, v value.Value) value.List {
	if v.Kind() == value.Unset {
		e.raise(f.Items.b.unset())
	}
	list, err := value.ListOf(v)
	if err != nil {
		e.raise(fmt.Errorf("%v: %w", f.Items.b, err))
	}
	return list
}

func (f *forEach) tick(e *engine, n *node) Status {
	if !e.state.isRunning(n) && f.copied != nil {
		list := f.listIn(e, f.Items.b.read(&e.Context))
		if e.phase == rehearsing {
			if list.Has(0) { // a rehearsal shares the real instance's boxes, so it must not write to them
				return rehearsalOf(&e.Context).wake()
			}
			return Success
		}
		list.CopyTo(e.board.entry(f.copied))
	}
	s := Success
	for (s == Success || s == Skipped) && (e.state.isRunning(n.kids[0]) || f.handOutNext(e, n)) {
		s = e.tickChild(n, 0)
	}
	if s == Skipped {
		s = Success
	}
	if s != Running {
		f.dropCopy(e)
	}
	return s
}

// handOutNext returns false if no item is left.
func (f *forEach) handOutNext(e *engine, n *node) bool {
	from := &f.Items.b.literal
	if f.copied != nil {
		from = e.board.entry(f.copied)
	}
	list, next := f.listIn(e, from.Value()), e.state.word(n)
	if !list.Has(int(next)) {
		return false
	}
	if e.phase == rehearsing {
		rehearsalOf(&e.Context).wake()
		return false
	}
	if item := f.Item.b; item.index >= 0 {
		list.Store(int(next), &e.board.Entries[item.index])
	}
	f.Index.Set(&e.Context, int(next))
	e.state.setWord(n, next+1)
	return true
}

func (f *forEach) halt(e *engine, n *node) {
	e.reset(n.kids[0])
	f.dropCopy(e)
}

// dropCopy lets go of the items. The room for them is kept for the next start, but not in a search, whose states share it.
func (f *forEach) dropCopy(e *engine) {
	switch {
	case f.copied == nil || e.phase == rehearsing:
	case e.program.isSearched():
		e.board.entry(f.copied).Set(value.Value{})
	default:
		e.board.entry(f.copied).DropItems()
	}
}

// isSearched reports whether p is an explorer's.
func (p *program) isSearched() bool { return p.isThorough && !p.isObserved }
