package rosbag

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"
)

// A Decoder reads the fields of a message in CDR. It keeps its first error, after which every field is zero.
type Decoder struct {
	data  []byte // after the four bytes that name the encoding, from where fields are aligned
	at    int
	order binary.ByteOrder
	err   error
}

// NewDecoder begins a message.
func NewDecoder(message []byte) Decoder {
	if len(message) < 4 || message[0] != 0 || message[1] > 1 {
		return Decoder{order: binary.LittleEndian, err: errors.New("it does not begin as CDR does")}
	}
	if message[1] == 0 {
		return Decoder{data: message[4:], order: binary.BigEndian}
	}
	return Decoder{data: message[4:], order: binary.LittleEndian}
}

var zeros [4]byte

func (d *Decoder) aligned(size int) []byte {
	d.at += -d.at & (size - 1)
	if d.err == nil && d.at+size > len(d.data) {
		d.err = errors.New("it ends in the middle of a field")
	}
	if d.err != nil {
		return zeros[:]
	}
	d.at += size
	return d.data[d.at-size:]
}

// Uint16 reads one.
func (d *Decoder) Uint16() uint16 { return d.order.Uint16(d.aligned(2)) }

func (d *Decoder) uint32() uint32 { return d.order.Uint32(d.aligned(4)) }

// Time reads a builtin_interfaces/Time.
func (d *Decoder) Time() time.Time { return time.Unix(int64(int32(d.uint32())), int64(d.uint32())) }

// Length reads that of a sequence, each of whose items takes at least so many bytes.
func (d *Decoder) Length(itemSize int) int {
	length := d.uint32()
	if left := len(d.data) - d.at; d.err == nil && int64(length) > int64(left/itemSize) {
		d.err = fmt.Errorf("it claims a length of %d where %d bytes are left", length, left)
		return 0
	}
	return int(length)
}

// Text reads a string. The bytes are the message's own.
func (d *Decoder) Text() []byte {
	length := d.Length(1)
	if length == 0 {
		return nil
	}
	d.at += length
	return d.data[d.at-length : d.at-1] // without its zero
}

// Err returns the first error.
func (d *Decoder) Err() error { return d.err }

// End returns the first error, or else one if more than padding is left.
func (d *Decoder) End() error {
	if left := len(d.data) - d.at; d.err == nil && left >= 8 {
		return fmt.Errorf("%d bytes follow its last field", left)
	}
	return d.err
}
