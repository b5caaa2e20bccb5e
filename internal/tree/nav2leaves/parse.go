package nav2leaves

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var (
	headLine = regexp.MustCompile(`^(Action|Condition|WaitingCondition|ResettingCondition|Group) (\S+)(?: with (\S+))?$`)
	portLine = regexp.MustCompile(`^\t(in|out) (\w+) ([^=]+?)(?: = (\S+))?$`)

	categories = map[string]spec.Category{
		"Action":             spec.Action,
		"Condition":          spec.Condition,
		"ResettingCondition": spec.Condition,
		// Proofs and checks take a Condition never to be RUNNING.
		"WaitingCondition": spec.Action,
	}
	directions = map[string]spec.Direction{"in": spec.Input, "out": spec.Output}
)

// A parser keeps those lines of a table that hold for one target.
type parser struct {
	target         spec.Target
	leaves, groups map[string]*def.Type
	current        *def.Type // takes the ports that follow
}

func parse(text string, target spec.Target) (map[string]*def.Type, error) {
	p := parser{target: target, leaves: map[string]*def.Type{}, groups: map[string]*def.Type{}}
	for i, line := range strings.Split(text, "\n") {
		if err := p.line(strings.TrimRight(line, " \r")); err != nil {
			return nil, fmt.Errorf("leaves.txt:%d: %w", i+1, err)
		}
	}
	return p.leaves, nil
}

func (p *parser) line(text string) error {
	if text == "" || text[0] == '#' {
		return nil
	}
	text, releases, err := cutReleases(text)
	if err != nil {
		return err
	}
	if m := headLine.FindStringSubmatch(text); m != nil {
		return p.head(m[1], m[2], m[3], p.target.In(releases))
	}
	m := portLine.FindStringSubmatch(text)
	switch {
	case m == nil || p.current == nil:
		return errors.New("this is neither a leaf nor a port of one")
	case !p.target.In(releases):
		return nil
	case p.current.Port(m[2]) != nil:
		return fmt.Errorf("%s has port %s twice in %v", p.current.ID, m[2], p.target)
	}
	p.current.Ports = append(p.current.Ports, spec.Port{
		Name: m[2], Direction: directions[m[1]], Type: m[3], Default: strings.Trim(m[4], `"`), HasDefault: m[4] != "",
	})
	return nil
}

func (p *parser) head(kind, id, group string, exists bool) error {
	p.current = &def.Type{Spec: spec.Spec{ID: id, Category: categories[kind], Origin: spec.Nav2}}
	if kind == "ResettingCondition" {
		p.current.Keeps = spec.Memory{Holds: spec.Baseline, Kept: true}
	}
	if group != "" {
		if p.groups[group] == nil {
			return fmt.Errorf("there is no group %s above", group)
		}
		p.current.Ports = slices.Clone(p.groups[group].Ports)
	}
	into := p.leaves
	if kind == "Group" {
		into = p.groups
	}
	if exists {
		if into[id] != nil {
			return fmt.Errorf("%s stands twice in %v", id, p.target)
		}
		into[id] = p.current
	}
	return nil
}

// cutReleases takes a list such as [humble jazzy..] off the end of a line.
func cutReleases(line string) (rest string, releases spec.Targets, err error) {
	rest, list, found := strings.Cut(line, " [")
	if !found {
		return line, spec.WithNav2, nil
	}
	for span := range strings.FieldsSeq(strings.TrimSuffix(list, "]")) {
		from, to, isRange := strings.Cut(span, "..")
		if !isRange {
			to = from
		}
		first, firstErr := spec.ParseTarget(cmp.Or(from, spec.Humble.String()))
		last, lastErr := spec.ParseTarget(cmp.Or(to, spec.Rolling.String()))
		if firstErr != nil || lastErr != nil || first > last || !last.In(spec.WithNav2) {
			return "", 0, fmt.Errorf("%s is not a release of Nav2, or a range of them", span)
		}
		releases |= spec.Since(first) & (spec.Before(last) | last.Only())
	}
	return rest, releases, nil
}
