package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/study/lint"
)

func checkCommand() *cobra.Command {
	var (
		models          []string
		format, explain string
		all             bool
	)
	cmd := &cobra.Command{
		Use:        "check TREE.xml...",
		SuggestFor: []string{"lint", "validate"},
		Short:      "Find mistakes in trees without running them",
		Long: `Print what is wrong with every tree in the files, and how to mend it.

` + treesHelp + `

It exits 2 if a tree cannot be loaded, else 1 if there is a warning.
To silence a rule on one node, put <!-- bt:ignore RULE: reason --> before it.

The rules:
  ` + strings.Join(lint.RuleNames(), "\n  "),
		Example: `  bt check trees/ --model nodes.xml
  bt check --explain restarts-forever`,
		ValidArgsFunction: completeTreeFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if cmd.Flags().Changed("explain") {
				help, err := lint.Explain(explain)
				if err == nil {
					_, err = io.WriteString(cmd.OutOrStdout(), help)
				}
				return err
			}
			if len(paths) == 0 {
				return usageError(cmd, errors.New("name a tree file or a folder"))
			}
			shown, counts := []lint.Finding{}, map[lint.Severity]int{}
			for _, f := range lint.Check(paths, lint.Options{Models: models, Target: targetOf(cmd)}) {
				if counts[f.Severity]++; all || f.Severity != lint.Note {
					shown = append(shown, f)
				}
			}
			if err := printFindings(cmd.OutOrStdout(), format, shown); err != nil {
				return err
			}
			summary := fmt.Errorf("errors: %d, warnings: %d", counts[lint.Error], counts[lint.Warning])
			switch {
			case counts[lint.Error] > 0:
				return summary
			case counts[lint.Warning] > 0:
				return exitWith(exitNotHeld, summary)
			case format == "text" && !all && counts[lint.Note] > 0:
				cmd.PrintErrf("%v, notes: %d (--all shows them)\n", summary, counts[lint.Note])
			case format == "text":
				cmd.PrintErrln(summary)
			}
			return nil
		},
	}
	modelFlag(cmd, &models)
	cmd.Flags().BoolVar(&all, "all", false, "show notes too")
	cmd.Flags().StringVar(&explain, "explain", "", "print the help of a `RULE`, with a bad and a good tree")
	completeFlag(cmd, "explain", cobra.FixedCompletions(lint.RuleNames(), cobra.ShellCompDirectiveNoFileComp))
	formatFlag(cmd, &format, "text", "json", "github")
	return cmd
}

func printFindings(w io.Writer, format string, found []lint.Finding) error {
	render := lint.Text
	switch format {
	case "json":
		return json.NewEncoder(w).Encode(found)
	case "github":
		render = lint.GitHub
	}
	_, err := io.WriteString(w, render(found))
	return err
}
