package main

import (
	"encoding/json"
	"strings"

	"github.com/ticktree/ticktree/internal/run/diff"
	"github.com/ticktree/ticktree/internal/study/edits"
)

type comparisonJSON struct {
	Tree        string          `json:"tree"`
	Verdict     diff.Verdict    `json:"verdict"`
	Summary     string          `json:"summary"`
	Edits       []editJSON      `json:"edits"`
	Difference  *differenceJSON `json:"difference,omitempty"`
	States      int             `json:"states"`
	Stopped     string          `json:"stopped,omitempty"`
	Gaps        []string        `json:"gaps,omitempty"`
	Error       string          `json:"error,omitempty"`
	Assumptions []string        `json:"assumptions"`
}

type editJSON struct {
	Kind edits.Kind `json:"kind"`
	Text string     `json:"text"`
	Old  string     `json:"old,omitempty"`
	New  string     `json:"new,omitempty"`
}

type differenceJSON struct {
	Tick int      `json:"tick"`
	Kind string   `json:"kind"`
	Node string   `json:"node,omitempty"`
	Name string   `json:"name,omitempty"`
	Old  sideJSON `json:"old"`
	New  sideJSON `json:"new"`
}

type sideJSON struct {
	Text     string `json:"text"`
	Place    string `json:"place,omitempty"`
	Scenario string `json:"scenario"`
}

func (p *diffPrinter) json(all []comparison) error {
	var trees []comparisonJSON
	for _, c := range all {
		tree := comparisonJSON{Tree: c.Name, Verdict: c.Verdict, Summary: p.rename(c.Headline()), Edits: []editJSON{}, States: c.States,
			Stopped: c.Stopped, Assumptions: append([]string{}, c.Assumptions...)}
		for _, edit := range c.Edits {
			tree.Edits = append(tree.Edits, editJSON{edit.Kind, edit.String(), p.place(edit.Before), p.place(edit.After)})
		}
		for _, gap := range c.Gaps {
			tree.Gaps = append(tree.Gaps, p.rename(gap))
		}
		if c.Result.Err != nil {
			tree.Error = p.rename(c.Result.Err.Error())
		}
		if c.Run != nil {
			d := c.Run.Difference
			var sides [2]sideJSON
			for i, sc := range c.Run.Scenarios {
				var text strings.Builder
				if err := sc.Write(&text); err != nil {
					return err
				}
				sides[i] = sideJSON{p.rename(d.Sides[i]), p.place(d.Places[i]), text.String()}
			}
			tree.Difference = &differenceJSON{d.Tick, d.Kind, d.Node, d.Name, sides[0], sides[1]}
		}
		trees = append(trees, tree)
	}
	encoder := json.NewEncoder(p.out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(map[string]any{"trees": trees})
}
