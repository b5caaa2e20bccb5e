package export

import (
	"bufio"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/text/term"
)

// CSV writes a header, and a row for each change of status.
func CSV(w io.Writer, source record.Source) error {
	nodes := source.Header().Nodes
	out := bufio.NewWriterSize(w, bufferSize)
	_, _ = out.WriteString("microseconds,uid,path,status\n") // out keeps its error
	var middle strings.Builder
	cells, middles := csv.NewWriter(&middle), make([]string, len(nodes)+1) // by UID, what is between a row's time and its status
	var now time.Duration
	micros := []byte("0")
	return finish(out, eachChange(source, nil, func(c transition.Change) error {
		text := middles[c.UID]
		if text == "" {
			middle.Reset()
			_ = cells.WriteAll([][]string{{"", strconv.Itoa(c.UID), cell(nodes[c.UID-1].Path.String()), ""}}) // to memory
			if text = strings.TrimSuffix(middle.String(), "\n"); len(text) <= longestKept {
				middles[c.UID] = text
			}
		}
		if c.At != now {
			now, micros = c.At, strconv.AppendInt(micros[:0], c.At.Microseconds(), 10)
		}
		row := append(append(out.AvailableBuffer(), micros...), text...)
		_, err := out.Write(append(append(row, c.Status.String()...), '\n'))
		return err
	}))
}

// longestKept keeps the paths of a deep tree, which share their text, from being held whole.
const longestKept = 256

// cell keeps a name from being run as a formula by a spreadsheet, or from steering a terminal.
func cell(name string) string {
	name = term.Safe(name)
	if strings.IndexAny(strings.TrimSpace(name), "=+-@＝＋－＠") == 0 {
		return "'" + name
	}
	return name
}
