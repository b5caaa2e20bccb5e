package mcap

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// A cursor reads fields up to an end. It keeps its first error, after which every field is zero.
type cursor struct {
	in      *bufio.Reader
	file    *io.SectionReader // that in reads, if it can seek
	at, end int64
	err     error
}

const bufferSize = 512 // small, since most of a file is skipped

func section(file io.ReaderAt, from, to int64) *cursor {
	part := io.NewSectionReader(file, from, to-from)
	return &cursor{in: bufio.NewReaderSize(part, bufferSize), file: part, at: from, end: to}
}

func stream(in io.Reader, size int64) *cursor {
	return &cursor{in: bufio.NewReaderSize(in, 32<<10), end: size}
}

func (c *cursor) left() int64 { return c.end - c.at }

func (c *cursor) fail(err error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if c.err == nil {
		c.err = err
	}
}

func (c *cursor) has(n uint64) bool {
	if c.err == nil && n > uint64(c.left()) {
		c.err = fmt.Errorf("a record claims a length of %d bytes where %d are left", n, c.left())
	}
	return c.err == nil
}

// Read gives the bytes up to the end.
func (c *cursor) Read(p []byte) (int, error) {
	if c.left() == 0 {
		return 0, io.EOF
	}
	n, err := c.in.Read(p[:min(int64(len(p)), c.left())])
	c.at += int64(n)
	return n, err
}

func (c *cursor) fill(p []byte) {
	if c.has(uint64(len(p))) {
		_, err := io.ReadFull(c, p)
		c.fail(err)
	}
}

// number reads an unsigned one of so many bytes.
func (c *cursor) number(size int) uint64 {
	if !c.has(uint64(size)) {
		return 0
	}
	var word [8]byte
	raw, err := c.in.Peek(size)
	if c.fail(err); err != nil {
		return 0
	}
	copy(word[:], raw)
	c.skip(uint64(size))
	return binary.LittleEndian.Uint64(word[:])
}

func (c *cursor) id() uint16 { return uint16(c.number(2)) }

func (c *cursor) text() string {
	size := c.number(4)
	if size > maxText {
		c.fail(fmt.Errorf("a name claims a length of %d bytes", size))
		return ""
	}
	text := make([]byte, size)
	c.fill(text)
	return string(text)
}

func (c *cursor) skip(n uint64) {
	if !c.has(n) {
		return
	}
	var err error
	if beyond := int64(n) - int64(c.in.Buffered()); c.file != nil && beyond > 0 {
		_, err = c.file.Seek(beyond, io.SeekCurrent)
		c.in.Reset(c.file)
	} else {
		_, err = c.in.Discard(int(n))
	}
	c.at += int64(n)
	c.fail(err)
}

// within lets read see the next n bytes alone, and then moves past them.
func (c *cursor) within(n uint64, read func()) {
	if !c.has(n) {
		return
	}
	outer := c.end
	c.end = c.at + int64(n)
	read()
	c.skip(uint64(c.left()))
	c.end = outer
}

// head reads what begins a record.
func (c *cursor) head() (op, length uint64) {
	if op = c.number(1); op == 0 {
		c.fail(errors.New("there are zeros where a record should begin"))
	}
	return op, c.number(8)
}
