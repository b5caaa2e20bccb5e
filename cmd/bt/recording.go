package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/btlog"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// openRecording streams a trace, a .btlog or a .db3; "-" is standard input. Calling done closes it and prints its notes.
func openRecording(cmd *cobra.Command, path string) (source record.Source, done func(), err error) {
	meter := &progress{in: cmd.InOrStdin(), due: time.Now().Add(progressEvery)}
	name, closeFile := "standard input", func() {}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, nil, fmt.Errorf("cannot read the trace %s: %w", path, errors.Unwrap(err))
		}
		name, meter.in, closeFile = path, file, func() { _ = file.Close() }
		if info, err := file.Stat(); err == nil {
			meter.size = info.Size()
		}
	}
	if term.IsTerminal(cmd.ErrOrStderr()) {
		meter.out = cmd.ErrOrStderr()
	}
	reader, err := newSource(meter, name, path != "-", func() (spec.Target, error) { return targetAt(cmd, path) })
	if err != nil {
		meter.erase()
		closeFile()
		return nil, nil, err
	}
	_, isTrace := reader.(*record.Reader)
	if asked, ran := targetOf(cmd), reader.Header().Target; isTrace && asked != spec.NoTarget && asked.String() != ran {
		cmd.PrintErrln(term.Safe(fmt.Sprintf("%s: notice: it was recorded for %s, not for %v", name, cmp.Or(ran, "no target"), asked)))
	}
	return reader, func() {
		meter.erase()
		closeFile()
		if log, ok := reader.(*btlog.Log); ok {
			_ = log.Close() // it was only read
		}
		for _, note := range reader.Notes() {
			cmd.PrintErrln(term.Safe(name + ": notice: " + note))
		}
	}, nil
}

// newSource goes by how a recording begins, not by its name. The target is for a log, since a trace says what ran.
func newSource(from io.Reader, name string, isFile bool, logTarget func() (spec.Target, error)) (record.Source, error) {
	in := bufio.NewReader(from)
	head, _ := in.Peek(btlog.HeadSize) // an error comes again with the next read
	kind := btlog.KindOf(head)
	if kind != btlog.File && kind != btlog.Database {
		return record.NewReader(in, name, stock.BeforeSpecs)
	}
	switch target, err := logTarget(); {
	case err != nil:
		return nil, err
	case kind == btlog.File:
		return btlog.Read(in, name, stock.For(target))
	case !isFile:
		return nil, errors.New("a database cannot be read from standard input; give the name of its file")
	default:
		return btlog.OpenDatabase(name, stock.For(target))
	}
}

const progressEvery = 250 * time.Millisecond

// progress shows how much has been read, on one line that it erases at the end.
type progress struct {
	in         io.Reader
	out        io.Writer // nil to show nothing
	read, size int64     // size is 0 for a pipe
	due        time.Time
	shown      int // columns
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
