package transition

import (
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// NewAssemblerAt returns an Assembler that begins where the nodes have these statuses, in the order of the header.
func NewAssemblerAt(h record.Header, statuses []spec.Status) *Assembler {
	a := NewAssembler(h)
	for i, s := range statuses {
		n := &a.nodes[i+1]
		if n.status, n.isSeen = s, true; s == spec.Running {
			a.resume[n.Parent] = n.position
		}
	}
	a.synced = true
	return a
}

// AddWhole is Add for a log that says where its ticks end. The changes are those of whole ticks, nearly always of one.
func (a *Assembler) AddWhole(changes []Change) (ticks []record.Tick) {
	for _, c := range changes {
		a.settleReset(&c)
		a.now = c.At // no pause divides them
		ticks = append(ticks, a.Add(c)...)
	}
	a.settleReset(nil)
	a.placeHalts(nil)
	a.leaveTo(0)
	return append(ticks, a.take()...)
}
