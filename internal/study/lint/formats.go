package lint

import (
	"fmt"
	"path/filepath"
	"strings"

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
