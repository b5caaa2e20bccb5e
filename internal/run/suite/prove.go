package suite

import (
	"context"
	"strings"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/text/source"
)

func hasProperties(sc *scenario.Scenario) bool { return len(sc.Properties) > 0 }

// prove checks the scenario's properties. A proof covers all that leaves may do, so it uses mocks even for real types.
func (s *subject) prove() error {
	for _, property := range s.scenario.Properties {
		result, err := verify.Check(context.Background(), s.project, s.scenario, &property, verify.Options{})
		if err != nil {
			return err
		}
		if result.Verdict == verify.Holds {
			continue
		}
		f := Failure{
			Outcome: [...]Outcome{verify.Violated: NotHeld, verify.Faults: Faulted, verify.Unknown: Undecided}[result.Verdict],
			Message: source.Errorf(property.Test.Pos, "%s", result.Headline()).Error(),
		}
		var lines []string
		if findings := result.Findings(); len(findings) > 0 {
			header, ticks, err := findings[0].Run.Replay()
			if err != nil {
				return err
			}
			f.Excerpt, lines = &Excerpt{header, ticks}, append(findings[0].Run.FactLines(), findings[0].Text)
		}
		f.Why = strings.TrimSpace(strings.Join(lines, "\n") + "\nAssumed: " + strings.Join(result.Assumptions, ". ") + ".")
		s.Failures = append(s.Failures, f)
	}
	return nil
}
