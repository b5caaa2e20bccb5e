package suite

import (
	"context"
	"strings"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/text/source"
)

func hasProperties(sc *scenario.Scenario) bool { return len(sc.Properties) > 0 }

// A Proof is a property that holds, and what that rests on.
type Proof struct {
	Message string // with its file and line
	Assumed []string
}

// prove checks the scenario's properties.
func (s *subject) prove() error {
	for i, property := range s.scenario.Properties {
		result, err := verify.Check(context.Background(), s.project, s.scenario, &property, verify.Options{Types: s.types})
		if err != nil {
			return err
		}
		if i == 0 && !hasExpectations(s.scenario) { // or else the run has given them
			s.Notices = append(s.Notices, result.Notices...)
		}
		message := source.Errorf(property.Test.Pos, "%s", result.Headline()).Error()
		if result.Verdict == verify.Holds {
			s.Proofs = append(s.Proofs, Proof{message, result.Assumptions})
			continue
		}
		f := Failure{
			Outcome: [...]Outcome{verify.Violated: NotHeld, verify.Faults: Faulted, verify.Unknown: Undecided}[result.Verdict],
			Message: message, Assumed: result.Assumptions,
		}
		var lines []string
		for _, finding := range result.Findings() {
			switch {
			case finding.Run == nil:
				lines = append(lines, finding.Text)
			case f.Excerpt == nil:
				header, ticks, err := finding.Run.Replay()
				if err != nil {
					return err
				}
				f.Excerpt, lines = &Excerpt{header, ticks}, append(finding.Run.FactLines(), finding.Text)
			}
		}
		f.Why = strings.TrimSpace(strings.Join(lines, "\n"))
		s.Failures = append(s.Failures, f)
	}
	return nil
}
