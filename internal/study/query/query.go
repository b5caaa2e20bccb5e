// Package query is the language in which properties and assumptions speak of a tick: a script in which
// questions such as running(Move), and previous(P) for the tick before, stand for entries.
//
// A [Set] compiles expressions, and says what they need to know. Its owner fills that in after each tick, and
// evaluates them. The prover does so from the engine, and a [Follower] from a recording.
package query

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A Question is one that an expression can ask about a node.
type Question string

// The questions.
const (
	Running   Question = "running"
	Started   Question = "started"
	Halted    Question = "halted"
	Ticked    Question = "ticked"
	Succeeded Question = "succeeded"
	Failed    Question = "failed"
	Holds     Question = "holds"
	Between   Question = "between" // one node has succeeded, and another has not since
)

// A Tree gives the names in an expression their meaning.
type Tree interface {
	Find(key string) (uids []int) // of the nodes that have a path, name or type
	Suggest(key string) string    // a hint for a key that finds none, or ""
	Descendants(uid int) int
	RootKeys() iter.Seq[string]
	Enums() value.Enums
}

// An Ask is one question about the nodes that a key matches. The answer is true if it is for any of them.
type Ask struct {
	Question Question
	Key      string
	UIDs     []int
	Until    []int // for Between
	Pos      source.Pos
	Slot     int // on the Board
}

// An Entry is a root entry that an expression reads.
type Entry struct {
	Key  string
	Slot int // on the Board
}

// A Set is some expressions about one run. It belongs to one goroutine.
type Set struct {
	Asks    []Ask
	Entries []Entry
	Reads   []script.Read // what becomes of the values of the Entries
	Board   value.Board   // a slot that is left unset is an error for the expression that comes to read it

	tree    Tree
	slots   map[string]*value.Slot // by an entry's name, or a call's placeholder
	calls   map[string]string      // as they were written, by placeholder
	recalls []recall
	memory  []byte // by recall
}

// A recall is one use of previous.
type recall struct {
	of   *Expression
	slot int
}

// What a recall's memory holds.
const (
	wasFalse = iota
	wasTrue
	wasUnknown
)

// NewSet returns an empty Set, before its first tick.
func NewSet(tree Tree) *Set {
	return &Set{tree: tree, slots: map[string]*value.Slot{}, calls: map[string]string{}}
}

// Advance ends a tick: what is on the Board becomes the tick before.
func (s *Set) Advance() {
	for i, r := range s.recalls {
		switch is, err := r.of.program.Try(&s.Board); {
		case err != nil: // which matters only if the next tick asks
			s.memory[i] = wasUnknown
		case is:
			s.memory[i] = wasTrue
		default:
			s.memory[i] = wasFalse
		}
	}
	s.SetMemory(s.memory)
}

// AppendMemory appends all that the Set keeps of earlier ticks.
func (s *Set) AppendMemory(to []byte) []byte { return append(to, s.memory...) }

// SetMemory reads what AppendMemory wrote.
func (s *Set) SetMemory(from []byte) (rest []byte) {
	for i, r := range s.recalls {
		s.memory[i] = from[i]
		was := value.OfBool(from[i] == wasTrue)
		if from[i] == wasUnknown {
			was = value.Value{}
		}
		s.Board.Entries[r.slot].Set(was)
	}
	return from[len(s.recalls):]
}

// A Text is an expression as it was written.
type Text struct {
	Code string
	Pos  source.Pos
	Role string // for messages, with its article: "a property"
}

// An Expression is a compiled test.
type Expression struct {
	set     *Set
	whole   Text
	from    int    // where it begins in the whole
	code    string // with a placeholder for each call
	parsed  *script.Script
	program script.Program
}

// String gives the expression as it was written.
func (e *Expression) String() string {
	return strings.TrimSpace(e.whole.Code[e.from : e.from+len(e.code)])
}

// Eval reports whether the expression is true of what is on its Set's Board.
func (e *Expression) Eval() (bool, error) {
	is, err := e.program.Try(&e.set.Board)
	if err != nil {
		return false, e.explain(err)
	}
	return is, nil
}

// explain shows an error in the text as it was written.
func (e *Expression) explain(err error) error {
	wrong, ok := errors.AsType[*script.Error](err)
	if !ok {
		return err
	}
	cause := wrong.Err
	if unset, ok := errors.AsType[*value.UnsetError](cause); ok && e.set.calls[unset.Key] != "" {
		call, why := e.set.calls[unset.Key], "the recording does not say"
		if strings.HasPrefix(call, previous) {
			why = "what it reads had no value that fits in the tick before"
		}
		cause = fmt.Errorf("%s is not known, since %s", call, why)
	}
	_, noun, _ := strings.Cut(e.whole.Role, " ")
	return source.Errorf(e.whole.Pos, "in the %s: %w", noun, &script.Error{Code: e.whole.Code, Offset: e.from + wrong.Offset, Err: cause})
}
