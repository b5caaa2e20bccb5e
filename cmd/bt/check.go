package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/study/baseline"
	"github.com/ticktree/ticktree/internal/study/lint"
)

type checkFlags struct {
	models                []string
	format, explain       string
	baseline, newBaseline string
	all, fix              bool
}

func checkCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:        "check TREE.xml...",
		SuggestFor: []string{"lint", "validate"},
		Short:      "Find mistakes in trees without running them",
		Long: `Print what is wrong with every tree in the files, and how to mend it.

` + treesHelp + `
A - stands for standard input.

It exits 2 if a tree cannot be loaded, else 1 if there is a warning.
To silence a rule on one node, put <!-- bt:ignore RULE: reason --> before it.

The rules:
  ` + strings.Join(lint.RuleNames(), "\n  "),
		Example: `  bt check trees/ --model nodes.xml
  bt check trees/ --fix
  bt check . --baseline baseline.json --format github
  bt check --explain restarts-forever`,
		ValidArgsFunction: completeTreeFiles,
		RunE:              flags.run,
	}
	modelFlag(cmd, &flags.models)
	cmd.Flags().BoolVar(&flags.all, "all", false, "show notes too")
	cmd.Flags().BoolVar(&flags.fix, "fix", false, "make the fixes that cannot change a good tree, and show what is left")
	cmd.Flags().StringVar(&flags.baseline, "baseline", "", "pass over the findings that a baseline `FILE` has")
	cmd.Flags().StringVar(&flags.newBaseline, "write-baseline", "", "write today's findings to a baseline `FILE`")
	cmd.Flags().StringVar(&flags.explain, "explain", "", "print the help of a `RULE`, with a bad and a good tree")
	completeFlag(cmd, "explain", cobra.FixedCompletions(lint.RuleNames(), cobra.ShellCompDirectiveNoFileComp))
	formatFlag(cmd, &flags.format, "text", "json", "github", "sarif")
	stdinFlag(cmd)
	return cmd
}

func (flags *checkFlags) run(cmd *cobra.Command, paths []string) error {
	if cmd.Flags().Changed("explain") {
		help, err := lint.Explain(flags.explain)
		if err == nil {
			_, err = io.WriteString(cmd.OutOrStdout(), help)
		}
		return err
	}
	known, err := flags.prepare(cmd, paths)
	if err != nil {
		return err
	}
	o := lint.Options{Models: flags.models, Target: targetOf(cmd)}
	if paths, o.Unsaved, err = withStdin(cmd, paths); err != nil {
		return err
	}
	out, fixErr := cmd.OutOrStdout(), error(nil)
	switch {
	case flags.fix && o.Unsaved != nil:
		out, fixErr = cmd.ErrOrStderr(), fixStdin(cmd, paths, o)
	case flags.fix:
		fixErr = fixFiles(cmd, paths, o)
	}
	found, disk := lint.Check(paths, o), project.Disk{Unsaved: o.Unsaved}
	if flags.newBaseline != "" {
		if known, err = writeBaseline(flags.newBaseline, found, disk); err != nil {
			return errors.Join(fixErr, err)
		}
	}
	var remarks []string
	if known != nil {
		found, remarks = sift(known, found, paths, disk)
	}
	verdict := flags.report(cmd, out, found, remarks)
	if fixErr != nil {
		return fixErr
	}
	return verdict
}

// prepare refuses what it can before any file is changed, and reads the baseline if there is one.
func (flags *checkFlags) prepare(cmd *cobra.Command, paths []string) (*baseline.Baseline, error) {
	switch {
	case len(paths) == 0:
		return nil, usageError(cmd, errors.New("name a tree file or a folder"))
	case flags.fix && len(paths) > 1 && slices.Contains(paths, stdinArg):
		return nil, usageError(cmd, errors.New("--fix prints standard input with its fixes, so - must be the only file"))
	case flags.fix && slices.ContainsFunc(paths, isStream):
		return nil, usageError(cmd, errors.New("--fix cannot rewrite a pipe or a device; for standard input, write -"))
	case flags.baseline != "" && flags.newBaseline != "":
		return nil, usageError(cmd, errors.New("--write-baseline starts afresh, so it cannot go with --baseline"))
	case flags.baseline != "":
		return baseline.Read(flags.baseline)
	case flags.newBaseline != "":
		return nil, baselineOutput(flags.newBaseline).Check()
	}
	return nil, nil
}

// report prints findings and their counts, and gives the command's result.
func (flags *checkFlags) report(cmd *cobra.Command, out io.Writer, found []lint.Finding, remarks []string) error {
	shown, counts, fixable := []lint.Finding{}, map[lint.Severity]int{}, 0
	for _, f := range found {
		if counts[f.Severity]++; flags.all || f.Severity != lint.Note {
			shown = append(shown, f)
			if f.Fix != nil && f.Fix.Safe {
				fixable++
			}
		}
	}
	if err := printFindings(cmd, out, flags.format, shown); err != nil {
		return err
	}
	summary, isText := fmt.Sprintf("errors: %d, warnings: %d", counts[lint.Error], counts[lint.Warning]), flags.format == "text"
	fails := counts[lint.Error]+counts[lint.Warning] > 0
	if !fails && !flags.all && counts[lint.Note] > 0 {
		summary += fmt.Sprintf(", notes: %d (--all shows them)", counts[lint.Note])
	}
	if isText && fixable > 0 && !flags.fix {
		remarks = append(remarks, fmt.Sprintf("--fix can mend %d of these", fixable))
	}
	summary = strings.Join(append([]string{summary}, remarks...), "\n")
	switch {
	case counts[lint.Error] > 0:
		return errors.New(summary)
	case fails:
		return exitWith(exitNotHeld, errors.New(summary))
	case isText || len(remarks) > 0:
		cmd.PrintErrln(summary)
	}
	return nil
}
