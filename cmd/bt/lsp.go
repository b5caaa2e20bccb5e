package main

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/serve/lsp"
)

func lspCommand() *cobra.Command {
	o := lsp.Options{Version: version()}
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor, as a language server",
		Long: `Speak the Language Server Protocol on standard input and output. An editor starts
this command; it is not for typing.

For trees it gives the findings of bt check as you type, their fixes, completion,
hover, definitions, references, rename, an outline and formatting. For scenarios
and ticktree.yaml it gives findings, completion and hover.`,
		Example: `  bt lsp
  bt lsp --all`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.Target = targetOf(cmd)
			err := lsp.Serve(cmd.Context(), struct {
				io.ReadCloser
				io.Writer
			}{os.Stdin, os.Stdout}, o)
			if errors.Is(err, lsp.ErrNoShutdown) {
				return exitWith(exitNotHeld, err) // the protocol's code for it
			}
			return err
		},
	}
	modelFlag(cmd, &o.Models)
	cmd.Flags().BoolVar(&o.Notes, "all", false, "show notes too, as hints")
	cmd.Flags().Bool("stdio", false, "ignored; some editors pass it")
	return cmd
}
