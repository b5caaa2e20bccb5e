package bt

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/saved"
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
	if in.isBusy() {
		return nil, errBusy
	}
	e := &in.engine
	state := saved.State{Fingerprint: e.program.fingerprint(), Now: int64(e.clock.current())}
	var errs []error
	for i := range e.program.nodes {
		record, err := saveNode(e, &e.program.nodes[i])
		if info := e.program.info(int32(i)); err != nil {
			errs = append(errs, fmt.Errorf("%s: cannot save %s: %w", info.Source(), info.Path(), err))
		}
		if record.Status != byte(Idle) || record.Memory != nil || record.HasStruct {
			state.Nodes = append(state.Nodes, record)
		}
	}
	for _, slot := range e.board.keys.slots {
		record, err := saved.EncodeEntry(e.board.entry(slot), e.program.portTypes)
		if err != nil {
			errs = append(errs, fmt.Errorf("cannot save entry %q: %w", slot.Key, err))
		}
		record.Scope, record.Key = slot.Scope, slot.Key
		state.Entries = append(state.Entries, record)
	}
	for _, r := range e.reasons() {
		state.Reasons = append(state.Reasons, saved.Reason{Node: r.node, Text: r.err.Error()})
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return state.Encode(), nil
}

func saveNode(e *engine, n *node) (record saved.Node, err error) {
	record = saved.Node{ID: n.id, Status: byte(e.state.status(n))}
	if memory := e.state.memory(n); bytes.Count(memory, []byte{0}) < len(memory) {
		record.Memory = memory
	}
	if n.ownAt < 0 || e.extra == nil || e.extra.own == nil || e.extra.own[n.ownAt] == nil {
		return record, nil
	}
	record.Struct, record.HasStruct, err = n.typ.marshal(e.extra.own[n.ownAt])
	return record, err
}

// Restore halts the instance and gives it a state that [Instance.Save] returned for the same tree.
// Actions resume at OnRunning, and Async nodes start again. The clock goes on from the saved time.
//
// Data that is damaged, or from a tree with other nodes, ports or scripts, is refused, and the instance is left
// as it was. Any other error is as [Instance.Halt]'s, and the state is restored even then.
func (in *Instance) Restore(data []byte) error {
	if in.isBusy() {
		return errBusy
	}
	e := &in.engine
	state, err := saved.Decode(data)
	if err != nil {
		return fmt.Errorf("bt: cannot restore: %w", err)
	}
	if state.Fingerprint != e.program.fingerprint() {
		return errors.New("bt: cannot restore: the state was saved from a different tree")
	}
	staged := &in.Tree().New().engine
	if err := load(staged, state); err != nil {
		return fmt.Errorf("bt: cannot restore: %w", err)
	}
	err = in.Halt()
	e.state, e.board = staged.state, staged.board
	if staged.extra != nil || e.extra != nil {
		from, to := staged.needExtra(), e.needExtra()
		to.own, to.reasons, e.hasError = from.own, from.reasons, staged.hasError
	}
	e.clock.set(time.Duration(state.Now))
	return errors.Join(err, e.announce(Event{Kind: EventReplace}))
}

// load fills a fresh engine.
func load(e *engine, state *saved.State) error {
	for _, record := range state.Nodes {
		if err := loadNode(e, record); err != nil {
			return err
		}
	}
	for _, record := range state.Entries {
		if record.Scope < privateScope || int(record.Scope) >= len(e.program.outline.Scopes) {
			return saved.ErrDamaged
		}
		var entry value.Entry
		if err := record.Decode(&entry, e.program.portTypes); err != nil {
			return fmt.Errorf("entry %q: %w", record.Key, err)
		}
		*e.board.entry(e.board.slot(outline.Entry{Scope: record.Scope, Key: record.Key})) = entry
	}
	for _, r := range state.Reasons {
		if !e.program.has(r.Node) {
			return saved.ErrDamaged
		}
		e.node = r.Node
		e.Fail(errors.New(r.Text))
	}
	return nil
}

func (p *program) has(id int32) bool { return id >= 0 && int(id) < len(p.nodes) }

// loadNode checks what a tick or a halt relies on, since an edited save may have a valid checksum.
func loadNode(e *engine, record saved.Node) error {
	if !e.program.has(record.ID) || Status(record.Status) > Failure {
		return saved.ErrDamaged
	}
	n := &e.program.nodes[record.ID]
	if len(record.Memory) != 0 && len(record.Memory) != int(n.memBytes) {
		return saved.ErrDamaged
	}
	e.state.setStatus(n, Status(record.Status))
	copy(e.state.memory(n), record.Memory)
	parent := e.program.parent(n)
	if isOrphan := parent != nil && e.state.isRunning(n) && !e.state.isRunning(parent); isOrphan || !e.state.isPossible(n) {
		return saved.ErrDamaged
	}
	if !record.HasStruct {
		return nil
	}
	user, ok := e.ownStruct(n).(marshalable)
	if !ok || n.ownAt < 0 {
		return fmt.Errorf("%s was saved with state, which its type no longer reads", e.Path())
	}
	if err := user.UnmarshalBinary(record.Struct); err != nil {
		return fmt.Errorf("%s: %w", e.Path(), err)
	}
	return nil
}
