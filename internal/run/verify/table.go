package verify

import (
	"bytes"
	"hash/maphash"
)

// A table numbers byte strings. It holds millions without a pointer among them, so it costs the garbage
// collector nothing, and it knows its size.
type table struct {
	seed  maphash.Seed
	data  []byte
	ends  []int64
	slots []slot // open addressing; a power of two
}

type slot struct {
	hash   uint32
	number int32 // + 1; 0 is free
}

func newTable() *table { return &table{seed: maphash.MakeSeed(), slots: make([]slot, 64)} }

func (t *table) len() int { return len(t.ends) }

func (t *table) bytes() int64 { return int64(cap(t.data)) + 8*int64(cap(t.ends)+len(t.slots)) }

func (t *table) key(number int32) []byte {
	start := int64(0)
	if number > 0 {
		start = t.ends[number-1]
	}
	return t.data[start:t.ends[number]]
}

// add returns a key's number, and whether it is new.
func (t *table) add(key []byte) (number int32, isNew bool) {
	hash, mask := uint32(maphash.Bytes(t.seed, key)), uint32(len(t.slots)-1)
	i := hash & mask
	for ; t.slots[i].number != 0; i = (i + 1) & mask {
		if s := t.slots[i]; s.hash == hash && bytes.Equal(t.key(s.number-1), key) {
			return s.number - 1, false
		}
	}
	t.data = append(t.data, key...)
	t.ends = append(t.ends, int64(len(t.data)))
	t.slots[i] = slot{hash, int32(t.len())}
	if 2*t.len() > len(t.slots) {
		t.grow()
	}
	return int32(t.len() - 1), true
}

func (t *table) grow() {
	old := t.slots
	t.slots = make([]slot, 2*len(old))
	mask := uint32(len(t.slots) - 1)
	for _, s := range old {
		if s.number != 0 {
			i := s.hash & mask
			for t.slots[i].number != 0 {
				i = (i + 1) & mask
			}
			t.slots[i] = s
		}
	}
}
