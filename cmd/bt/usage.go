package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ticktree/ticktree/internal/text/source"
)

// usageError points to the help, which is too long to print after every slip.
func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nRun '%s --help' for usage", err, cmd.CommandPath())
}

// flagError says what a wrong flag should have been.
func flagError(cmd *cobra.Command, err error) error {
	if wrong, ok := errors.AsType[*pflag.InvalidValueError](err); ok && strings.HasPrefix(wrong.GetFlag().Value.Type(), "int") {
		err = fmt.Errorf("--%s takes a whole number, not %q", wrong.GetFlag().Name, wrong.GetValue())
	} else if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		name := unknown.GetSpecifiedName()
		hint := source.Suggest("--"+name, slices.Values(names))
		if hint == "" && slices.Contains([]string{"o", "out", "output"}, name) {
			hint = "; to save the output, add > FILE"
		}
		if name == "model" && strings.Contains(cmd.Use, "TREE.xml") {
			hint = "; name the model's file after the tree's"
		}
		err = fmt.Errorf("%w%s", err, hint)
	}
	return usageError(cmd, err)
}
