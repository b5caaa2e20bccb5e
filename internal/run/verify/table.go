package verify

import (
	"bytes"
	"hash/maphash"
	"sync"
	"sync/atomic"
)

// A table numbers byte strings, and goroutines may share it. It holds millions without a pointer among them,
// so it costs the garbage collector nothing. The numbers differ from run to run, so no result may depend on them.
type table struct {
	seed   maphash.Seed
	shards [shards]shard
	size   atomic.Int64
}

const shards = 64

// A shard has the keys whose hashes end alike. Its keys' numbers end so too.
type shard struct {
	sync.Mutex
	data  []byte
	ends  []int
	slots []slot // open addressing; a power of two
}

type slot struct {
	hash  uint32
	index int32 // + 1; 0 is free
}

func newTable() *table { return &table{seed: maphash.MakeSeed()} }

// bytes depends only on the keys, so that a budget runs out at the same place in every run.
func (t *table) bytes() int64 { return t.size.Load() }

// limit returns a number that is greater than any key's.
func (t *table) limit() (limit int) {
	for i := range t.shards {
		limit = max(limit, len(t.shards[i].ends)*shards)
	}
	return limit
}

// key returns bytes that never change.
func (t *table) key(number int32) []byte {
	s := &t.shards[number%shards]
	s.Lock()
	defer s.Unlock()
	return s.key(number / shards)
}

func (s *shard) key(index int32) []byte {
	start := 0
	if index > 0 {
		start = s.ends[index-1]
	}
	return s.data[start:s.ends[index]]
}

// add returns a key's number, and whether it is new.
func (t *table) add(key []byte) (number int32, isNew bool) {
	const overhead = 32 // its end, and three slots on average
	hash := maphash.Bytes(t.seed, key)
	s := &t.shards[hash%shards]
	s.Lock()
	index, isNew := s.add(key, uint32(hash>>32))
	s.Unlock()
	if isNew {
		t.size.Add(int64(len(key)) + overhead)
	}
	return index*shards + int32(hash%shards), isNew
}

func (s *shard) add(key []byte, hash uint32) (index int32, isNew bool) {
	if 2*len(s.ends) >= len(s.slots) {
		s.grow()
	}
	mask := uint32(len(s.slots) - 1)
	i := hash & mask
	for ; s.slots[i].index != 0; i = (i + 1) & mask {
		if found := s.slots[i]; found.hash == hash && bytes.Equal(s.key(found.index-1), key) {
			return found.index - 1, false
		}
	}
	s.data = append(s.data, key...)
	s.ends = append(s.ends, len(s.data))
	s.slots[i] = slot{hash, int32(len(s.ends))}
	return int32(len(s.ends) - 1), true
}

func (s *shard) grow() {
	old := s.slots
	s.slots = make([]slot, max(2*len(old), 4))
	mask := uint32(len(s.slots) - 1)
	for _, moved := range old {
		if moved.index != 0 {
			i := moved.hash & mask
			for s.slots[i].index != 0 {
				i = (i + 1) & mask
			}
			s.slots[i] = moved
		}
	}
}
