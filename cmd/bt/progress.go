package main

import (
	"fmt"
	"io"
	"time"

	"github.com/ticktree/ticktree/internal/text/term"
)

// progressLine rewrites one line on a terminal, and elsewhere adds a line now and then.
func progressLine(w io.Writer) (show func(format string, args ...any), erase func()) {
	every, begin, end := 10*time.Second, "", "\n"
	if term.IsTerminal(w) {
		every, begin, end = 250*time.Millisecond, "\r\x1b[K", ""
	}
	last, shown := time.Now(), false
	return func(format string, args ...any) {
			if time.Since(last) >= every {
				_, _ = fmt.Fprintf(w, begin+format+end, args...)
				last, shown = time.Now(), true
			}
		}, func() {
			if shown {
				_, _ = io.WriteString(w, begin)
			}
		}
}
