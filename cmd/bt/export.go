package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/export"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/term"
)

var exporters = map[string]func(io.Writer, record.Source) error{
	"csv": export.CSV, "btlog": export.BTLog, "perfetto": export.Perfetto,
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

func isInput(output, trace string) bool {
	in, inErr := os.Stat(trace)
	if trace == "-" {
		in, inErr = os.Stdin.Stat()
	}
	out, outErr := os.Stat(output)
	return inErr == nil && outErr == nil && os.SameFile(in, out)
}

// writeWhole gives a file its name only once it is complete. A device or a pipe is written in place.
func writeWhole(name string, write func(io.Writer) error) error {
	cannot := func(err error) error {
		if err == nil {
			return nil
		}
		return fmt.Errorf("cannot write %s: %w", name, cmp.Or(errors.Unwrap(err), err))
	}
	old, err := os.Stat(name)
	if err == nil && !old.Mode().IsRegular() {
		device, err := os.OpenFile(name, os.O_WRONLY, 0)
		if err != nil {
			return cannot(err)
		}
		return cmp.Or(write(device), cannot(device.Close()))
	}
	target, mode := name, fs.FileMode(0o666)
	if err == nil {
		if target, err = filepath.EvalSymlinks(name); err != nil {
			return cannot(err)
		}
		mode = old.Mode().Perm()
	}
	// Unlike os.CreateTemp, this leaves the permissions to the umask.
	draft, err := os.OpenFile(filepath.Join(filepath.Dir(target), ".bt-export-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return cannot(err)
	}
	defer removeOnInterrupt(draft.Name())()
	if err = cmp.Or(write(draft), cannot(draft.Sync()), cannot(draft.Close())); err == nil {
		err = cannot(os.Rename(draft.Name(), target))
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return nil
}

// removeOnInterrupt keeps Ctrl-C from leaving a draft behind, until stop is called.
func removeOnInterrupt(name string) (stop func()) {
	const exitInterrupted = 130
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	go func() {
		if _, interrupted := <-interrupts; interrupted {
			_ = os.Remove(name)
			os.Exit(exitInterrupted)
		}
	}()
	return func() {
		signal.Stop(interrupts)
		close(interrupts)
	}
}
