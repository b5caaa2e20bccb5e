package record

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"io"
)

// unzipped returns what a stream holds, whether or not it is compressed with gzip.
func unzipped(from io.Reader) (io.Reader, error) {
	in := bufio.NewReader(from)
	if head, _ := in.Peek(2); !bytes.Equal(head, []byte{0x1f, 0x8b}) { // an error comes again with the next read
		return in, nil
	}
	unzipper, err := gzip.NewReader(in)
	return unfinished{unzipper}, err
}

// An unfinished stream ends where it was cut, as one does whose program is still running or has crashed.
type unfinished struct{ io.Reader }

func (u unfinished) Read(buffer []byte) (int, error) {
	n, err := u.Reader.Read(buffer)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

func isDamagedZip(err error) bool {
	_, isCorrupt := errors.AsType[flate.CorruptInputError](err)
	return isCorrupt || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader)
}
