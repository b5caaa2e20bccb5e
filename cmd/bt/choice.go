package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/source"
)

// choiceFlag adds a flag that takes one of a few words, and completes to them. The first is the default.
func choiceFlag(cmd *cobra.Command, chosen *string, name, usage string, words ...string) {
	*chosen = words[0]
	cmd.Flags().Var(&choice{chosen, words}, name, usage)
	completeFlag(cmd, name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

type choice struct {
	chosen *string
	words  []string
}

func (c *choice) String() string { return *c.chosen }

func (c *choice) Type() string { return strings.Join(c.words, "|") }

func (c *choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("it takes one of %s%s", strings.Join(c.words, ", "), source.Suggest(word, slices.Values(c.words)))
	}
	*c.chosen = word
	return nil
}
