package verify

import (
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/study/query"
)

// A trigger is a part of a property without which no run could break it.
type trigger struct {
	*query.Expression
	wanted bool // the value that it needs for that
	came   bool // it has had that value, or none, after some tick
}

func triggersOf(kind scenario.PropertyKind, test *query.Expression) (triggers []trigger) {
	var parts []*query.Expression
	switch {
	case test == nil:
	case kind == scenario.When:
		parts = []*query.Expression{test}
	case kind == scenario.Never:
		parts = test.Operands("&&")
	case kind == scenario.Always:
		parts = test.Operands("||")
	}
	for _, part := range parts {
		triggers = append(triggers, trigger{Expression: part, wanted: kind != scenario.Always})
	}
	return triggers
}

func (m *monitor) noteTriggers() {
	for i := range m.triggers {
		if t := &m.triggers[i]; !t.came {
			is, err := t.Eval()
			t.came = is == t.wanted || err != nil
		}
	}
}

// warnOfVacuity is for a property that a complete search has found to hold.
func (s *search) warnOfVacuity() {
	for i, t := range s.main.monitor.triggers {
		if t.came || slices.ContainsFunc(s.helpers, func(w *walker) bool { return w.monitor.triggers[i].came }) {
			continue
		}
		warning := fmt.Sprintf("%v is never %t, so the property holds whatever the rest of it says", t.Expression, t.wanted)
		if s.result.Property.Kind == scenario.When {
			warning = fmt.Sprintf("the property holds only because its when never comes: no run makes %v true", t.Expression)
		}
		s.result.Warnings = append(s.result.Warnings, warning)
	}
}
