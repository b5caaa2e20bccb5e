package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/show/draw"
	"github.com/ticktree/ticktree/internal/study/wiring"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

type drawFlags struct {
	treeID, format       string
	depth                int
	once, calls, entries bool
}

func drawCommand() *cobra.Command {
	var f drawFlags
	cmd := &cobra.Command{
		Use:   "draw TREE.xml...",
		Short: "Draw a tree as text, SVG, DOT or Mermaid",
		Long: `Print a tree with its subtrees expanded, and its ports, guards and post scripts.

It needs only the structure, so it also draws a tree that cannot run yet: one with
wrong ports, scripts or child counts, or with unknown controls.

For an overview of a large project, use --depth and --once, --calls or --entries.

` + treesHelp,
		Example: `  bt draw patrol.xml
  bt draw patrol.xml --format svg > patrol.svg
  bt draw trees/ --tree Dock --format dot | dot -Tpdf > dock.pdf
  bt draw trees/ --depth 3 --once
  bt draw trees/ --calls --format svg > calls.svg
  bt draw trees/ --entries`,
		ValidArgsFunction: completeTreeFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := f.check(cmd, paths); err != nil {
				return usageError(cmd, err)
			}
			p, err := loadProject(cmd, paths, targetOf(cmd))
			if err != nil {
				return err
			}
			if f.calls {
				return f.drawCalls(cmd.OutOrStdout(), p)
			}
			o, err := expandStructure(p, f.treeID)
			if err != nil {
				return err
			}
			if f.entries {
				return f.drawEntries(cmd.OutOrStdout(), wiring.Entries(o, p.Enums))
			}
			return f.drawTree(cmd.OutOrStdout(), structureHeader(p, o))
		},
	}
	treeFlag(cmd, &f.treeID)
	formatFlag(cmd, &f.format, "text", "json", "svg", "dot", "mermaid")
	numberFlag(cmd, &f.depth, "depth", 0, "draw only `N` levels below the root")
	cmd.Flags().BoolVar(&f.once, "once", false, "draw each subtree at one of its calls only")
	cmd.Flags().BoolVar(&f.calls, "calls", false, "draw which trees call which")
	cmd.Flags().BoolVar(&f.entries, "entries", false, "list who writes and reads each entry")
	completeNothing(cmd, "depth")
	return cmd
}

func (f drawFlags) folds() bool { return f.once || f.depth > 0 }

func (f drawFlags) check(cmd *cobra.Command, paths []string) error {
	switch {
	case len(paths) == 0:
		return errors.New("name a tree file or a folder")
	case cmd.Flags().Changed("depth") && f.depth < 1:
		return errors.New("--depth takes a number of levels, 1 or more")
	case f.calls && f.entries, f.folds() && (f.calls || f.entries):
		return errors.New("choose one of --calls, --entries, and a tree with --depth or --once")
	case f.folds() && f.format == "json":
		return errors.New("--format json lists every node, so it does not go with --depth or --once")
	case f.entries && f.format != "text" && f.format != "json":
		return fmt.Errorf("--entries is a table, in text or json, and cannot be drawn as %s", f.format)
	}
	return nil
}

// expandStructure expands the main tree without compiling it.
func expandStructure(p *project.Project, treeID string) (*outline.Outline, error) {
	tree, err := p.Main(treeID)
	if err != nil {
		return nil, err
	}
	// An error that comes with an outline is about remapping, which a drawing does not need.
	trees := p.Catalog.Bind(p.Trees)
	o, err := outline.Expand(trees.Tree(tree.ID), trees)
	if o == nil {
		return nil, err
	}
	return o, nil
}

func structureHeader(p *project.Project, o *outline.Outline) record.Header {
	h := record.NewHeader(o)
	h.Target = p.Catalog.Target().String()
	return h
}

func (f drawFlags) drawTree(w io.Writer, h record.Header) error {
	v := draw.Whole(h)
	if f.folds() {
		v = draw.Overview(h, f.depth, f.once)
	}
	switch f.format {
	case "json":
		return h.Write(w)
	case "svg":
		return draw.SVG(w, v)
	case "dot":
		return draw.DOT(w, v)
	case "mermaid":
		return draw.Mermaid(w, v)
	}
	return draw.Text(w, v, term.Painter(term.UseColor(w)))
}

// drawCalls draws all trees, unless one is asked for.
func (f drawFlags) drawCalls(w io.Writer, p *project.Project) error {
	from := p.Order
	if f.treeID != "" || len(from) == 0 {
		tree, err := p.Main(f.treeID)
		if err != nil {
			return err
		}
		from = []string{tree.ID}
	}
	trees := wiring.Calls(p.Trees, from)
	switch graph := draw.NewCallGraph(trees); f.format {
	case "json":
		return json.NewEncoder(w).Encode(map[string]any{"trees": trees})
	case "svg":
		return graph.SVG(w)
	case "dot":
		return graph.DOT(w)
	case "mermaid":
		return graph.Mermaid(w)
	default:
		return graph.Text(w, term.Painter(term.UseColor(w)))
	}
}

func (f drawFlags) drawEntries(w io.Writer, entries []wiring.Entry) error {
	if f.format == "json" {
		return json.NewEncoder(w).Encode(map[string]any{"entries": append([]wiring.Entry{}, entries...)})
	}
	return draw.Entries(w, entries, term.Painter(term.UseColor(w)))
}
