package bt

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// Save returns the instance's state: statuses, built-ins' memory, entries, the time, and users' structs.
//
// A struct that has started and has state must implement [encoding.BinaryMarshaler] and
// [encoding.BinaryUnmarshaler]; those of an embedded field serve only if no other field is state.
// Ports, fields tagged `bt:"shared"`, and pointers, functions and the like that are as the prototype set them,
// are not state. An entry that holds a Go value of your own must have that type on some port of the tree,
// and be marshalable: as binary, as text, or as JSON or gob with no field left out.
// Otherwise Save fails and names the node or the entry.
//
// A pointer in an entry comes back as a pointer to a copy. Call Save between ticks.
func (in *Instance) Save() ([]byte, error) {
	c := &in.c
	if c.busy {
		return nil, errBusy
	}
	state := saved.State{Fingerprint: c.program.fingerprint(), Now: int64(c.now)}
	if h := c.host(); h != nil && c.clock != clockGiven && !h.origin.IsZero() {
		state.Now = int64(c.wallTime()) // c.now is only its last reading
	}
	var errs []error
	for i := range c.program.nodes {
		n := &c.program.nodes[i]
		record, err := c.saveNode(n)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: cannot save %s: %w", c.info(n.id).Source(), c.info(n.id).Path(), err))
		}
		if record.Status != byte(Idle) || record.Memory != nil || record.HasStruct {
			state.Nodes = append(state.Nodes, record)
		}
	}
	for i, slot := range c.slots() {
		e := &c.board.Entries[i]
		record, err := saved.EncodeEntry(e, c.program.portTypes)
		if err != nil {
			errs = append(errs, fmt.Errorf("cannot save entry %q: %w", slot.Key, err))
		}
		record.Scope, record.Key = slot.Scope, slot.Key
		state.Entries = append(state.Entries, record)
	}
	if c.attention {
		for _, r := range c.extra.reasons {
			state.Reasons = append(state.Reasons, saved.Reason{Node: r.node, Text: r.err.Error()})
		}
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return state.Encode(), nil
}

func (c *Context) saveNode(n *node) (record saved.Node, err error) {
	record = saved.Node{ID: n.id, Status: c.state[n.id]}
	if memory := c.memory(n)[:n.typ.working+n.typ.kept]; bytes.Count(memory, []byte{0}) < len(memory) {
		record.Memory = memory
	}
	if n.ownAt < 0 || c.extra == nil || c.extra.own == nil || c.extra.own[n.ownAt] == nil {
		return record, nil
	}
	record.Struct, record.HasStruct, err = n.typ.marshal(c.extra.own[n.ownAt])
	return record, err
}

// Restore halts the instance and gives it a state that [Instance.Save] returned for the same tree.
// Actions resume at OnRunning, and Async nodes start again. The clock goes on from the saved time.
//
// Data that is damaged, or from a tree with other nodes, ports or scripts, is refused, and the instance is left
// as it was. Any other error is as [Instance.Halt]'s, and the state is restored even then.
func (in *Instance) Restore(data []byte) error {
	c := &in.c
	if c.busy {
		return errBusy
	}
	state, err := saved.Decode(data)
	if err != nil {
		return fmt.Errorf("bt: cannot restore: %w", err)
	}
	if state.Fingerprint != c.program.fingerprint() {
		return errors.New("bt: cannot restore: the state was saved from a different tree")
	}
	var staged Instance
	staged.adopt(c.program.Tree)
	if err := staged.c.load(state); err != nil {
		return fmt.Errorf("bt: cannot restore: %w", err)
	}
	err = in.Halt()
	c.state, c.board = staged.c.state, staged.c.board
	if from := staged.c.extra; from != nil || c.extra != nil {
		from = staged.c.needExtra()
		to := c.needExtra()
		to.own, to.reasons, c.attention = from.own, from.reasons, staged.c.attention
		if from.host != nil || to.host != nil {
			c.needHost().dynamic = staged.c.needHost().dynamic
		}
	}
	c.setTime(time.Duration(state.Now))
	return errors.Join(err, c.announce(Event{Kind: EventReplace}))
}

// load fills a fresh Context.
func (c *Context) load(state *saved.State) error {
	for _, record := range state.Nodes {
		if err := c.loadNode(record); err != nil {
			return err
		}
	}
	for _, record := range state.Entries {
		if record.Scope < privateScope || int(record.Scope) >= len(c.program.outline.Scopes) {
			return saved.ErrDamaged
		}
		var e value.Entry
		if err := record.Decode(&e, c.program.portTypes); err != nil {
			return fmt.Errorf("entry %q: %w", record.Key, err)
		}
		*c.entry(c.slotFor(outline.Entry{Scope: record.Scope, Key: record.Key})) = e
	}
	for _, r := range state.Reasons {
		if !c.program.has(r.Node) {
			return saved.ErrDamaged
		}
		c.node = r.Node
		c.addReason(errors.New(r.Text))
	}
	return nil
}

func (p *program) has(id int32) bool { return id >= 0 && int(id) < len(p.nodes) }

// isPossible checks what a halt relies on, since an edited save may have a valid checksum.
func (c *Context) isPossible(n *node) bool {
	switch parent := c.program.parent(n); {
	case parent != nil && c.isRunning(n) && !c.isRunning(parent):
		return false
	case !n.typ.Builtin && len(n.kids) > 0:
		from, to := c.touchedRange(n)
		return from <= to && uint64(to) <= uint64(len(n.kids))
	case n.typ.Category == def.Control && n.typ.working+n.typ.kept == placeBytes:
		return c.place(n).position() < len(n.kids)
	}
	return true
}

func (c *Context) loadNode(record saved.Node) error {
	if !c.program.has(record.ID) || Status(record.Status) > Failure {
		return saved.ErrDamaged
	}
	n := &c.program.nodes[record.ID]
	if !slices.Contains([]int{0, n.typ.working + n.typ.kept}, len(record.Memory)) {
		return saved.ErrDamaged
	}
	c.state[n.id] = record.Status
	copy(c.memory(n), record.Memory)
	if !c.isPossible(n) {
		return saved.ErrDamaged
	}
	if !record.HasStruct {
		return nil
	}
	user, ok := c.enter(n).(marshalable)
	if !ok || n.ownAt < 0 {
		return fmt.Errorf("%s was saved with state, which its type no longer reads", c.Path())
	}
	if err := user.UnmarshalBinary(record.Struct); err != nil {
		return fmt.Errorf("%s: %w", c.Path(), err)
	}
	return nil
}
