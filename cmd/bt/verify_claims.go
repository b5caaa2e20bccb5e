package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
)

// claimFlags are the flags of bt verify that state properties and assumptions.
type claimFlags struct {
	given                       []scenario.Property // in the order of the command line
	names, then, within, assume []string
}

// A propertyFlag adds a property of one kind each time that it is given.
type propertyFlag struct {
	*claimFlags
	kind scenario.PropertyKind
}

func (f propertyFlag) name() string   { return strings.ReplaceAll(string(f.kind), "_", "-") }
func (f propertyFlag) String() string { return "" }
func (f propertyFlag) Type() string   { return "stringArray" }

func (f propertyFlag) Set(test string) error {
	f.given = append(f.given, scenario.Property{Kind: f.kind, Test: flagText(f.name(), test)})
	return nil
}

func flagText(flag, expression string) scenario.Text {
	return scenario.Text{Text: expression, Pos: source.Place("--"+flag, 0, 0)}
}

// answerOrder is the order in which properties of different kinds are answered.
var answerOrder = []scenario.PropertyKind{scenario.When, scenario.Never, scenario.Always, scenario.Reachable, scenario.AlwaysReachable}

func (f *claimFlags) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	property := func(kind scenario.PropertyKind, usage string) {
		flag := propertyFlag{f, kind}
		flags.Var(flag, flag.name(), usage)
		completeNothing(cmd, flag.name())
	}
	property(scenario.Never, "an `EXPRESSION` that is false after every tick")
	property(scenario.Always, "an `EXPRESSION` that is true after every tick")
	property(scenario.Reachable, "an `EXPRESSION` that is true after some tick of some run")
	property(scenario.AlwaysReachable, "an `EXPRESSION` that can still become true, whatever has happened")
	property(scenario.When, "an `EXPRESSION` that --then must follow")
	flags.StringArrayVar(&f.then, "then", nil, "the `EXPRESSION` that must follow --when")
	flags.StringSliceVar(&f.within, "within", nil, "--then must come at most `N` ticks, or a time such as 2s, after --when; 0 is the same tick")
	flags.StringArrayVar(&f.names, "name", nil, "a `NAME` for each property, in the order in which they are given")
	flags.StringArrayVar(&f.assume, "assume", nil, "try only the runs in which `EXPRESSION` is true after every tick")
	completeNothing(cmd, "then", "within", "name", "assume")
}

func (f *claimFlags) properties() ([]scenario.Property, error) {
	all := slices.Clone(f.given)
	if len(f.names) > 0 && len(f.names) != len(all) {
		return nil, errors.New("give one --name for each property on the command line, or none")
	}
	var whens []*scenario.Property
	for i := range all {
		if len(f.names) > 0 {
			all[i].Name = f.names[i]
		}
		if all[i].Kind == scenario.When {
			whens = append(whens, &all[i])
		}
	}
	if len(f.then) != len(whens) || len(f.within) != len(whens) {
		return nil, errors.New("each --when needs a --then and a --within")
	}
	for i, p := range whens {
		deadline, ok := scenario.ParseDeadline(f.within[i])
		if !ok {
			return nil, fmt.Errorf("--within must be 0 or more, in ticks or as a time with its unit such as 2s, not %q", f.within[i])
		}
		p.Then, p.Within = flagText("then", f.then[i]), deadline
	}
	slices.SortStableFunc(all, func(a, b scenario.Property) int {
		return slices.Index(answerOrder, a.Kind) - slices.Index(answerOrder, b.Kind)
	})
	return all, nil
}

func (f *claimFlags) assumptions() (all []scenario.Text) {
	for _, expression := range f.assume {
		all = append(all, flagText("assume", expression))
	}
	return all
}
