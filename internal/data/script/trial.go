package script

import (
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
)

// Trial runs each part of s that mentions an entry, whichever branch the part is in, and returns the first error.
// Each part gets its own copy of the entries. A part that also mentions another entry, which is unset, is left out.
func (s *Script) Trial(isTest bool, names Names, entry *value.Slot, entries []value.Entry) (err error) {
	defer catch(&err)
	t := trial{compiler{s.Code, names}, entry, entries}
	for i, e := range s.statements {
		t.visit(e, isTest && i == len(s.statements)-1)
	}
	return nil
}

type trial struct {
	compiler
	entry   *value.Slot
	entries []value.Entry
}

func (t trial) visit(e *expr, asTruth bool) (mentions bool) {
	if _, isConstant := t.constant(e); e.kind == nameExpr && !isConstant {
		mentions = t.names.Slot(e.text) == t.entry
	}
	if e.kind == chainExpr {
		return t.visitChain(e)
	}
	for _, operand := range e.operands {
		mentions = t.visit(operand, isTest(e)) || mentions
	}
	switch {
	case !mentions || t.lacks(e):
	case asTruth:
		t.run(t.test(e))
	case e.kind != nameExpr: // which may be what an assignment creates
		t.run(t.effects([]*expr{e})[0])
	}
	return mentions
}

// visitChain makes each comparison, since a chain ends at the first that is false.
func (t trial) visitChain(chain *expr) (mentions bool) {
	left := chain.operands[0]
	inLeft := t.visit(left, false)
	for _, link := range chain.operands[1:] {
		inRight := t.visit(link.operands[0], false)
		mentions = mentions || inLeft || inRight
		if (inLeft || inRight) && !t.lacks(left) && !t.lacks(link) {
			t.run(t.test(&expr{kind: chainExpr, text: chain.text, offset: chain.offset, operands: []*expr{left, link}}))
		}
		left, inLeft = link.operands[0], inRight
	}
	return mentions
}

// lacks reports whether e mentions an entry that is unset, other than the one on trial.
func (t trial) lacks(e *expr) bool {
	if _, isConstant := t.constant(e); e.kind == nameExpr && !isConstant {
		slot := t.names.Slot(e.text)
		return slot != t.entry && t.entries[slot.Index].Value().Kind() == value.Unset
	}
	return slices.ContainsFunc(e.operands, t.lacks)
}

func (t trial) run(part testFunc) { part(&value.Board{Entries: slices.Clone(t.entries)}) }
