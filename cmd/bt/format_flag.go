package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/text/source"
)

// formatFlag adds --format, which takes one of a few words in any letter case. The first is the default.
func formatFlag(cmd *cobra.Command, chosen *string, words ...string) {
	*chosen = words[0]
	cmd.Flags().Var(&choice{chosen, words}, "format", "the format of the output")
	completeFlag(cmd, "format", cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

type choice struct {
	chosen *string
	words  []string
}

func (c *choice) String() string { return *c.chosen }

func (c *choice) Type() string { return strings.Join(c.words, "|") }

func (c *choice) Set(word string) error {
	word = strings.ToLower(word)
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("it takes one of %s%s", strings.Join(c.words, ", "), source.Suggest(word, slices.Values(c.words)))
	}
	*c.chosen = word
	return nil
}
