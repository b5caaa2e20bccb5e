package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/show/draw"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

func drawCommand() *cobra.Command {
	var treeID, format string
	cmd := &cobra.Command{
		Use:   "draw TREE.xml...",
		Short: "Draw a tree as text, SVG, DOT or Mermaid",
		Long: `Print a tree with its subtrees expanded, and its ports, guards and post scripts.

It needs only the structure, so it also draws a tree that cannot run yet: one with
wrong ports, scripts or child counts, or with unknown controls.

` + treesHelp,
		Example: `  bt draw patrol.xml
  bt draw patrol.xml --format svg > patrol.svg
  bt draw trees/ --tree Dock --format dot | dot -Tpdf > dock.pdf`,
		ValidArgsFunction: completeTreeFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return usageError(cmd, errors.New("name a tree file or a folder"))
			}
			h, err := loadStructure(cmd, paths, treeID)
			if err != nil {
				return err
			}
			return drawAs(format, cmd.OutOrStdout(), h)
		},
	}
	treeFlag(cmd, &treeID)
	formatFlag(cmd, &format, "text", "json", "svg", "dot", "mermaid")
	return cmd
}

// loadStructure describes the main tree without compiling it.
func loadStructure(cmd *cobra.Command, paths []string, treeID string) (record.Header, error) {
	p, err := loadProject(cmd, paths, targetOf(cmd))
	if err != nil {
		return record.Header{}, err
	}
	tree, err := p.Main(treeID)
	if err != nil {
		return record.Header{}, err
	}
	// An error that comes with an outline is about remapping, which a drawing does not need.
	trees := p.Catalog.Bind(p.Trees)
	o, err := outline.Expand(trees.Tree(tree.ID), trees)
	if o == nil {
		return record.Header{}, err
	}
	h := record.NewHeader(o)
	h.Target = p.Catalog.Target().String()
	return h, nil
}

func drawAs(format string, w io.Writer, h record.Header) error {
	switch format {
	case "json":
		return h.Write(w)
	case "svg":
		return draw.SVG(w, h)
	case "dot":
		return draw.DOT(w, h)
	case "mermaid":
		return draw.Mermaid(w, h)
	}
	return draw.Text(w, h, term.Painter(term.UseColor(w)))
}
