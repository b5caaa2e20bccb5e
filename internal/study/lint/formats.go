package lint

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/text/term"
)

// Text gives one line for each finding.
func Text(found []Finding) string {
	var out strings.Builder
	for _, f := range found {
		line := source.Errorf(source.Place(f.File, f.Line, f.Column), "%s: %s [%s]", f.Severity, f.Summary(), f.Rule)
		out.WriteString(term.Safe(line.Error()) + "\n")
	}
	return out.String()
}

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// WorstFirst puts errors before warnings and those before notes, and otherwise keeps the order.
func WorstFirst(found []Finding) []Finding {
	order := []Severity{Error, Warning, Note}
	return slices.SortedStableFunc(slices.Values(found), func(a, b Finding) int {
		return slices.Index(order, a.Severity) - slices.Index(order, b.Severity)
	})
}

// StepSummary gives the findings that got no annotation as Markdown, for the summary of a step of GitHub Actions.
func StepSummary(command string, rest []Finding) string {
	const room = 900 << 10 // GitHub drops the whole summary of a step if it passes 1 MiB
	var out strings.Builder
	fmt.Fprintf(&out, "\n### %s: %s without an annotation\n\n", command, plural.Count(len(rest), "finding"))
	for i := range rest {
		line := "    " + Text(rest[i:i+1]) // in a code block, names stay text
		if out.Len()+len(line) > room {
			fmt.Fprintf(&out, "\nThere is no room for the other %d. Run `%s` to see them all.\n", len(rest)-i, command)
			break
		}
		out.WriteString(line)
	}
	return out.String()
}

// GitHub gives the findings as annotations for GitHub Actions.
func GitHub(found []Finding) string {
	levels := map[Severity]string{Note: "notice", Warning: "warning", Error: "error"}
	var out strings.Builder
	for _, f := range found {
		where := "file=" + escapeProperty.Replace(filepath.ToSlash(f.File))
		if f.Line > 0 {
			where += fmt.Sprintf(",line=%d,col=%d,endLine=%d,endColumn=%d", f.Line, f.Column, f.EndLine, f.EndColumn)
		}
		out.WriteString(term.Safe(fmt.Sprintf("::%s %s,title=%s::%s", levels[f.Severity], where, f.Rule, escapeMessage.Replace(f.Summary()))) + "\n")
	}
	return out.String()
}

// FindingAt lets another command give what it finds in these formats.
func FindingAt(pos source.Pos, severity Severity, title, message string) Finding {
	return Finding{Range: rangeOf(pos), Severity: severity, Rule: title, Message: message}
}
