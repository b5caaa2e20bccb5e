package btlog

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/tree/catalog"
)

// A .btlog is the magic, the version, the XML's length, the XML, the start time, and records to the end.
const (
	fileMagic   = "BTCPP4-FileLogger2"
	fileVersion = 1
	recordSize  = 9 // 48 bits of microseconds, 16 of UID, 8 of status
	maxXML      = 64 << 20
	maxMicros   = 1<<48 - 1
)

// MaxNodes is the most nodes that a .btlog can number.
const MaxNodes = math.MaxUint16

// Read reads a .btlog as far as its records. The name is for messages.
func Read(from io.Reader, name string, known *catalog.Catalog) (*Log, error) {
	l, in := &Log{name: name}, bufio.NewReader(from)
	var head struct {
		Magic   [len(fileMagic)]byte
		Version uint8
		Length  int32
	}
	switch err := binary.Read(in, binary.LittleEndian, &head); {
	case err != nil:
		return nil, l.unreadable(err, "its header")
	case string(head.Magic[:]) != fileMagic:
		return nil, fmt.Errorf("%s: this is not a .btlog", name)
	case head.Version != fileVersion:
		return nil, fmt.Errorf("%s: the log has format %d, and this version reads format %d", name, head.Version, fileVersion)
	case head.Length <= 0 || head.Length > maxXML:
		return nil, l.damaged("it gives its tree a length of %d bytes; the limit is 64 MiB", head.Length)
	}
	var xml bytes.Buffer // grows with what is really there
	if _, err := io.CopyN(&xml, in, int64(head.Length)); err != nil {
		return nil, l.unreadable(err, "its tree")
	}
	var start int64
	if err := binary.Read(in, binary.LittleEndian, &start); err != nil {
		return nil, l.unreadable(err, "its start time")
	}
	l.XML, l.Start = xml.Bytes(), time.UnixMicro(start)
	if err := l.parseTree(known); err != nil {
		return nil, err
	}
	var raw [recordSize]byte
	l.read = func() (entry, error) {
		switch _, err := io.ReadFull(in, raw[:]); {
		case errors.Is(err, io.ErrUnexpectedEOF): // as a file that is still being written does
			l.notes = append(l.notes, fmt.Sprintf("the log was cut short in record %d, which is left out", l.records+1))
			return entry{}, io.EOF
		case errors.Is(err, io.EOF):
			return entry{}, io.EOF
		case err != nil:
			return entry{}, l.unreadable(err, "its records")
		}
		word := binary.LittleEndian.Uint64(raw[:])
		return entry{micros: int64(word & maxMicros), uid: int64(word >> 48), status: int64(raw[8])}, nil
	}
	return l, nil
}

func (l *Log) unreadable(err error, part string) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%s: the log was cut short in %s", l.name, part)
	}
	return fmt.Errorf("%s: cannot read the log: %w", l.name, err)
}

// WriteHead begins a .btlog. Its records follow, from [AppendRecord].
func WriteHead(w io.Writer, xml []byte, start time.Time) error {
	if len(xml) > maxXML {
		return errors.New("the tree takes more than the limit of 64 MiB of XML")
	}
	head := binary.LittleEndian.AppendUint32(append([]byte(fileMagic), fileVersion), uint32(len(xml)))
	_, err := w.Write(binary.LittleEndian.AppendUint64(append(head, xml...), uint64(start.UnixMicro())))
	return err
}

// AppendRecord appends the record of a change, whose UID must be at most MaxNodes.
func AppendRecord(to []byte, c transition.Change) ([]byte, error) {
	micros := c.At.Microseconds()
	if micros < 0 || micros > maxMicros {
		return to, fmt.Errorf("a .btlog cannot hold the time %v: its times go from 0 to about 8.9 years", c.At)
	}
	return append(binary.LittleEndian.AppendUint64(to, uint64(micros)|uint64(c.UID)<<48), byte(c.Status)), nil
}
