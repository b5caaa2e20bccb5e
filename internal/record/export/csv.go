package export

import (
	"bufio"
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/text/term"
)

// CSV writes a header, and a row for each change of status.
func CSV(w io.Writer, source record.Source) error {
	nodes := source.Header().Nodes
	out := bufio.NewWriter(w)
	rows := csv.NewWriter(out) // which writes straight to a bufio.Writer
	if err := rows.Write([]string{"microseconds", "uid", "path", "status"}); err != nil {
		return err
	}
	return finish(out, eachChange(source, func(c transition.Change) error {
		return rows.Write([]string{strconv.FormatInt(c.At.Microseconds(), 10), strconv.Itoa(c.UID), cell(nodes[c.UID-1].Path.String()), c.Status.String()})
	}))
}

// cell keeps a name from being run as a formula by a spreadsheet, or from steering a terminal.
func cell(name string) string {
	name = term.Safe(name)
	if strings.IndexAny(strings.TrimSpace(name), "=+-@＝＋－＠") == 0 {
		return "'" + name
	}
	return name
}
