package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/run/suite"
	"github.com/ticktree/ticktree/internal/show/timeline"
	"github.com/ticktree/ticktree/internal/text/outfile"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func testCommand() *cobra.Command {
	var (
		cover     bool
		junitFile string
	)
	cmd := &cobra.Command{
		Use:   "test [SCENARIO.yaml...]",
		Short: "Run scenario files as tests",
		Long: `Run scenarios as tests, and prove their properties.

SCENARIO.yaml may also be a folder. The default is the current one.

Each scenario names its tree and says what it expects; see 'bt run --help'. A failure is shown
as expected against actual, with the reason and the ticks around it.

It exits 1 if an expectation or a property does not hold, 2 if a scenario cannot be
loaded or none is found, and 3 on a fault; of these the highest wins. Otherwise it
exits 4 if a proof came to no answer.`,
		Example: `  bt test low-battery.yaml
  bt test tests/ --cover
  bt test tests/ --junit report.xml`,
		ValidArgsFunction: completeScenarioFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if ext := strings.ToLower(filepath.Ext(junitFile)); ext == ".yaml" || ext == ".yml" || ext == ".json" {
				return usageError(cmd, fmt.Errorf("--junit would overwrite %s; give it the name of the report, such as report.xml", junitFile))
			}
			if len(paths) == 0 {
				paths = []string{"."}
			}
			tests, err := suite.Find(paths)
			if err != nil {
				return err
			}
			report := outputFile("--junit", junitFile)
			if junitFile != "" {
				if err := os.MkdirAll(filepath.Dir(junitFile), 0o777); err != nil {
					return fmt.Errorf("cannot make the folder of %s: %w", junitFile, errors.Unwrap(err))
				}
				if err := report.Check(); err != nil {
					return err
				}
			}
			results, err := runScenarios(cmd.OutOrStdout(), tests, cover, targetOf(cmd))
			if junitFile != "" {
				err = errors.Join(err, writeJUnit(report, results))
			}
			if code := testExitCode(results); err == nil && code != 0 {
				return exitWith(code, errReported) // the totals must be the last line
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&cover, "cover", false, "show which nodes never ran, succeeded, failed or were halted")
	cmd.Flags().StringVar(&junitFile, "junit", "", "also write the results to `FILE` as JUnit XML")
	completeFlag(cmd, "junit", completeFiles("xml"))
	return cmd
}

// runScenarios prints each result as it comes, and then the coverage and the totals.
func runScenarios(w io.Writer, tests []suite.Test, cover bool, target spec.Target) (results []*suite.Result, err error) {
	const indent = "    "
	options := suite.Options{Trees: new(suite.Trees), Target: target}
	if cover {
		options.Coverage = new(suite.Coverage)
	}
	out, look, failed := bufio.NewWriter(w), timeline.OptionsFor(w), 0 // out keeps an error for the last Flush
	look.Width -= len(indent)
	painter := term.Painter(look.Color)
	for _, test := range tests {
		result := suite.Run(test, options)
		verdict, details := painter.Paint(term.Green, "ok  "), result.NoticeText()+result.ProofText(look)
		if result.Outcome() != suite.Passed {
			verdict, details = painter.Paint(term.Red, "FAIL"), details+result.FailureText(look)+"\n"
			failed++
		}
		_, _ = fmt.Fprintln(out, verdict, term.Safe(test.Name()))
		for line := range strings.Lines(details) {
			_, _ = fmt.Fprintln(out, strings.TrimRight(indent+line, " \n"))
		}
		_ = out.Flush()
		results = append(results, result)
	}
	if cover {
		_, _ = fmt.Fprint(out, "\n", options.Coverage.Text())
	}
	_, _ = fmt.Fprintf(out, "%d passed, %d failed\n", len(tests)-failed, failed)
	return results, out.Flush()
}

func writeJUnit(report outfile.File, results []*suite.Result) error {
	data, err := suite.JUnit(results)
	if err != nil {
		return err
	}
	return report.WriteBytes(data)
}

// testExitCode is that of the worst result.
func testExitCode(results []*suite.Result) int {
	worst := suite.Passed
	for _, r := range results {
		worst = max(worst, r.Outcome())
	}
	return [...]int{suite.Undecided: exitUnknown, suite.NotHeld: exitNotHeld, suite.NotLoaded: exitBadInput, suite.Faulted: exitFault}[worst]
}
