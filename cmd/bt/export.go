package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/export"
	"github.com/ticktree/ticktree/internal/text/term"
)

var exporters = map[string]func(io.Writer, record.Source) error{
	"csv": export.CSV, "perfetto": export.Perfetto,
	"btlog": func(w io.Writer, source record.Source) error { return export.BTLog(w, source, stock.Catalog) },
}

func exportCommand() *cobra.Command {
	var format, output string
	cmd := &cobra.Command{
		Use:   "export TRACE",
		Short: "Write a trace as CSV, as a .btlog, or for Perfetto",
		Long: `Write a trace's changes of status as CSV, as BehaviorTree.CPP's .btlog, or as JSON
for Perfetto's timeline.

` + traceHelp + `

Without --format, a FILE that ends in .btlog gets btlog, one that ends in .json gets
perfetto, and anything else csv.`,
		Example: `  bt export run.jsonl --format csv
  bt export robot.db3 --format perfetto -o robot.json
  bt run patrol.xml --format json | bt export - -o patrol.btlog`,
		ValidArgsFunction: completeTrace,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("format") {
				format = cmp.Or(map[string]string{".btlog": "btlog", ".json": "perfetto"}[strings.ToLower(filepath.Ext(output))], format)
			}
			toFile := output != "" && output != "-"
			switch {
			case len(args) != 1:
				return usageError(cmd, errors.New("name one trace"))
			case !toFile && format == "btlog" && term.IsTerminal(cmd.OutOrStdout()):
				return errors.New("a .btlog is binary, and is not written to a terminal; give -o FILE.btlog")
			case toFile && isInput(output, args[0]):
				return fmt.Errorf("%s is the trace itself; give -o another file", output)
			}
			if err := spareTree("-o", output); err != nil {
				return usageError(cmd, err)
			}
			source, done, err := openRecording(cmd, args[0])
			if err != nil {
				return err
			}
			defer done()
			write := func(w io.Writer) error { return exporters[format](w, source) }
			if toFile {
				return writeWhole(output, write)
			}
			return write(cmd.OutOrStdout())
		},
	}
	formatFlag(cmd, &format, "csv", "btlog", "perfetto")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of standard output")
	return cmd
}
