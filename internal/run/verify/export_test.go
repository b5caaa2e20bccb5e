package verify

import "strings"

// AsIfLarge makes a search of a small tree share out every batch, and leave every mark that it can.
func AsIfLarge(o Options) Options {
	o.sharedBatch, o.markEvery = 1, 1
	return o
}

// Report is all that a user learns of a result.
func Report(r *Result) string {
	var text strings.Builder
	text.WriteString(r.Headline() + strings.Join(r.Warnings, "\n"))
	for _, finding := range r.Findings() {
		text.WriteString("\n" + finding.Text)
		if finding.Run != nil {
			text.WriteString("\n")
			_ = finding.Run.Scenario.Write(&text) // a Builder cannot fail
		}
	}
	return text.String() + "\n" + strings.Join(r.Assumptions, "\n")
}
