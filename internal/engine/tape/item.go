// Package tape writes down what an instance does, as bytes, at a few nanoseconds for each node and with no allocation.
// All that takes longer is left to those who read the bytes, which may be later, elsewhere or never.
//
// A tape is a list of items. Each begins with a word that holds its Op, a status or a kind, and a node or a slot.
// The bytes mean nothing outside the process that wrote them.
package tape

import (
	"encoding/binary"
	"iter"
	"time"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An Op says what an Item is.
type Op uint8

// The ends of a node's tick or halt, which are only a word.
const (
	Start Op = iota
	Running
	Guard
	Halt
)

// The items that have a Time.
const (
	Took  Op = iota + Halt + 1 // of the next event, or of the tick that ends next
	Wall                       // what follows happened so long after the first tick, by the wall clock
	Began                      // when the first tick was, since 1970
	End                        // of a tick, so long after the first by the instance's clock
	Pause                      // as End, for what happened between two ticks
)

// The items that have Data.
const (
	Overrun   Op = iota + Pause + 1 // of the tick that has just ended
	GuardName                       // of the next event
	Reason                          // likewise
	Fault                           // its ID is a UID, or 0
	Drew                            // the outcome of a node's draw
	Name                            // of a slot: its scope and its key
	Value                           // that a slot holds from here on
)

// The other items, which are only a word.
const (
	SameReason Op = iota + Value + 1 // the next event has the last Reason of this tick again
	Begin                            // of a tick
	NoRoot                           // the tick that has begun is for cleanups alone
	Replace                          // all slots are new, and unset
	By                               // the writes that follow in this frame are by this Author
	Write                            // the slot was written or unset, and now holds its last Value
)

// An Author is the UID of the node that made a write, or one of these.
type Author int32

// The authors that are no nodes.
const (
	Tree    Author = 0 // a guard, a post script, or a subtree's literal
	Program Author = 1<<24 - 1
)

// An Item is one thing that happened.
type Item struct {
	Op     Op
	Status spec.Status
	ID     int32 // the index of a node or a slot
	Time   time.Duration
	Data   []byte // part of the tape
}

var order = binary.LittleEndian

func word(op Op, s spec.Status, id int32) uint32 { return uint32(op) | uint32(s)<<5 | uint32(id)<<8 }

func appendWord(to []byte, op Op, s spec.Status, id int32) []byte {
	return order.AppendUint32(to, word(op, s, id))
}

func appendTime(to []byte, op Op, s spec.Status, t time.Duration) []byte {
	return order.AppendUint64(appendWord(to, op, s, 0), uint64(t))
}

func appendData[T string | []byte](to []byte, op Op, id int32, data T) []byte {
	return append(binary.AppendUvarint(appendWord(to, op, 0, id), uint64(len(data))), data...)
}

// Items lists what a Writer wrote.
func Items(data []byte) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for len(data) > 0 {
			head := order.Uint32(data)
			item := Item{Op: Op(head & 31), Status: spec.Status(head >> 5 & 7), ID: int32(head >> 8)}
			switch data = data[4:]; {
			case item.Op >= Took && item.Op <= Pause:
				item.Time, data = time.Duration(order.Uint64(data)), data[8:]
			case item.Op >= Overrun && item.Op <= Value:
				item.Data, data = cutSized(data)
			}
			if !yield(item) {
				return
			}
		}
	}
}

func cutSized(data []byte) (sized, rest []byte) {
	size, width := binary.Uvarint(data)
	return data[width:][:size], data[width:][size:]
}

// Slot returns what a Name says.
func (i Item) Slot() (scope int32, key string) {
	return int32(order.Uint32(i.Data)), string(i.Data[4:])
}

// Overrun returns what an Overrun says.
func (i Item) Overrun() (period, took time.Duration) {
	return time.Duration(order.Uint64(i.Data)), time.Duration(order.Uint64(i.Data[8:]))
}

// Outcome returns what a Drew says.
func (i Item) Outcome() int64 { return int64(order.Uint64(i.Data)) }
