package record_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/record"
)

func tickLine(number int, more string) string {
	return fmt.Sprintf(`{"tick":%d,"time":0,"status":"SUCCESS","events":[{"uid":1,"event":"start","status":"SUCCESS"}]%s}`+"\n", number, more)
}

// numbersOf spells the ticks of a trace, with ! before one that follows damage and - before one that follows a recorder's gap.
func numbersOf(t *testing.T, text string) (numbers, notes string) {
	t.Helper()
	r, err := record.NewReader(strings.NewReader(text), "t", nil)
	for err == nil {
		var tick record.Tick
		if tick, err = r.Next(); err == nil {
			mark := "-"
			if tick.Damaged {
				mark = "!"
			}
			numbers += fmt.Sprint(strings.Repeat(mark, tick.Lost), tick.Number, " ")
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	return strings.TrimSpace(numbers + strings.Repeat("!", r.End().Lost)), strings.Join(r.Notes(), "; ")
}

func TestOneDamagedLineLosesOnlyItself(t *testing.T) {
	one, two, three, four := tickLine(1, ""), tickLine(2, ""), tickLine(3, ""), tickLine(4, "")
	for name, c := range map[string]struct{ lines, numbers, note string }{
		"garbage":               {one + "\xff?\n" + three, "1 !3", "line 3 is damaged"},
		"garbage between ticks": {one + "hello\n" + two, "1 2", "line 3 is damaged"},
		"NUL bytes":             {one + two[:9] + "\x00\x00\x00" + three + four, "1 !3 4", "line 3 is damaged"},
		"a lost newline":        {one + strings.TrimSpace(two) + three, "1 2 3", "line 3 is damaged"},
		"a number too high":     {one + tickLine(92, "") + three + four, "1 !3 4", "line 3 is damaged"},
		"the next number":       {one + three + three + four, "1 !3 4", "line 3 is damaged"},
		"a number too low":      {one + two + one + four, "1 2 !4", "line 4 is damaged"},
		"the first number":      {tickLine(7, "") + two + three, "!2 3", "line 2 is damaged"},
		"a number after a gap":  {one + tickLine(2, `,"lost":1`) + four, "1 !!4", "line 3 is damaged"},
		"the last line":         {one + two[:20] + "\n", "1 !", "line 3 is damaged"},
		"a removed line":        {one + three + four, "1 !3 4", "lacks 1 tick before tick 3"},
		"a recorder's gap":      {one + tickLine(3, `,"lost":1`) + four, "1 -3 4", "lacks 1 tick before tick 3"},
		"a late beginning":      {tickLine(3, `,"lost":2`) + four, "--3 4", "begins at tick 3"},
	} {
		if numbers, notes := numbersOf(t, head+c.lines); numbers != c.numbers || !strings.Contains(notes, c.note) {
			t.Errorf("%s gave %q and %q, want %q and %q", name, numbers, notes, c.numbers, c.note)
		}
	}
}

func TestDamagedGzipTail(t *testing.T) {
	var file bytes.Buffer
	zipper := gzip.NewWriter(&file)
	_, _ = io.WriteString(zipper, head+tickLine(1, "")+tickLine(2, ""))
	_ = zipper.Flush()
	flushed := file.String()
	_ = zipper.Close()
	whole, zeros := file.String(), strings.Repeat("\x00", 64)
	for _, text := range []string{flushed + zeros, whole + zeros, whole[:len(whole)-8] + zeros[:8]} {
		if numbers, notes := numbersOf(t, text); numbers != "1 2" || !strings.Contains(notes, "compressed data is damaged") {
			t.Errorf("got %q and %q", numbers, notes)
		}
	}
}
