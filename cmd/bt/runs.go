package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/record/runstore"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/term"
)

func runsCommand() *cobra.Command {
	var format string
	var unfinished bool
	cmd := &cobra.Command{
		Use:   "runs DATABASE [ID]",
		Short: "List durable runs, and show where each one stands",
		Long: `List the runs in a database of package durable, the oldest first, or show one in full.
Programs may be using the database meanwhile, and nothing in it is changed.

A run that has not ended is RUNNING. One that has is SUCCESS, FAILURE, SKIPPED,
CANCELLED or FAULT. 'bt view', 'bt why' and 'bt stats' open a run's history with --run.`,
		Example: `  bt runs runs.db
  bt runs runs.db order-17
  bt why runs.db Refund --run order-17`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 2 || slices.Contains(args, "") {
				return usageError(cmd, errors.New("name a database, and at most one run"))
			}
			return nil
		},
		ValidArgsFunction: completeFiles("db"),
		RunE: func(cmd *cobra.Command, args []string) error {
			id := strings.Join(args[1:], "")
			runs, err := readRuns(args[0], id)
			if err != nil {
				return err
			}
			if unfinished {
				runs = slices.DeleteFunc(runs, func(r runstore.Summary) bool { return r.Status != runstore.Running })
			}
			return printRuns(cmd.OutOrStdout(), runs, format, id != "")
		},
	}
	cmd.Flags().BoolVar(&unfinished, "unfinished", false, "leave out the runs that have ended")
	formatFlag(cmd, &format, "text", "json")
	return cmd
}

func readRuns(path, id string) ([]runstore.Summary, error) {
	db, err := runstore.OpenReader(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	defer db.Close()
	runs, err := db.Summaries(id)
	if errors.Is(err, runstore.ErrNoRun) {
		return nil, fmt.Errorf("%s has no run %q", path, id)
	} else if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return runs, nil
}

func printRuns(out io.Writer, runs []runstore.Summary, format string, inFull bool) (err error) {
	switch {
	case format == "json":
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(map[string]any{"runs": append([]runstore.Summary{}, runs...)})
	case len(runs) == 0:
		_, err = io.WriteString(out, "no runs\n")
	case inFull:
		_, err = io.WriteString(out, inColumns(factsOfRun(runs[0])))
	default:
		rows := [][]string{{"RUN", "TREE", "STATUS", "CHANGED", "WHERE IT STANDS"}}
		for _, r := range runs {
			rows = append(rows, []string{r.ID, r.Tree, r.Status, r.Changed.Format(time.DateTime), standingOf(r)})
		}
		_, err = io.WriteString(out, inColumns(rows))
	}
	return err
}

// standingOf fits on one line.
func standingOf(r runstore.Summary) string {
	const mostPlaces = 3
	if reason, _, _ := strings.Cut(r.Reason, "\n"); r.Status != runstore.Running {
		return reason
	}
	var paths []string
	for _, place := range r.Waiting[:min(len(r.Waiting), mostPlaces)] {
		paths = append(paths, place.Path)
	}
	text := "at " + strings.Join(paths, ", ")
	if more := len(r.Waiting) - mostPlaces; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	} else if r.Ticks == 0 {
		text = "not begun"
	}
	switch problem, _, _ := strings.Cut(r.Problem, "\n"); {
	case problem != "":
		return text + "; stuck: " + problem
	case r.IsDue:
		return text + "; needs a process"
	case r.Wake.After(time.Now()):
		return text + "; wakes " + r.Wake.Format(time.DateTime)
	}
	return text
}

func factsOfRun(r runstore.Summary) (rows [][]string) {
	add := func(label string, texts ...string) {
		for line := range strings.Lines(strings.Join(texts, "\n")) {
			rows, label = append(rows, []string{label, strings.TrimSuffix(line, "\n")}), ""
		}
	}
	add("run", r.ID)
	add("tree", r.Tree)
	add("status", r.Status)
	add("reason", r.Reason)
	add("began", r.Began.Format(time.DateTime))
	add("changed", r.Changed.Format(time.DateTime)+", after "+plural.Count(r.Ticks, "tick"))
	if r.Status != runstore.Running {
		return rows
	}
	var places []string
	for _, place := range r.Waiting {
		text := place.Path
		for _, name := range slices.Sorted(maps.Keys(place.Attrs)) {
			text += fmt.Sprintf(" %s=%q", name, place.Attrs[name])
		}
		places = append(places, term.Safe(text))
	}
	if add("waits at", places...); !r.Wake.IsZero() && r.Ticks > 0 {
		add("wakes", r.Wake.Format(time.DateTime))
	}
	if r.Requests > 0 {
		add("unread", plural.Count(r.Requests, "request"))
	}
	switch {
	case r.IsDriven:
		add("process", "one is driving it")
	case r.IsDue:
		add("process", "none, and it needs one")
	default:
		add("process", "none, and it has nothing to do yet")
	}
	add("problem", r.Problem)
	return rows
}

func inColumns(rows [][]string) string {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			row[i] = term.Safe(row[i])
			widths[i] = max(widths[i], term.Width(row[i]))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		for i := range len(row) - 1 {
			row[i] = term.Pad(row[i], widths[i])
		}
		text.WriteString(strings.TrimRight(strings.Join(row, "  "), " ") + "\n")
	}
	return text.String()
}
