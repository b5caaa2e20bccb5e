package mcap

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// scan reads a file from its start.
func (r *reader) scan(c *cursor) error {
	magic := make([]byte, len(Magic))
	if c.fill(magic); c.err == nil && string(magic) != Magic {
		return refusef("it does not begin as MCAP does")
	}
	for c.err == nil {
		switch op, length := c.head(); op {
		case opDataEnd, opFooter:
			return nil
		case opChunk: // one that was cut still has its first messages
			c.within(min(length, uint64(c.left())), func() { r.chunk(c, nil) })
		default:
			c.within(length, func() { r.record(c, op) })
		}
	}
	return c.err
}

// records reads up to the cursor's end.
func (r *reader) records(c *cursor) {
	for c.err == nil && c.left() > 0 {
		op, length := c.head()
		c.within(length, func() { r.record(c, op) })
	}
}

// record reads one that may be in a chunk.
func (r *reader) record(c *cursor, op uint64) {
	switch op {
	case opSchema:
		id, name := c.id(), c.text()
		if _, isKnown := r.types[id]; !isKnown && r.keeps(c, name) {
			r.types[id] = name
		}
	case opChannel:
		id, schema, topic, encoding := c.id(), c.id(), c.text(), c.text()
		_, isKnown := r.wanted[id]
		if name, hasType := r.types[schema]; !isKnown && (hasType || schema == 0) && r.keeps(c, topic) {
			r.wanted[id] = r.Wants(Channel{topic, name, encoding})
		}
	case opMessage:
		if r.wanted[c.id()] {
			r.message(c)
		}
	}
}

func (r *reader) keeps(c *cursor, name string) bool {
	if r.names += len(name); r.names > maxNames {
		c.fail(refusef("the names of its topics take more than %d MiB", maxNames>>20))
	}
	return c.err == nil
}

func (r *reader) message(c *cursor) {
	if c.skip(messageHead - 2); c.left() > MaxMessage {
		c.fail(refusef("a message claims a length of %d bytes; the limit is %d MiB", c.left(), MaxMessage>>20))
		return
	}
	r.data = slices.Grow(r.data[:0], int(c.left()))[:c.left()]
	if c.fill(r.data); c.err != nil {
		return
	}
	if !r.Take(r.data) {
		c.fail(errStopped)
	}
}

// chunk reads the content of one. If it is not compressed and offsets are given, it reads only the records that lie there.
func (r *reader) chunk(c *cursor, offsets []uint64) {
	c.skip(16) // its first and last times
	size, sum, compression, stored := c.number(8), uint32(c.number(4)), c.text(), c.number(8)
	c.within(min(stored, uint64(c.left())), func() {
		switch {
		case compression != "":
			c.fail(r.expand(c, compression, size, sum))
		case offsets == nil:
			r.records(c)
		default:
			r.recordsAt(c, offsets)
		}
	})
}

func (r *reader) recordsAt(c *cursor, offsets []uint64) {
	start := c.at
	for _, offset := range offsets {
		c.skip(offset - uint64(c.at-start)) // one that goes back is too long
		op, length := c.head()
		if op != opMessage {
			c.fail(errors.New("the index of a chunk does not lead to a message"))
		}
		c.within(length, func() { r.record(c, op) })
	}
}

// expand reads a compressed chunk as a stream, so that its size costs no memory.
func (r *reader) expand(stored io.Reader, compression string, size uint64, sum uint32) error {
	if size > maxChunk {
		return refusef("a chunk claims to expand to %d bytes; the limit is %d GiB", size, maxChunk>>30)
	}
	if r.room -= int64(size); r.room < 0 {
		return refusef("its chunks expand to far more than a recording could")
	}
	var plain io.Reader
	switch compression {
	case "zstd":
		if err := r.zstd.Reset(stored); err != nil {
			return err
		}
		plain = r.zstd
	case "lz4":
		r.lz4.Reset(stored)
		plain = r.lz4
	default:
		return refusef("a chunk is compressed with %.20q, and only zstd and lz4 can be read", compression)
	}
	hash := crc32.NewIEEE()
	c := stream(io.TeeReader(plain, hash), int64(size))
	if r.records(c); c.err != nil {
		return fmt.Errorf("in a chunk: %w", c.err)
	}
	if _, err := c.in.ReadByte(); err == nil {
		return refusef("a chunk expands to more than the %d bytes that it claims", size)
	}
	if sum != 0 && sum != hash.Sum32() {
		return refusef("a chunk does not match its checksum")
	}
	return nil
}
