package order

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"slices"
	"sync"
	"time"
)

// A Ledger stands in for the warehouse, the bank and the carrier. It is a file with a line for each thing done.
type Ledger struct {
	Path  string
	Delay time.Duration // of each answer, which leaves time to kill the program when a thing is done and not yet known to be
	Log   *log.Logger   // may be nil

	mu sync.Mutex
}

// A Line is one thing done.
type Line struct {
	Order string `json:"order"`
	What  string `json:"what"`
	Cents int    `json:"cents,omitempty"`
	Step  string `json:"step"`
}

// Post does a thing, unless that step has done it already, and returns the number of its line.
func (l *Ledger) Post(ctx context.Context, line Line) (number int, err error) {
	number, isRepeat, err := l.addOnce(line)
	switch {
	case err != nil:
		return 0, err
	case l.Log == nil:
	case isRepeat:
		l.Log.Printf("%s: %s was already done", line.Order, line.What)
	default:
		l.Log.Printf("%s: %s", line.Order, line.What)
	}
	select {
	case <-time.After(l.Delay):
		return number, nil
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
}

func (l *Ledger) addOnce(line Line) (number int, isRepeat bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	lines, err := l.Lines()
	if at := slices.IndexFunc(lines, func(old Line) bool { return old.Step == line.Step }); at >= 0 || err != nil {
		return at + 1, true, err
	}
	file, err := os.OpenFile(l.Path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return 0, false, err
	}
	return len(lines) + 1, false, errors.Join(json.NewEncoder(file).Encode(line), file.Sync(), file.Close())
}

// Lines returns all that has been done, the oldest first.
func (l *Ledger) Lines() (lines []Line, err error) {
	data, err := os.ReadFile(l.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for text := range bytes.Lines(data) {
		var line Line
		if err := json.Unmarshal(text, &line); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", l.Path, len(lines)+1, err)
		}
		lines = append(lines, line)
	}
	return lines, err
}

// Done returns the lines of one order, by what they did.
func (l *Ledger) Done(order string) (map[string]Line, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	lines, err := l.Lines()
	done := map[string]Line{}
	for _, line := range lines {
		if line.Order == order {
			done[line.What] = line
		}
	}
	return done, err
}
