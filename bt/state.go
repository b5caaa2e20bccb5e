package bt

import (
	"encoding/binary"
	"time"
	"unsafe"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// nodeStates are one instance's bytes: a Status for each node, and then the memory of the nodes that have some.
// Saved instances hold a node's memory as it is here.
//
// There are no bounds checks, which every node would pay for. The compiler lays the bytes out and gives each
// node its offsets, and an instance always has as many as its tree says.
type nodeStates struct{ first *byte }

func newNodeStates(t *Tree) nodeStates { return nodeStates{&make([]byte, t.stateBytes)[0]} }

func (s nodeStates) bytes(t *Tree) []byte { return unsafe.Slice(s.first, t.stateBytes) }

func (s nodeStates) at(offset int32) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(s.first), offset)
}

// ending is the status of a node that is being halted or cleaned up, and whose own code has had its last call.
// A fault on the way leaves it there, so that halting after the fault does not call that code again.
const ending = Skipped + 1

func (s nodeStates) status(n *node) Status { return *(*Status)(s.at(n.id)) }

func (s nodeStates) setStatus(n *node, status Status) { *(*Status)(s.at(n.id)) = status }

func (s nodeStates) isRunning(n *node) bool { return s.status(n) == Running }

func (s nodeStates) keepsResult(n *node) bool { return s.status(n).isFinished() }

// settle leaves a node that has returned a result RUNNING or IDLE.
func (s nodeStates) settle(n *node, result Status) {
	if result != Running {
		result = Idle
	}
	s.setStatus(n, result)
}

// keep leaves a finished child its result.
func (s nodeStates) keep(child *node, result Status) Status {
	if result.isFinished() {
		s.setStatus(child, result)
	}
	return result
}

// takeLastCall reports whether n's own code has yet to hear that it ended, and notes that it now will.
func (s nodeStates) takeLastCall(n *node) bool {
	first := s.status(n) != ending
	s.setStatus(n, ending)
	return first
}

// tickedRange is the memory of a program's own control: the children that it has ticked, so that ending costs no more.
const tickedRange spec.Content = "ticked_range"

const (
	wordBytes     = 4
	deadlineBytes = 8

	// A TimedResult is a deadline, the result, and whether the deadline is in force.
	reportedAt = deadlineBytes
	timingAt   = deadlineBytes + 1
)

var memoryBytes = map[spec.Content]uint8{
	spec.Position: wordBytes, spec.Count: wordBytes, spec.WriteCount: wordBytes,
	spec.Deadline: deadlineBytes, spec.TimedResult: timingAt + 1, spec.TimedCount: deadlineBytes + wordBytes,
	spec.LastResult: 1, spec.Flag: 1, spec.Stage: 1, tickedRange: 2 * wordBytes,
}

func (s nodeStates) memory(n *node) []byte { return unsafe.Slice((*byte)(s.at(n.mem)), n.memBytes) }

// forget clears what a node remembers only while it runs.
func (s nodeStates) forget(n *node) {
	if n.forgets {
		clear(s.memory(n))
	}
}

// isPossible reports whether n's memory is one that it could have written.
func (s nodeStates) isPossible(n *node) bool {
	isResult := func(b byte) bool { return Status(b) == Idle || Status(b).isFinished() }
	switch memory := s.memory(n); n.typ.memory.Holds {
	case spec.Position:
		return s.place(n).position() < len(n.kids)
	case tickedRange:
		from, to := s.tickedRange(n)
		return from <= to && uint64(to) <= uint64(len(n.kids))
	case spec.LastResult:
		return isResult(memory[0])
	case spec.Stage:
		return s.stage(n).isPossible()
	case spec.Flag:
		return memory[0] <= 1
	case spec.TimedResult:
		return isResult(memory[reportedAt]) && memory[timingAt] <= 1
	}
	return true
}

func (s nodeStates) word(n *node) uint32 {
	return binary.LittleEndian.Uint32((*[wordBytes]byte)(s.at(n.mem))[:])
}

func (s nodeStates) setWord(n *node, w uint32) {
	binary.LittleEndian.PutUint32((*[wordBytes]byte)(s.at(n.mem))[:], w)
}

func (s nodeStates) deadline(n *node) time.Duration {
	return time.Duration(binary.LittleEndian.Uint64(s.memory(n)))
}

func (s nodeStates) setDeadline(n *node, at time.Duration) {
	binary.LittleEndian.PutUint64(s.memory(n), uint64(at))
}

// A place is how a Position is stored: with whether any child before it went on, without which
// the control would end as SKIPPED.
type place uint32

const wentOn place = 1

func placeAt(position int) place { return place(position) << 1 }

func (p place) position() int { return int(p >> 1) }
func (p place) next() place   { return p + placeAt(1) }

func (s nodeStates) place(n *node) place       { return place(s.word(n)) }
func (s nodeStates) setPlace(n *node, p place) { s.setWord(n, uint32(p)) }

// current returns the child at a control's place.
func (s nodeStates) current(n *node) *node { return n.kids[s.place(n).position()] }

func (s nodeStates) tickedRange(n *node) (from, to uint32) {
	return s.word(n), binary.LittleEndian.Uint32(s.memory(n)[wordBytes:])
}

func (s nodeStates) ticked(n *node) []*node {
	from, to := s.tickedRange(n)
	return n.kids[from:to]
}

func (s nodeStates) noteTicked(n *node, position uint32) {
	from, to := s.tickedRange(n)
	if to == 0 || position < from {
		s.setWord(n, position)
	}
	binary.LittleEndian.PutUint32(s.memory(n)[wordBytes:], max(to, position+1))
}
