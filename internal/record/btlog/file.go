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
// That of 4.2 has neither magic nor version, and shorter records.
const (
	fileMagic     = "BTCPP4-FileLogger2"
	fileVersion   = 1
	lengthSize    = 4
	xmlStart      = "<root"
	recordSize    = 9 // 48 bits of microseconds, 16 of UID, 8 of status
	oldRecordSize = 8 // 45, 16 and 3
	maxXML        = 64 << 20
	maxMicros     = 1<<48 - 1
)

// MaxNodes is the most nodes that a .btlog can number.
const MaxNodes = math.MaxUint16

// Read reads a .btlog or a .fbl as far as its first tick. The name is for messages.
func Read(from io.Reader, name string, known *catalog.Catalog) (l *Log, err error) {
	l = &Log{name: name}
	in := bufio.NewReader(from)
	switch head, _ := in.Peek(HeadSize); { // an error comes again with the next read
	case beginsFBL(head):
		err = l.openFBL(in, known)
	case beginsOldFile(head):
		err = l.openFile(in, known, oldRecordSize, func(raw []byte) entry {
			word := binary.LittleEndian.Uint64(raw)
			return entry{micros: int64(word & (1<<45 - 1)), uid: int64(uint16(word >> 45)), status: int64(word >> 61)}
		})
	default:
		if err = l.readMagic(in); err == nil {
			err = l.openFile(in, known, recordSize, func(raw []byte) entry {
				word := binary.LittleEndian.Uint64(raw)
				return entry{micros: int64(word & maxMicros), uid: int64(word >> 48), status: int64(raw[8])}
			})
		}
	}
	if err != nil {
		return nil, err
	}
	l.findBeginning()
	return l, nil
}

// beginsOldFile minds the length, whose last byte no text has, so as not to take an indented tree file for a log.
func beginsOldFile(head []byte) bool {
	return len(head) > lengthSize && binary.LittleEndian.Uint32(head) <= maxXML && bytes.HasPrefix(head[lengthSize:], []byte(xmlStart))
}

func (l *Log) readMagic(in io.Reader) error {
	var head [len(fileMagic) + 1]byte
	switch _, err := io.ReadFull(in, head[:]); {
	case err != nil:
		return l.unreadable(err, "its header")
	case string(head[:len(fileMagic)]) != fileMagic:
		return fmt.Errorf("%s: this is not a .btlog", l.name)
	case head[len(fileMagic)] != fileVersion:
		return fmt.Errorf("%s: the log has format %d, and this version reads format %d", l.name, head[len(fileMagic)], fileVersion)
	}
	return nil
}

// readTree reads a length, and so many bytes.
func (l *Log) readTree(in io.Reader) ([]byte, error) {
	var length int32
	if err := binary.Read(in, binary.LittleEndian, &length); err != nil {
		return nil, l.unreadable(err, "its header")
	} else if length <= 0 || length > maxXML {
		return nil, l.damaged("it gives its tree a length of %d bytes; the limit is 64 MiB", length)
	}
	var tree bytes.Buffer // grows with what is really there
	if _, err := io.CopyN(&tree, in, int64(length)); err != nil {
		return nil, l.unreadable(err, "its tree")
	}
	return tree.Bytes(), nil
}

func (l *Log) openFile(in *bufio.Reader, known *catalog.Catalog, size int, decode func([]byte) entry) (err error) {
	if l.XML, err = l.readTree(in); err != nil {
		return err
	}
	var start int64
	if err := binary.Read(in, binary.LittleEndian, &start); err != nil {
		return l.unreadable(err, "its start time")
	}
	l.Start = time.UnixMicro(start)
	l.follow(in, size, decode)
	return l.parseTree(known)
}

// follow has the Log read records of a size.
func (l *Log) follow(in *bufio.Reader, size int, decode func([]byte) entry) {
	raw, zeros := make([]byte, size), make([]byte, size)
	l.read = func() (entry, error) {
		switch _, err := io.ReadFull(in, raw); {
		case errors.Is(err, io.ErrUnexpectedEOF): // as a file that is still being written does
			l.cut("the log was cut short in record %d, which is left out", l.records+1)
			return entry{}, io.EOF
		case errors.Is(err, io.EOF):
			return entry{}, io.EOF
		case err != nil:
			return entry{}, l.unreadable(err, "its records")
		case bytes.Equal(raw, zeros) && hasOnlyZeros(in): // as a loss of power leaves a file
			l.cut("the log was cut short: from record %d on, it has only zeros", l.records+1)
			return entry{}, io.EOF
		}
		return decode(raw), nil
	}
}

func hasOnlyZeros(in *bufio.Reader) bool {
	for {
		if b, err := in.ReadByte(); err != nil || b != 0 {
			return err != nil
		}
	}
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
