package zmtp

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// A Message is one or more frames.
type Message [][]byte

// The bits of a frame's first byte.
const (
	flagMore    = 1
	flagLong    = 2
	flagCommand = 4
)

var errMalformed = errors.New("the peer broke the ZeroMQ protocol")

func appendFrame(out []byte, flags byte, body []byte) []byte {
	if len(body) < 256 {
		return append(append(out, flags, byte(len(body))), body...)
	}
	return append(binary.BigEndian.AppendUint64(append(out, flags|flagLong), uint64(len(body))), body...)
}

func encodeMessage(m Message) (out []byte) {
	for _, body := range m[:len(m)-1] {
		out = appendFrame(out, flagMore, body)
	}
	return appendFrame(out, 0, m[len(m)-1])
}

func encodeCommand(name string, data []byte) []byte {
	return appendFrame(nil, flagCommand, append(appendShort(nil, name), data...))
}

func appendShort(out []byte, text string) []byte {
	return append(append(out, byte(len(text))), text...)
}

// cutShort splits off a text that has its length in one byte before it.
func cutShort(data []byte) (text string, rest []byte, ok bool) {
	if len(data) == 0 || int(data[0]) >= len(data) {
		return "", nil, false
	}
	end := 1 + int(data[0])
	return string(data[1:end]), data[end:], true
}

// readFrame reads a frame of at most limit bytes. Memory grows with what arrives, not with what is announced.
func readFrame(r io.Reader, limit int) (flags byte, body []byte, err error) {
	var head [9]byte
	if _, err := io.ReadFull(r, head[:2]); err != nil {
		return 0, nil, err
	}
	flags, size := head[0], uint64(head[1])
	if flags > flagMore|flagLong|flagCommand || flags&flagCommand != 0 && flags&flagMore != 0 {
		return 0, nil, errMalformed
	}
	if flags&flagLong != 0 {
		if _, err := io.ReadFull(r, head[2:]); err != nil {
			return 0, nil, err
		}
		size = binary.BigEndian.Uint64(head[1:])
	}
	if size > uint64(limit) {
		return 0, nil, fmt.Errorf("the peer sent a frame of %d bytes, where at most %d are allowed", size, limit)
	}
	var buffer bytes.Buffer
	_, err = io.CopyN(&buffer, r, int64(size))
	return flags, buffer.Bytes(), err
}
