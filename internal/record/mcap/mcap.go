// Package mcap reads the messages of chosen channels from an MCAP file, and holds one message at a time.
//
// A file is the magic, records, and the magic again. A record is an opcode, a 64-bit length and its content.
// Messages lie loose or in chunks, which may be compressed. A finished file has a summary, which says what
// channels each chunk holds, so that the others need not be read. A file without one is read from its start.
package mcap

import (
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Magic begins every file, and ends a finished one.
const Magic = "\x89MCAP0\r\n"

const (
	opFooter       = 0x02
	opSchema       = 0x03
	opChannel      = 0x04
	opMessage      = 0x05
	opChunk        = 0x06
	opMessageIndex = 0x07
	opChunkIndex   = 0x08
	opDataEnd      = 0x0f

	recordHead  = 9  // the opcode and the length
	messageHead = 22 // the channel, a sequence number and two times
)

// The limits.
const (
	MaxMessage = 16 << 20 // of a chosen channel
	maxChunk   = 1 << 30  // once expanded
	maxText    = 4 << 10
	maxNames   = 16 << 20 // the texts of all schemas and channels
	maxWindow  = 128 << 20
)

// MaxExpansion is the most that a file of some size may expand to. It bounds the time that a small file can take.
func MaxExpansion(size int64) int64 { return 4<<30 + 200*size }

// NewZstd returns a decoder whose memory is bounded. In may be nil.
func NewZstd(in io.Reader) *zstd.Decoder {
	d, _ := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxWindow)) // the options are valid
	return d
}

// ErrCut is returned, after all that could be read, for a file that was never finished.
var ErrCut = errors.New("the file was cut short")

// A Channel is a topic.
type Channel struct{ Topic, Type, Encoding string }

// A Visitor says what to read, and takes it.
type Visitor struct {
	Wants func(Channel) bool     // is asked once for each channel
	Take  func(data []byte) bool // reports whether to go on; it must not keep the data
}

// A refusal is a mistake that a power loss does not explain.
type refusal struct{ error }

func refusef(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

var errStopped = errors.New("stopped")

type reader struct {
	Visitor
	types  map[uint16]string // by schema
	wanted map[uint16]bool   // by channel
	names  int               // bytes
	room   int64             // for chunks to expand into
	data   []byte
	zstd   *zstd.Decoder
	lz4    *lz4.Reader
}

func newReader(v Visitor, size int64) *reader {
	return &reader{Visitor: v, types: map[uint16]string{}, wanted: map[uint16]bool{}, room: MaxExpansion(size), zstd: NewZstd(nil), lz4: lz4.NewReader(nil)}
}

// Read visits the messages in the order of the file, by its index if it has one.
func Read(file io.ReaderAt, size int64, v Visitor) error {
	r := newReader(v, size)
	defer r.zstd.Close()
	summary, isFinished := findSummary(file, size)
	if summary > 0 {
		if chunks, isIndexed := r.readSummary(section(file, summary, size)); isIndexed {
			return outcome(r.readChunks(file, size, chunks), true)
		}
	}
	return outcome(r.scan(section(file, 0, size)), isFinished)
}

// ReadStream is Read for a file that can only be read through. It takes size bytes as it is stored.
func ReadStream(in io.Reader, size int64, v Visitor) error {
	r := newReader(v, size)
	defer r.zstd.Close()
	return outcome(r.scan(stream(in, MaxExpansion(size))), false)
}

func outcome(err error, isFinished bool) error {
	switch {
	case err == nil || errors.Is(err, errStopped):
		return nil
	case isFinished || errors.As(err, new(refusal)):
		return fmt.Errorf("the file is damaged: %w", err)
	}
	return fmt.Errorf("%w: %w", ErrCut, err)
}
