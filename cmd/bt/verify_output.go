package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/show/timeline"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/text/term"
)

func searchProgress(w io.Writer) (show func(verify.Stats), erase func()) {
	line, erase := progressLine(w)
	return func(s verify.Stats) { line("searching: %d states, depth %d, %d MiB", s.States, s.Depth, s.Memory>>20) }, erase
}

func printResults(w io.Writer, results []*verify.Result) error {
	for i, result := range results {
		if err := printResult(w, result, i == 0); err != nil {
			return err
		}
	}
	return nil
}

func printResult(w io.Writer, result *verify.Result, first bool) error {
	out := bufio.NewWriter(w) // it keeps an error for Flush
	line := func(indent, text string) { _, _ = fmt.Fprintln(out, indent+term.Safe(text)) }
	if !first {
		line("", "")
	}
	line("", result.Headline())
	for _, warning := range result.Warnings {
		line("", "warning: "+warning)
	}
	for _, finding := range result.Findings() {
		if finding.Text != "" {
			line("\n", finding.Text)
		}
		if finding.Run == nil {
			continue
		}
		header, ticks, err := finding.Run.Replay()
		if err != nil {
			return err
		}
		line("", "")
		printer := timeline.New(out, header, timeline.OptionsFor(w))
		for _, tick := range ticks {
			_ = printer.Add(tick)
		}
		_ = printer.Close()
		for _, fact := range finding.Run.FactLines() {
			line("", fact)
		}
	}
	line("\n", "Assumed:")
	for _, assumption := range result.Assumptions {
		line("- ", assumption+".")
	}
	return out.Flush()
}

func (f *verifyFlags) writeCounterexample(cmd *cobra.Command, results []*verify.Result, trees []string) error {
	if f.counterexample == "" {
		return nil
	}
	// A run that breaks a property comes before one that only shows something reachable.
	results = slices.Clone(results)
	slices.SortStableFunc(results, func(a, b *verify.Result) int { return min(int(b.Verdict), 1) - min(int(a.Verdict), 1) })
	for _, result := range results {
		for _, finding := range result.Findings() {
			if finding.Run != nil {
				return writeRun(f.counterexample, result.Headline(), *finding.Run.Scenario, trees)
			}
		}
	}
	printNotes(cmd, "notice", []*source.Error{source.Errorf(source.Pos{}, "there is no run to show, so %s was not written", f.counterexample)})
	return nil
}

func writeRun(path, title string, sc scenario.Scenario, trees []string) error {
	trees, err := relativeTo(path, trees)
	if err != nil {
		return err
	}
	for _, tree := range trees {
		sc.Trees = append(sc.Trees, scenario.Text{Text: tree})
	}
	file := bytes.NewBufferString("# " + term.Safe(title) + "\n")
	if err := sc.Write(file); err != nil {
		return err
	}
	return writeCounterexampleFile(path, file.Bytes())
}
