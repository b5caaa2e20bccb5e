package scenario

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/text/source"
)

// Each returns what a file has to run: its cases, or else the scenario itself.
func (s *Scenario) Each() []*Scenario {
	if len(s.Cases) > 0 {
		return s.Cases
	}
	return []*Scenario{s}
}

// Pick returns the case that --case names. The name may be "" if the file has only one thing to run.
func (s *Scenario) Pick(name string) (*Scenario, error) {
	all, file := s.Each(), source.Place(s.File, 0, 0)
	if name == "" && len(all) == 1 {
		return all[0], nil
	}
	if len(s.Cases) == 0 {
		return nil, source.Errorf(file, "there is no case %q, since the scenario has no cases", name)
	}
	names := make([]string, len(all))
	for i, c := range all {
		if names[i] = c.Case; c.Case == name {
			return c, nil
		}
	}
	if name == "" {
		return nil, source.Errorf(file, "the scenario has %d cases; choose one with --case: %s", len(all), quoteSome(names))
	}
	hint := source.Suggest(name, slices.Values(names))
	if hint == "" {
		hint = "; the cases are " + quoteSome(names)
	}
	return nil, source.Errorf(file, "there is no case %q%s", name, hint)
}

func quoteSome(names []string) string {
	const most = 20
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, "and more")
	}
	return strings.Join(quoted, ", ")
}
