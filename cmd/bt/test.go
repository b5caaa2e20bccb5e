package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/run/suite"
)

type testFlags struct {
	format, junit, cobertura string
	cover, mutate            bool
	caseName                 string
	leastCoverage            percent
}

func testCommand() *cobra.Command {
	var flags testFlags
	cmd := &cobra.Command{
		Use:   "test [SCENARIO.yaml...]",
		Short: "Run scenario files as tests",
		Long: `Run scenarios as tests, and prove their properties.

SCENARIO.yaml may also be a folder. The default is the current one.

Each scenario names its tree and says what it expects; see 'bt run --help'. A failure is shown
as expected against actual, with the reason and the ticks around it.

--cover shows what the nodes never did. --mutate makes small edits to the trees, in memory,
and lists those that no test or property notices.

It exits 1 if an expectation or a property does not hold or the coverage is too low, 2 if a
scenario cannot be loaded or none is found, and 3 on a fault; of these the highest wins.
Otherwise it exits 4 if a proof came to no answer.`,
		Example: `  bt test low-battery.yaml
  bt test dock.yaml --case flat
  bt test tests/ --cover
  bt test tests/ --mutate
  bt test tests/ --format github --junit report.xml --cobertura coverage.xml --min-coverage 80`,
		ValidArgsFunction: completeScenarioFiles,
		RunE:              flags.run,
	}
	cmd.Flags().BoolVar(&flags.cover, "cover", false, "show which nodes never ran, succeeded, failed or were halted")
	cmd.Flags().StringVar(&flags.caseName, "case", "", "run only the cases that have this `NAME`")
	cmd.Flags().Var(&flags.leastCoverage, "min-coverage", "fail if the total coverage is below this `PERCENT`")
	cmd.Flags().StringVar(&flags.cobertura, "cobertura", "", "also write the coverage to `FILE` as Cobertura XML")
	cmd.Flags().StringVar(&flags.junit, "junit", "", "also write the results to `FILE` as JUnit XML")
	cmd.Flags().BoolVar(&flags.mutate, "mutate", false, "list the small edits to the trees that no test notices")
	completeNothing(cmd, "min-coverage", "case")
	completeFlag(cmd, "cobertura", completeFiles("xml"))
	completeFlag(cmd, "junit", completeFiles("xml"))
	formatFlag(cmd, &flags.format, "text", "github")
	return cmd
}

func (flags *testFlags) run(cmd *cobra.Command, paths []string) error {
	if flags.junit != "" && filepath.Clean(flags.junit) == filepath.Clean(flags.cobertura) {
		return usageError(cmd, errors.New("--junit and --cobertura need a file each"))
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	tests, err := suite.Find(paths)
	if err == nil && flags.caseName != "" {
		tests, err = suite.OnlyCase(tests, flags.caseName)
	}
	if err != nil {
		return err
	}
	if err := cmp.Or(prepareReport(cmd, "--junit", flags.junit), prepareReport(cmd, "--cobertura", flags.cobertura)); err != nil {
		return err
	}
	options := suite.Options{Trees: new(suite.Trees), Target: targetOf(cmd)}
	if flags.cover || flags.cobertura != "" || cmd.Flags().Changed("min-coverage") {
		options.Coverage = new(suite.Coverage)
	}

	out := newTestPrinter(cmd, flags.format == "github")
	var results []*suite.Result
	for _, test := range tests {
		result := suite.Run(test, options)
		out.result(result)
		if !flags.mutate {
			result.Subject = suite.Subject{} // so that its trees can be freed
		}
		results = append(results, result)
	}
	code := testExitCode(results)
	if flags.mutate && code != 0 {
		out.summarise("mutation: not tried, since the tests must pass first\n")
	} else if flags.mutate {
		err = out.mutate(results)
	}
	if options.Coverage != nil && !out.coverage(options.Coverage, flags.cover, flags.leastCoverage) && (code == 0 || code == exitUnknown) {
		code = exitNotHeld
	}
	err = errors.Join(err, out.finish(),
		writeReport("--junit", flags.junit, func() ([]byte, error) { return suite.JUnit(results) }),
		writeReport("--cobertura", flags.cobertura, options.Coverage.Cobertura))
	if err == nil && code != 0 {
		return exitWith(code, errReported) // the totals must be the last line
	}
	return err
}

// prepareReport refuses, before any test is run, a file that could not be written.
func prepareReport(cmd *cobra.Command, flag, name string) error {
	if name == "" {
		return nil
	}
	if hasExtension(name, ".yaml", ".yml", ".json") {
		return usageError(cmd, fmt.Errorf("%s would overwrite %s; give it the name of the report, such as report.xml", flag, name))
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return fmt.Errorf("cannot make the folder of %s: %w", name, errors.Unwrap(err))
	}
	return outputFile(flag, name).Check()
}

func writeReport(flag, name string, report func() ([]byte, error)) error {
	if name == "" {
		return nil
	}
	data, err := report()
	if err != nil {
		return err
	}
	return outputFile(flag, name).WriteBytes(data)
}

// testExitCode is that of the worst result.
func testExitCode(results []*suite.Result) int {
	worst := suite.Passed
	for _, r := range results {
		worst = max(worst, r.Outcome())
	}
	return [...]int{suite.Undecided: exitUnknown, suite.NotHeld: exitNotHeld, suite.NotLoaded: exitBadInput, suite.Faulted: exitFault}[worst]
}
