package main

import (
	"fmt"
	"io"
	"time"
)

const progressEvery = 250 * time.Millisecond

// progress shows how much has been read, on one line that it erases at the end.
type progress struct {
	in         io.Reader
	out        io.Writer // nil to show nothing
	read, size int64     // size is 0 for a pipe
	due        time.Time
	shown      int // columns
}

func (p *progress) watch(in io.Reader, size int64) io.Reader {
	p.in, p.size = in, size
	return p
}

func (p *progress) Read(buffer []byte) (int, error) {
	n, err := p.in.Read(buffer)
	p.read += int64(n)
	if err != nil {
		p.erase()
	} else if p.out != nil && time.Now().After(p.due) {
		text := fmt.Sprintf("reading the trace: %d MB", p.read/1e6)
		if p.size >= p.read && p.size > 0 {
			text += fmt.Sprintf(", %d%%", 100*p.read/p.size)
		}
		p.shown, p.due = max(p.shown, len(text)), time.Now().Add(progressEvery)
		_, _ = fmt.Fprintf(p.out, "\r%-*s", p.shown, text)
	}
	return n, err
}

func (p *progress) erase() {
	if p.shown > 0 {
		_, _ = fmt.Fprintf(p.out, "\r%*s\r", p.shown, "")
		p.shown = 0
	}
}
