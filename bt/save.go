package bt

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/saved"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// Save returns the instance's state: statuses, built-ins' memory, entries, waiting events, the time, the random stream, and users' structs.
//
// A struct's state is saved as it is if it is plain: numbers, booleans, texts and types that have a binary form, in
// arrays, slices, maps and structs. Otherwise the struct must implement [encoding.BinaryMarshaler] and
// [encoding.BinaryUnmarshaler]; those of an embedded field serve only if no other field is state.
// Ports, fields tagged `bt:"shared"`, and pointers, functions and the like that are as the prototype set them,
// are not state. An entry that holds a Go value of your own must have that type on some port of the tree,
// and be plain or marshalable: as binary, as text, or as JSON with no field left out.
// Otherwise Save fails and names the node or the entry. The same state always gives the same bytes.
//
// A pointer in an entry comes back as a pointer to a copy. Call Save between ticks.
//
// Save does not make work safe against a crash. After Restore, all that was done since Save is done again, and a step
// that had not started by then gets another [Context.StepID]. Package durable is for work that must not be done twice.
func (in *Instance) Save() ([]byte, error) {
	if in.isBusy() {
		return nil, errBusy
	}
	in.catchUp()
	return in.engine.save(in.Tree().edition().encoded)
}

func (e *engine) save(edition string) ([]byte, error) {
	state := saved.State{Fingerprint: e.program.fingerprint(), Now: int64(e.clock.current()), Edition: edition}
	state.Stream, state.Steps = uint64(e.stream), e.saveSteps()
	var errs []error
	for i := range e.program.nodes {
		record, err := saveNode(e, &e.program.nodes[i])
		if info := e.program.info(int32(i)); err != nil {
			errs = append(errs, fmt.Errorf("%s: cannot save %s: %w", info.Source(), info.Path(), err))
		}
		if record.Status != byte(Idle) || record.Memory != nil || record.Form != saved.NoStruct {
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
	slices.SortFunc(state.Entries, func(a, b saved.Entry) int { return cmp.Or(cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.Key, b.Key)) })
	if events, err := e.saveEvents(); err != nil {
		errs = append(errs, err)
	} else {
		state.Entries = append(state.Entries, events...)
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
	record.Struct, record.Form, err = n.typ.marshal(e.extra.own[n.ownAt])
	return record, err
}

// Restore halts the instance and gives it a state that [Instance.Save] returned for the same tree.
// Actions resume at OnRunning, and Async nodes start again, with the same [Context.StepID]. The clock goes on from the saved time.
// So does the random stream, unless the saved instance had no seed and had never drawn: then this one keeps its own.
//
// Data that is damaged, or from a tree with other nodes, ports or scripts, is refused, and the instance is left
// as it was; [Instance.Migrate] takes the latter. Any other error is as [Instance.Reset]'s, and the state is restored even then.
func (in *Instance) Restore(data []byte) error {
	if in.isBusy() {
		return errBusy
	}
	state, err := saved.Decode(data)
	if err != nil {
		return fmt.Errorf("bt: cannot restore: %w", err)
	}
	if state.Fingerprint != in.Tree().fingerprint() {
		return errors.New("bt: cannot restore: the state was saved from a different tree")
	}
	staged := &in.Tree().New().engine
	if err := load(staged, state); err != nil {
		return fmt.Errorf("bt: cannot restore: %w", err)
	}
	return in.takeOver(staged, state)
}

// takeOver halts the instance, and gives it the state of a staged engine of the same tree.
func (in *Instance) takeOver(staged *engine, state *saved.State) error {
	e, err := &in.engine, in.haltForGood()
	if runs := staged.asyncRuns(); runs != nil {
		e.asyncRuns().resumed = runs.resumed
	}
	e.state, e.board = staged.state, staged.board
	if staged.extra != nil || e.extra != nil {
		from, to := staged.needExtra(), e.needExtra()
		to.own, to.reasons, to.queues, e.hasError = from.own, from.reasons, from.queues, staged.hasError
	}
	if box := in.inbox.Load(); box != nil {
		box.noteQueuesReplaced()
	}
	e.clock.set(time.Duration(state.Now))
	e.clock.seatKnows = false // or it would catch up with its crowd
	e.stream = cmp.Or(stream(state.Stream), e.stream)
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
		if err := loadEntry(e, &record); err != nil {
			return err
		}
	}
	for _, step := range state.Steps {
		if err := e.loadStep(step.Node, step); err != nil {
			return err
		}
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

func loadEntry(e *engine, record *saved.Entry) error {
	if record.Scope == eventScope {
		return e.loadEvent(record)
	}
	if record.Scope < privateScope || int(record.Scope) >= len(e.program.outline.Scopes) {
		return saved.ErrDamaged
	}
	var entry value.Entry
	if err := record.Decode(&entry, e.program.portTypes); err != nil {
		return fmt.Errorf("entry %q: %w", record.Key, err)
	}
	*e.board.entry(e.board.slot(outline.Entry{Scope: record.Scope, Key: record.Key})) = entry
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
	parent := e.state.caller(e.program, n)
	if isOrphan := parent != nil && e.state.isRunning(n) && !e.state.isRunning(parent); isOrphan || !e.state.isPossible(n) {
		return saved.ErrDamaged
	}
	return loadStruct(e, n, record)
}

func loadStruct(e *engine, n *node, record saved.Node) (err error) {
	switch {
	case record.Form == saved.NoStruct, record.Form == saved.ByFields && n.ownAt < 0: // it has dropped all its fields
	case n.ownAt < 0:
		err = errStateUnread
	default:
		err = n.typ.unmarshal(e.ownCopy(n), record.Form, record.Struct)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", e.program.outline.Path(n.id), err)
	}
	return nil
}
