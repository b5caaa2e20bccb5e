package record

import (
	"fmt"
	"io"
	"strings"

	"github.com/ticktree/ticktree/internal/text/plural"
)

// OtherRuns is the notice that says which of a recording's runs was taken, counted from 1. Each is described by a few words, such as its time.
func OtherRuns(taken int, runs []string) string {
	return fmt.Sprintf("it holds %d runs, and this is run %d (%s); --run chooses another: %s", len(runs), taken, runs[taken-1], listRuns(runs, taken))
}

// NextRun goes on from a source that has returned io.EOF to the tree that the program swapped to. It returns io.EOF if there is none.
func NextRun(source Source) (Source, error) {
	if s, ok := source.(interface{ NextRun() (Source, error) }); ok {
		return s.NextRun()
	}
	return nil, io.EOF
}

// RunsOf describes the runs of a recording, and says which of them a source gives. Those after it may be known only at its end.
// It returns none for a format that has room for only one.
func RunsOf(source Source) (taken int, runs []string) {
	if s, ok := source.(interface{ Runs() (int, []string) }); ok {
		return s.Runs()
	}
	return 1, nil
}

// NoSuchRun is the error for a run that a recording lacks. Runs is nil for a format that has room for only one.
func NoSuchRun(name string, asked int, runs []string) error {
	if len(runs) == 0 {
		return fmt.Errorf("%s: there is no run %d; it holds 1 run", name, asked)
	}
	return fmt.Errorf("%s: there is no run %d; it holds %s: %s", name, asked, plural.Count(len(runs), "run"), listRuns(runs, 0))
}

// listRuns leaves out the middle of a long list.
func listRuns(runs []string, except int) string {
	const atEachEnd = 10
	var list []string
	for i, run := range runs {
		switch {
		case i+1 == except:
		case i < atEachEnd || i >= len(runs)-atEachEnd:
			list = append(list, fmt.Sprintf("%d (%s)", i+1, run))
		case list[len(list)-1] != "…":
			list = append(list, "…")
		}
	}
	return strings.Join(list, ", ")
}
