package bt

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
	"github.com/ticktree/ticktree/internal/tree/twins"
)

// This file carries one instance's state along an editPlan.

// An earlierState gives a node's status and its memory, which may be empty if it is all zero.
type earlierState func(node int32) (Status, []byte)

// mustHalt lists in pre-order the RUNNING nodes that cannot go on.
func (p *editPlan) mustHalt(stateOf earlierState) (halted []int32) {
	var visit func(parent int32, parentGoesOn bool)
	visit = func(parent int32, parentGoesOn bool) {
		position := 0
		for i := range p.old.Children(parent) {
			isCleanup := position == 1 && p.wasFinally(parent) // it outlasts a halt of its parent
			if status, _ := stateOf(i); status == Running {
				goesOn := (parentGoesOn || isCleanup) && p.canGoOn(i, position, stateOf)
				if !goesOn {
					halted = append(halted, i)
				}
				visit(i, goesOn)
			} else if len(p.tree.finallies) > 0 {
				visit(i, false)
			}
			position++
		}
	}
	visit(twins.None, true)
	return halted
}

// canGoOn reports whether a RUNNING node can, if its parent does.
func (p *editPlan) canGoOn(i int32, position int, stateOf earlierState) bool {
	if p.heirs[i] == nil || !p.keepsPorts(i) || !p.keepsRole(i, position) || !p.fitsChildren(i) {
		return false
	}
	if p.wasFinally(i) { // a halt of its work must lead to its cleanup
		work, _ := stateOf(i + 1)
		return work != Running || p.canGoOn(i+1, 0, stateOf)
	}
	_, memory := stateOf(i)
	_, hasPlace := p.placeAfter(i, memory)
	return hasPlace
}

// childrenFirst puts nodes in the order of a halt.
func (p *editPlan) childrenFirst(preOrder []int32) (ordered []int32) {
	var open []int32
	for _, i := range preOrder {
		for last := len(open) - 1; last >= 0 && open[last] != p.before[i].Parent; last-- {
			ordered, open = append(ordered, open[last]), open[:last]
		}
		open = append(open, i)
	}
	slices.Reverse(open)
	return append(ordered, open...)
}

// keepsRole reports whether a node is to its parent what it was. Only some parents treat all children alike.
func (p *editPlan) keepsRole(i int32, position int) bool {
	if !p.keepsParent(i) || i == 0 {
		return p.keepsParent(i)
	}
	heir, parent := p.heirs[i], p.heirs[p.before[i].Parent]
	if parent.typ.isUtilityFunc() {
		return true
	}
	switch parent.typ.Flow {
	case spec.InOrder, spec.Reactive, spec.Shuffled, spec.SideBySide, spec.Ranked, spec.ByName:
		return true
	case spec.Catch:
		return (heir.next == nil) == (position == len(slices.Collect(p.old.Children(p.before[i].Parent)))-1)
	}
	return heir.at.position() == position
}

// fitsChildren is false for a program's control whose children have moved, since its struct may hold their positions.
func (p *editPlan) fitsChildren(i int32) bool {
	heir := p.heirs[i]
	if heir.typ.IsBuiltin() || heir.typ.Category != spec.Control || heir.typ.isUtilityFunc() {
		return true
	}
	children := slices.Collect(p.old.Children(i))
	return slices.EqualFunc(children, heir.kids, func(was int32, is *node) bool { return p.heirs[was] == nil || p.heirs[was] == is })
}

// placeAfter finds a control's place among its new children: at the same child, or else after the last earlier one that is left.
func (p *editPlan) placeAfter(i int32, memory []byte) (_ place, exists bool) {
	heir := p.heirs[i]
	if heir.typ.memory.Holds != spec.Position {
		return 0, true
	}
	was, position, next := placeIn(memory), 0, 0
	for child := range p.old.Children(i) {
		stays := p.heirs[child] != nil && p.keepsParent(child)
		if position == was.position() {
			if stays {
				next = p.heirs[child].at.position()
			}
			break
		}
		if position++; stays {
			next = p.heirs[child].at.position() + 1
		}
	}
	if heir.typ.Flow == spec.Reactive && next == len(heir.kids) { // it begins at its first child anyway
		return 0, true
	}
	if wasLast := was.position() == len(slices.Collect(p.old.Children(i)))-1; heir.typ.Flow == spec.Catch && wasLast != (next == len(heir.kids)-1) {
		return 0, false
	}
	return placeAt(next) | was&wentOn, next < len(heir.kids)
}

func placeIn(memory []byte) place {
	if len(memory) < wordBytes {
		return 0
	}
	return place(binary.LittleEndian.Uint32(memory))
}

// carryNodes fills a fresh engine with the statuses and the memory that are left once the halts are made.
func (p *editPlan) carryNodes(to *engine, stateOf earlierState, halted []int32) {
	for i, heir := range p.heirs {
		id := int32(i)
		status, memory := stateOf(id)
		if heir == nil {
			continue
		}
		if parent := to.program.parent(heir); status == Running || p.keepsParent(id) && p.keepsPorts(id) && parent != nil && to.state.isRunning(parent) {
			to.state.setStatus(heir, status)
		}
		if hasBegun := status == Running || slices.ContainsFunc(memory, func(b byte) bool { return b != 0 }); !hasBegun || !p.fitsChildren(id) {
			continue
		}
		copy(to.state.memory(heir), memory)
		if place, exists := p.placeAfter(id, memory); heir.typ.memory.Holds == spec.Position && exists {
			to.state.setPlace(heir, place)
		} else if !exists {
			clear(to.state.memory(heir))
		}
		if heir.typ.isUtilityFunc() && status == Running { // its running child may now be any
			clear(to.state.memory(heir))
			to.state.noteTicked(heir, 0)
			to.state.noteTicked(heir, uint32(len(heir.kids)-1))
		}
		if heir.typ.PortFor(spec.Items) != nil && status == Running && slices.Contains(halted, id+1) { // that item is not done
			to.state.setWord(heir, to.state.word(heir)-1)
		}
	}
}

// carryReason keeps the reason for a node's FAILURE, if the same ancestors are to pass that on.
func (p *editPlan) carryReason(to *engine, i int32, err error) {
	for at := i; at != twins.None; at = p.before[at].Parent {
		if p.heirs[at] == nil || !p.keepsParent(at) {
			return
		}
	}
	to.node = p.heirs[i].id
	to.Fail(err)
}

// carryEntries fills a fresh engine with the entries that still have a place.
func (p *editPlan) carryEntries(to *engine, slots []*value.Slot, entries []value.Entry) {
	for i, slot := range slots {
		if name, lasts := p.entryOf(slot); lasts && (entries[i].Kind() != value.Unset || entries[i].Writes > 0) {
			*to.board.entry(to.board.slot(name)) = entries[i]
		}
	}
}

// entryOf returns what an earlier entry is called now.
func (p *editPlan) entryOf(slot *value.Slot) (name outline.Entry, lasts bool) {
	switch {
	case slot.Scope == 0:
		return outline.Entry{Key: slot.Key}, true
	case slot.Scope == privateScope:
		owner, port, _ := strings.Cut(slot.Key, ".")
		i, err := strconv.Atoi(owner)
		if err != nil || i < 0 || i >= len(p.heirs) || p.heirs[i] == nil || !p.keepsPorts(int32(i)) {
			return name, false
		}
		return outline.Entry{Scope: privateScope, Key: fmt.Sprintf("%d.%s", p.heirs[i].id, port)}, true
	case slot.Scope < 0 || int(slot.Scope) >= len(p.callers) || p.heirs[p.callers[slot.Scope]] == nil:
		return name, false
	}
	caller := p.callers[slot.Scope]
	name = outline.Entry{Scope: p.scopes[p.heirs[caller].id], Key: slot.Key}
	now := p.tree.keys.find(name)
	hasNewLiteral := !p.keepsPorts(caller) && now != nil && now.Initial.Kind() != value.Unset
	return name, p.tree.outline.Resolve(name.Scope, name.Key) == name && !hasNewLiteral
}
