package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/export"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/record/recording"
	"github.com/ticktree/ticktree/internal/serve/viewer"
	"github.com/ticktree/ticktree/internal/text/term"
)

var exporters = map[string]func(io.Writer, record.Source) error{
	"csv": export.CSV, "perfetto": export.Perfetto,
	"btlog": func(w io.Writer, source record.Source) error { return export.BTLog(w, source, stock.Catalog) },
}

var formatsByExtension = map[string]string{".btlog": "btlog", ".json": "perfetto", ".html": "html", ".htm": "html"}

func exportCommand() *cobra.Command {
	var format, output string
	var ticks moment.Range
	cmd := &cobra.Command{
		Use:   "export TRACE",
		Short: "Write a trace as a web page, as CSV, as a .btlog, or for Perfetto",
		Long: `Write a trace's changes of status as CSV, as BehaviorTree.CPP's .btlog, or as JSON
for Perfetto's timeline. Or write it as one HTML file, which shows the page of bt view
and needs no server. For that, --from and --to choose a range.

` + traceHelp + `
` + timeHelp + `

Without --format, a FILE that ends in .btlog gets btlog, one that ends in .json gets
perfetto, one that ends in .html gets html, and anything else csv. FILE never replaces
a tree, a scenario or a recording, except that a .btlog replaces one that was exported
from a trace.`,
		Example: `  bt export run.jsonl --format csv
  bt export robot.db3 --format perfetto -o robot.json
  bt export run.jsonl --from 14:03 --to 14:05 -o incident.html
  bt run patrol.xml --format json | bt export - -o patrol.btlog`,
		ValidArgsFunction: completeTrace,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("format") {
				format = cmp.Or(formatsByExtension[strings.ToLower(filepath.Ext(output))], format)
			}
			toFile := output != "" && output != "-"
			switch {
			case len(args) != 1:
				return usageError(cmd, errors.New("name one trace"))
			case format != "html" && ticks != (moment.Range{}):
				return usageError(cmd, errors.New("--from and --to are for --format html"))
			case !toFile && format == "html" && term.IsTerminal(cmd.OutOrStdout()):
				return errors.New("a page is not written to a terminal; give -o FILE.html")
			case !toFile && format == "btlog" && term.IsTerminal(cmd.OutOrStdout()):
				return errors.New("a .btlog is binary, and is not written to a terminal; give -o FILE.btlog")
			case toFile && isInput(output, args[0]):
				return fmt.Errorf("%s is the trace itself; give -o another file", output)
			}
			write := func(w io.Writer) error {
				source, done, err := openRecording(cmd, args[0])
				if err != nil {
					return err
				}
				defer done()
				if format == "html" {
					keepsTicks.Store(true)
					return viewer.WritePage(w, recordingTitle(args[0]), source, ticks)
				}
				return exporters[format](w, source)
			}
			if toFile {
				return exportToFile(output, format, write)
			}
			return write(cmd.OutOrStdout())
		},
	}
	formatFlag(cmd, &format, "csv", "btlog", "perfetto", "html")
	rangeFlags(cmd, &ticks)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of standard output")
	recordingFlags(cmd)
	return cmd
}

func recordingTitle(path string) string {
	if path == recording.Stdin {
		return recording.StdinName
	}
	return filepath.Base(path)
}

func exportToFile(name, format string, write func(io.Writer) error) error {
	if format != "btlog" {
		return outputFile("-o", name).Write(write)
	}
	file := outputFile("-o", name, exportedLog)
	refusal := file.Check()
	if refusal == nil {
		return file.Write(write)
	}
	// What was converted from a robot's log has its date, and looks like the robot's own. It is
	// never replaced, but to ask again for what it holds is no mistake.
	if contentOf(name) == datedLog {
		if err := compareOutput(name, write); !errors.Is(err, errDiffers) {
			return err
		}
	}
	return refusal
}

var errDiffers = errors.New("the output differs from the file")

// compareOutput returns errDiffers as soon as write gives anything but what the file holds.
func compareOutput(name string, write func(io.Writer) error) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if err := write(comparer{file}); err != nil {
		return err
	}
	if _, err := file.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		return errDiffers
	}
	return nil
}

// A comparer accepts only the bytes that it reads from want.
type comparer struct{ want io.Reader }

func (c comparer) Write(got []byte) (int, error) {
	want := make([]byte, len(got))
	if _, err := io.ReadFull(c.want, want); err != nil || !bytes.Equal(got, want) {
		return 0, errDiffers
	}
	return len(got), nil
}
