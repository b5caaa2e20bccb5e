package rosbag

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ticktree/ticktree/internal/record/mcap"
	"github.com/ticktree/ticktree/internal/record/sqlitefile"
)

const zstdMagic = "\x28\xb5\x2f\xfd"

func begins(in io.ReaderAt, magic string) bool {
	head := make([]byte, len(magic))
	_, err := in.ReadAt(head, 0)
	return err == nil && string(head) == magic
}

var errNoBag = errors.New("this is not a file of a ROS 2 bag: it is neither SQLite nor MCAP")

func (r *reader) visitor() mcap.Visitor {
	return mcap.Visitor{Wants: r.wants, Take: func(data []byte) bool {
		r.message(data)
		return !r.isFatal
	}}
}

func (r *reader) readContainer(file *os.File, size int64) error {
	switch {
	case begins(file, mcap.Magic):
		return mcap.Read(file, size, r.visitor())
	case begins(file, sqlitefile.Magic):
		return r.readDatabase(file.Name())
	case begins(file, zstdMagic):
		return r.readCompressed(file, size)
	case size < int64(len(sqlitefile.Magic)) || begins(file, "\x00\x00\x00\x00"): // its first write never reached the disk
		return errCut
	}
	return errNoBag
}

// readCompressed reads a file that was compressed as a whole.
func (r *reader) readCompressed(file io.Reader, size int64) error {
	decoder := mcap.NewZstd(bufio.NewReader(file))
	defer decoder.Close()
	plain := bufio.NewReader(decoder)
	head, err := plain.Peek(32)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCut
	case bytes.HasPrefix(head, []byte(mcap.Magic)):
		return mcap.ReadStream(plain, size, r.visitor())
	case err != nil:
		return fmt.Errorf("cannot expand it: %w", err)
	case !bytes.HasPrefix(head, []byte(sqlitefile.Magic)):
		return errNoBag
	}
	pageSize := int64(binary.BigEndian.Uint16(head[16:]))
	if pageSize == 1 {
		pageSize = 1 << 16
	}
	claimed := pageSize * int64(binary.BigEndian.Uint32(head[28:]))
	if claimed > mcap.MaxExpansion(size) {
		return fmt.Errorf("it claims to expand to %d bytes, which is far more than a recording could", claimed)
	}
	return r.readCopy(plain, claimed)
}

// readCopy reads a database from a temporary file, since SQLite must seek.
func (r *reader) readCopy(plain *bufio.Reader, size int64) error {
	temporary, err := os.CreateTemp("", "bag-*.db3")
	if err != nil {
		return fmt.Errorf("cannot expand it: %w", err)
	}
	defer func() { _ = os.Remove(temporary.Name()) }()
	_, err = io.CopyN(temporary, plain, size)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil // the database says that it was cut
	} else if _, more := plain.ReadByte(); err == nil && more == nil {
		err = fmt.Errorf("it holds more than the %d bytes that it claims", size)
	}
	if err = errors.Join(err, temporary.Close()); err != nil {
		return fmt.Errorf("cannot expand it: %w", err)
	}
	return r.readDatabase(temporary.Name())
}
