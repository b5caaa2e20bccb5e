package suite

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/text/source"
)

func hasProperties(sc *scenario.Scenario) bool { return len(sc.Properties) > 0 }

// A Proof is a property that holds, and what that rests on.
type Proof struct {
	Message  string // with its file and line, and then a line for each warning
	Assumed  []string
	Warnings []*source.Error
}

// proved is the share of a scenario's Result that one property has.
type proved struct {
	name string
	Result
}

// prove checks the scenario's properties.
func (s *subject) prove() error {
	s.onlyProves = hasProperties(s.scenario) && !hasExpectations(s.scenario)
	for i, property := range s.scenario.Properties {
		began := time.Now()
		result, err := verify.Check(context.Background(), s.project, s.scenario, &property, verify.Options{Types: s.types})
		if err != nil {
			return err
		}
		if i == 0 && s.onlyProves { // or else the run has given them
			s.Notices = append(s.Notices, result.Notices...)
		}
		p := proved{name: cmp.Or(property.Name, property.Claim())}
		message := source.Errorf(property.Test.Pos, "%s", result.Headline()).Error()
		var warnings []*source.Error
		for _, warning := range result.Warnings {
			message += "\n" + source.Errorf(property.Test.Pos, "warning: %s", warning).Error()
			warnings = append(warnings, source.Errorf(property.Test.Pos, "%s", warning))
		}
		if result.Verdict == verify.Holds {
			p.Proofs = []Proof{{message, result.Assumptions, warnings}}
		} else {
			f, err := unproved(result, message)
			if err != nil {
				return err
			}
			p.Failures = []Failure{f}
		}
		p.Took = time.Since(began)
		s.Proofs, s.Failures, s.properties = append(s.Proofs, p.Proofs...), append(s.Failures, p.Failures...), append(s.properties, p)
	}
	return nil
}

func unproved(result *verify.Result, message string) (Failure, error) {
	f := Failure{
		Outcome: [...]Outcome{verify.Violated: NotHeld, verify.Faults: Faulted, verify.Unknown: Undecided}[result.Verdict],
		Pos:     result.Property.Test.Pos, Message: message, Assumed: result.Assumptions, ofProperty: true,
	}
	var lines []string
	for _, finding := range result.Findings() {
		switch {
		case finding.Run == nil:
			lines = append(lines, finding.Text)
		case f.Excerpt == nil:
			header, ticks, err := finding.Run.Replay()
			if err != nil {
				return f, err
			}
			f.Excerpt, lines = &Excerpt{header, ticks}, append(finding.Run.FactLines(), finding.Text)
		}
	}
	f.Why = strings.TrimSpace(strings.Join(lines, "\n"))
	return f, nil
}
