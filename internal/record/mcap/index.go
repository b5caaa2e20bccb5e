package mcap

import (
	"cmp"
	"errors"
	"io"
	"slices"
)

const footerSize = int64(recordHead + 20 + len(Magic))

// findSummary returns where the summary begins, or 0.
func findSummary(file io.ReaderAt, size int64) (offset int64, isFinished bool) {
	if size < footerSize {
		return 0, false
	}
	c, magic := section(file, size-footerSize, size), make([]byte, len(Magic))
	op, _ := c.head()
	start := c.number(8)
	c.skip(12)
	if c.fill(magic); op != opFooter || string(magic) != Magic {
		return 0, false
	} else if start >= uint64(size) {
		return 0, true
	}
	return int64(start), true
}

// A chunkPlace is where a chunk that may hold wanted messages is, and where the indexes of those are.
type chunkPlace struct {
	offset  uint64
	indexes []uint64 // nil if there are none
}

// readSummary reports false if the summary is damaged, or does not describe every chunk's channels.
func (r *reader) readSummary(c *cursor) (chunks []chunkPlace, isIndexed bool) {
	// The groups of a summary come in any order, and each needs the one before.
	file, start, size := c.file, c.at, c.left()
	described := true
	for _, group := range []uint64{opSchema, opChannel, opChunkIndex} {
		for c = section(file, 0, size); c.err == nil && c.left() > footerSize; {
			op, length := c.head()
			c.within(length, func() {
				switch {
				case op != group:
				case op != opChunkIndex:
					r.record(c, op)
				default:
					place, isWanted, isKnown := r.chunkIndex(c)
					isIndexed, described = true, described && isKnown && place.offset < uint64(start)
					if isWanted {
						chunks = append(chunks, place)
					}
				}
			})
		}
		if c.err != nil {
			return nil, false
		}
	}
	slices.SortFunc(chunks, func(a, b chunkPlace) int { return cmp.Compare(a.offset, b.offset) })
	return chunks, isIndexed && described && len(r.wanted) > 0
}

func (r *reader) chunkIndex(c *cursor) (place chunkPlace, isWanted, isKnown bool) {
	c.skip(16)
	place.offset = c.number(8)
	c.skip(8)
	length := c.number(4)
	isKnown = true
	c.within(length, func() {
		for c.err == nil && c.left() > 0 {
			wanted, known := r.wanted[c.id()]
			if offset := c.number(8); wanted {
				place.indexes = append(place.indexes, offset)
			}
			isKnown = isKnown && known
		}
	})
	return place, length == 0 || place.indexes != nil, isKnown
}

func (r *reader) readChunks(file io.ReaderAt, size int64, chunks []chunkPlace) error {
	var read int64 // the end of the last chunk
	for _, place := range chunks {
		offsets, err := messageOffsets(file, size, place.indexes)
		if err != nil {
			return err
		}
		c := section(file, int64(place.offset), size)
		op, length := c.head()
		if op != opChunk || int64(place.offset) < read {
			return errors.New("its index does not lead to a chunk")
		}
		if c.within(length, func() { r.chunk(c, offsets) }); c.err != nil {
			return c.err
		}
		read = c.at
	}
	return nil
}

// messageOffsets returns nil if the whole chunk is to be read.
func messageOffsets(file io.ReaderAt, size int64, indexes []uint64) (offsets []uint64, err error) {
	const most = 1 << 16
	for _, index := range indexes {
		c := section(file, int64(min(index, uint64(size))), size)
		if op, _ := c.head(); op != opMessageIndex {
			return nil, errors.New("its index does not lead to the messages of a chunk")
		}
		c.id()
		for count := c.number(4) / 16; count > 0 && c.err == nil; count-- {
			c.skip(8) // the time
			if offsets = append(offsets, c.number(8)); len(offsets) > most {
				return nil, nil
			}
		}
		if c.err != nil {
			return nil, c.err
		}
	}
	slices.Sort(offsets)
	return offsets, nil
}
