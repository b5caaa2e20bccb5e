package recording

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ticktree/ticktree/internal/record/btlog"
)

const (
	gzipMagic = "\x1f\x8b"
	headSize  = 4096 // enough to tell any format by, even if it is compressed
)

// unzipHead returns the start of what gzip's first bytes hold, or else the bytes themselves.
func unzipHead(head []byte) []byte {
	unzipper, err := gzip.NewReader(bytes.NewReader(head))
	if err != nil {
		return head
	}
	inner, _ := io.ReadAll(io.LimitReader(unzipper, headSize)) // it ends too soon, of course
	return inner
}

// peekUnzipped waits for no more than it needs, since the rest may be long in coming.
func peekUnzipped(in *bufio.Reader) []byte {
	for size := in.Buffered(); ; size = max(size+1, in.Buffered()) {
		zipped, err := in.Peek(size)
		if head := unzipHead(zipped); err != nil || size >= headSize || len(head) >= btlog.HeadSize && !bytes.HasPrefix(head, []byte(gzipMagic)) {
			return head
		}
	}
}

// mostUnzipped bounds the room that a compressed database may take in the temporary folder.
const mostUnzipped = 2 << 30

// unzipToFile is for a database, which cannot be streamed. What was cut short gives a shorter file.
func (r *Recording) unzipToFile(in *bufio.Reader) (path string, err error) {
	file, err := os.CreateTemp("", "bt-*.db3")
	if err != nil {
		return "", fmt.Errorf("%s: cannot decompress the database: %w", r.Name, err)
	}
	r.closers = append(r.closers, func() error { return os.Remove(file.Name()) })
	size, err := io.Copy(file, io.LimitReader(in, mostUnzipped))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	} else if size == mostUnzipped {
		err = errors.New("it takes more than 2 GiB; use gunzip first")
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return "", fmt.Errorf("%s: cannot decompress the database: %w", r.Name, err)
	}
	return file.Name(), nil
}
