package main

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/run/mutation"
	"github.com/ticktree/ticktree/internal/run/suite"
	"github.com/ticktree/ticktree/internal/show/timeline"
	"github.com/ticktree/ticktree/internal/study/lint"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/text/term"
)

// A testPrinter prints each result as it comes, or for GitHub all annotations at the end, and then the totals.
type testPrinter struct {
	cmd            *cobra.Command
	out            *bufio.Writer // keeps an error for the last Flush
	look           timeline.Options
	forGitHub      bool
	annotations    []lint.Finding
	summaries      string
	passed, failed int
}

const detailIndent = "    "

func newTestPrinter(cmd *cobra.Command, forGitHub bool) *testPrinter {
	p := &testPrinter{cmd: cmd, out: bufio.NewWriter(cmd.OutOrStdout()), look: timeline.OptionsFor(cmd.OutOrStdout()), forGitHub: forGitHub}
	p.look.Width -= len(detailIndent)
	return p
}

// print is for the text format alone.
func (p *testPrinter) print(text string) {
	if !p.forGitHub {
		_, _ = p.out.WriteString(text)
	}
}

func (p *testPrinter) annotate(severity lint.Severity, title string, found []*source.Error) {
	for _, f := range found {
		if p.forGitHub && f.Pos.File() != "" {
			p.annotations = append(p.annotations, lint.FindingAt(f.Pos, severity, title, f.Err.Error()))
		}
	}
}

func (p *testPrinter) summarise(line string) { p.summaries += line }

func (p *testPrinter) result(r *suite.Result) {
	painter := term.Painter(p.look.Color)
	verdict, details := painter.Paint(term.Green, "ok  "), r.NoticeText()+r.ProofText(p.look)
	if r.Outcome() == suite.Passed {
		p.passed++
	} else {
		verdict, details = painter.Paint(term.Red, "FAIL"), details+r.FailureText(p.look)+"\n"
		p.failed++
	}
	p.print(verdict + " " + term.Safe(r.Name()) + "\n")
	for line := range strings.Lines(details) {
		p.print(strings.TrimRight(detailIndent+line, " \n") + "\n")
	}
	_ = p.out.Flush()
	p.annotate(lint.Error, "test", r.Annotations())
	for _, proof := range r.Proofs {
		p.annotate(lint.Warning, "test", proof.Warnings)
	}
	p.annotate(lint.Note, "test", r.Notices)
}

func (p *testPrinter) mutate(passed []*suite.Result) error {
	show, erase := progressLine(p.cmd.ErrOrStderr())
	report, err := mutation.Run(passed, func(done, all int) { show("mutating: %d of %d edits", done, all) })
	if erase(); err != nil {
		return err
	}
	if text := report.Text(); text != "" {
		p.print("\n" + text + "\n")
	}
	p.annotate(lint.Warning, "mutation", report.Findings())
	p.summarise(report.Score())
	return nil
}

// coverage reports whether the total reaches a percentage.
func (p *testPrinter) coverage(c *suite.Coverage, withTables bool, least percent) bool {
	if withTables {
		p.print("\n" + c.Text())
	}
	p.noticeUnloaded(c.Unloaded())
	p.summarise(c.Summary())
	had, all := c.Total()
	if percent(100*had)/percent(max(all, 1)) >= least {
		return true
	}
	if p.forGitHub {
		p.summarise("::error title=coverage::")
	}
	p.summarise(fmt.Sprintf("the coverage is below the %g%% that --min-coverage asks for\n", least))
	return false
}

func (p *testPrinter) noticeUnloaded(files []string) {
	const mostNamed = 5
	if len(files) == 0 {
		return
	}
	names := files[:min(len(files), mostNamed)]
	if len(files) > mostNamed {
		names = append(names, fmt.Sprintf("%d more", len(files)-mostNamed))
	}
	p.summarise(term.Safe("notice: the coverage leaves out the trees that no scenario loads, in "+plural.List(names)) + "\n")
}

func (p *testPrinter) finish() error {
	if p.forGitHub {
		_ = printFindings(p.cmd, p.out, "github", p.annotations)
	}
	_, _ = fmt.Fprintf(p.out, "%s%d passed, %d failed\n", p.summaries, p.passed, p.failed)
	return p.out.Flush()
}
