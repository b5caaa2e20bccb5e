// Package saved is the format of a saved instance. It is stored data: a change needs a new version,
// and Decode must go on reading the old ones.
//
// After the magic text come, as varints and length-prefixed bytes, the version, the fields of a [State] in
// order with each list behind its length, and a CRC-32 of all that. Version 1 ends after the Reasons.
package saved

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
)

const (
	magic   = "ticktree"
	version = 2
)

// FingerprintBytes is the size of a tree's fingerprint.
const FingerprintBytes = 16

// ErrDamaged says that data is not as it was saved.
var ErrDamaged = errors.New("the data is damaged")

// A State is all of one instance.
type State struct {
	Fingerprint [FingerprintBytes]byte
	Now         int64  // nanoseconds
	Nodes       []Node // those with anything to say
	Entries     []Entry
	Reasons     []Reason
	Edition     string // of the tree; see [EncodeEdition]
	Stream      uint64 // the random one; 0 if it has no seed yet, and in version 1
	Steps       []Step // the oldest first
}

// A Node is the state of one node.
type Node struct {
	ID     int32
	Status byte
	Memory []byte // empty if all zero
	Form   Form
	Struct []byte
}

// A Form says how a node's struct is stored.
type Form byte

// The forms.
const (
	NoStruct  Form = iota
	Marshaled      // by its own method
	ByFields       // see [EncodeField]
)

// A Reason is the text of a failure that may yet reach the root.
type Reason struct {
	Node int32
	Text string
}

type writer []byte

func (w *writer) number(n int64) { *w = binary.AppendVarint(*w, n) }

func (w *writer) text(s string) {
	w.number(int64(len(s)))
	*w = append(*w, s...)
}

func begin(magic string) writer {
	w := append(make(writer, 0, 128), magic...)
	w.number(version)
	return w
}

func (w *writer) seal() []byte { return binary.LittleEndian.AppendUint32(*w, crc32.ChecksumIEEE(*w)) }

func (w *writer) entries(all []Entry) {
	w.number(int64(len(all)))
	for _, e := range all {
		w.number(int64(e.Scope))
		w.text(e.Key)
		w.number(int64(e.writes))
		w.number(int64(e.kind))
		w.number(e.bits)
		w.text(e.typeName)
		w.text(e.data)
	}
}

// Encode returns the stored form.
func (s *State) Encode() []byte {
	w := begin(magic)
	w.text(string(s.Fingerprint[:]))
	w.number(s.Now)
	w.number(int64(len(s.Nodes)))
	for _, n := range s.Nodes {
		w.number(int64(n.ID))
		w.number(int64(n.Status))
		w.text(string(n.Memory))
		if w.number(int64(n.Form)); n.Form != NoStruct {
			w.text(string(n.Struct))
		}
	}
	w.entries(s.Entries)
	w.number(int64(len(s.Reasons)))
	for _, r := range s.Reasons {
		w.number(int64(r.Node))
		w.text(r.Text)
	}
	w.text(s.Edition)
	w.number(int64(s.Stream))
	w.number(int64(len(s.Steps)))
	for _, step := range s.Steps {
		w.step(step)
	}
	return w.seal()
}

// A reader gives zeros once it has met damage.
type reader struct {
	rest    []byte
	damaged bool
}

func (r *reader) number() int64 {
	n, width := binary.Varint(r.rest)
	if width <= 0 {
		r.rest, r.damaged = nil, true
		return 0
	}
	r.rest = r.rest[width:]
	return n
}

// length reads the size of something whose every item takes at least a byte.
func (r *reader) length() int {
	n := r.number()
	if n < 0 || n > int64(len(r.rest)) {
		r.rest, r.damaged = nil, true
		return 0
	}
	return int(n)
}

func (r *reader) text() string {
	n := r.length()
	text := string(r.rest[:n])
	r.rest = r.rest[n:]
	return text
}

func (r *reader) entries() (all []Entry) {
	for range r.length() {
		all = append(all, Entry{
			Scope: int32(r.number()), Key: r.text(), writes: uint32(r.number()),
			kind: byte(r.number()), bits: r.number(), typeName: r.text(), data: r.text(),
		})
	}
	return all
}

// unseal checks what begin and seal wrote, and returns the version.
func unseal(data []byte, magic, what string) (*reader, int64, error) {
	if !bytes.HasPrefix(data, []byte(magic)) {
		return nil, 0, errors.New("the data is not " + what)
	}
	end := len(data) - crc32.Size
	if end < len(magic) || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, 0, ErrDamaged
	}
	r := &reader{rest: data[len(magic):end]}
	v := r.number()
	if v < 1 || v > version {
		return nil, 0, fmt.Errorf("the data has format version %d, and this program reads up to version %d", v, version)
	}
	return r, v, nil
}

// Decode reads the stored form.
func Decode(data []byte) (*State, error) {
	r, v, err := unseal(data, magic, "a saved instance")
	if err != nil {
		return nil, err
	}
	s := &State{}
	copy(s.Fingerprint[:], r.text())
	s.Now = r.number()
	for range r.length() {
		n := Node{ID: int32(r.number()), Status: byte(r.number()), Memory: []byte(r.text()), Form: Form(r.number())}
		if n.Form != NoStruct {
			n.Struct = []byte(r.text())
		}
		s.Nodes = append(s.Nodes, n)
	}
	s.Entries = r.entries()
	for range r.length() {
		s.Reasons = append(s.Reasons, Reason{int32(r.number()), r.text()})
	}
	if v >= 2 {
		s.Edition, s.Stream = r.text(), uint64(r.number())
		for range r.length() {
			s.Steps = append(s.Steps, r.step())
		}
	}
	return s, r.err()
}
