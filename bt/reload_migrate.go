package bt

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/saved"
)

// Migrate is as [Instance.Restore] for a state that was saved from an earlier edition of the tree. It keeps what
// [Instance.Reload] would, and returns the same changes. A RUNNING node that cannot go on is halted as a node of
// this tree. One that is gone has no code left to call, so only its Change tells of its halt.
//
// A state in the first format does not describe its tree, and is refused if it is from another. After such an error
// the instance is as it was. Any other error is as [Instance.Reset]'s, and the state is taken over even then.
func (in *Instance) Migrate(data []byte) ([]Change, error) {
	if in.isBusy() {
		return nil, errBusy
	}
	t := in.Tree()
	state, err := saved.Decode(data)
	if err == nil && state.Fingerprint == t.fingerprint() && (state.Edition == "" || state.Edition == t.edition().encoded) {
		return nil, in.Restore(data)
	}
	m := migration{staged: &t.New().engine, state: state, places: map[int32]place{}, isDurable: in.isDurable()}
	if err == nil {
		err = m.stage()
	}
	if err != nil {
		return nil, fmt.Errorf("bt: cannot migrate: %w", err)
	}
	err = in.takeOver(m.staged, state)
	for _, id := range m.plan.childrenFirst(m.halted) {
		if n := m.plan.heir(id); n != nil {
			if at, exists := m.places[id]; exists { // a halt may depend on how far the node was
				in.engine.state.setPlace(n, at)
			}
			in.engine.state.setStatus(n, Running)
			err = errors.Join(err, in.haltNodes(errEdited, n.id))
		}
	}
	return m.plan.changes(m.halted), err
}

type migration struct {
	staged *engine
	state  *saved.State
	plan   *editPlan
	halted []int32
	places map[int32]place // of those

	isDurable bool
}

func (m *migration) stage() (err error) {
	if m.state.Edition == "" {
		return errors.New("the state is from a different tree, and in the first format, which does not describe its tree; " +
			"restore it into that tree and save it again")
	}
	if m.plan, err = m.staged.program.planFromSaved(m.state.Edition); err != nil {
		return err
	}
	records := make([]saved.Node, len(m.plan.before))
	for _, record := range m.state.Nodes {
		if record.ID < 0 || int(record.ID) >= len(records) || Status(record.Status) > Failure {
			return saved.ErrDamaged
		}
		if n := m.plan.heir(record.ID); n != nil && len(record.Memory) != 0 && len(record.Memory) != int(n.memBytes) {
			return saved.ErrDamaged
		}
		records[record.ID] = record
	}
	stateOf := func(i int32) (Status, []byte) { return Status(records[i].Status), records[i].Memory }
	m.halted = m.plan.mustHalt(stateOf)
	if err = m.plan.keepsCleanups(stateOf); err == nil && m.isDurable {
		err = m.plan.keepsSteps(m.halted)
	}
	if err != nil {
		return err
	}
	for _, id := range m.halted {
		heir := m.plan.heir(id)
		if records[id].Status = byte(Idle); heir == nil || !heir.forgets {
			continue
		}
		if at, exists := m.plan.placeAfter(id, records[id].Memory); exists && at != 0 {
			m.places[id] = at
		}
		records[id].Memory = nil
	}
	m.plan.carryNodes(m.staged, stateOf, m.halted)
	if slices.ContainsFunc(m.staged.program.nodes, func(n node) bool { return !m.staged.state.isPossible(&n) }) {
		return saved.ErrDamaged
	}
	if m.isDurable {
		if err := m.plan.keepsStandings(stateOf, m.staged); err != nil {
			return err
		}
	}
	for id, record := range records {
		if n := m.plan.heir(int32(id)); n != nil && m.plan.fitsChildren(int32(id)) {
			if err := loadStruct(m.staged, n, record); err != nil {
				return err
			}
		}
	}
	for _, r := range m.state.Reasons {
		if r.Node < 0 || int(r.Node) >= len(records) {
			return saved.ErrDamaged
		}
		m.plan.carryReason(m.staged, r.Node, errors.New(r.Text))
	}
	return errors.Join(m.stageSteps(), m.stageEntries())
}

func (m *migration) stageSteps() error {
	for _, step := range m.state.Steps {
		if step.Node < 0 || int(step.Node) >= len(m.plan.heirs) {
			return saved.ErrDamaged
		}
		if n := m.plan.heir(step.Node); n != nil && !slices.Contains(m.halted, step.Node) {
			if err := m.staged.loadStep(n.id, step); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *migration) stageEntries() error {
	var slots []*value.Slot
	var entries []value.Entry
	for _, record := range m.state.Entries {
		if record.Scope == eventScope {
			if err := m.staged.loadEvent(&record); err != nil {
				return err
			}
			continue
		}
		slot := &value.Slot{Scope: record.Scope, Key: record.Key}
		if _, lasts := m.plan.entryOf(slot); !lasts {
			continue
		}
		var entry value.Entry
		if err := record.Decode(&entry, m.staged.program.portTypes); err != nil {
			return fmt.Errorf("entry %q: %w", record.Key, err)
		}
		slots, entries = append(slots, slot), append(entries, entry)
	}
	m.plan.carryEntries(m.staged, slots, entries)
	return nil
}
