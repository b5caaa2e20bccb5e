package lint

import (
	"encoding/json"

	"github.com/ticktree/ticktree/internal/study/wiring"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var jsonAsKey = &rule{
	name: "json-as-key",
	help: "A port's text in braces is the name of an entry, even if it is a JSON object. The prefix json: makes it a literal.",
	bad:  `<Drive path='{"points": []}'/>`,
	good: `<Drive path='json:{"points": []}'/>`,
	check: func(p *pass, n *node) {
		for _, a := range n.Attrs {
			port := n.rules.Port(a.Name)
			if !a.IsPort() || !wiring.LooksLikeObject(a.Text) || port != nil && (port.IsScript() || port.Direction == spec.Output) {
				continue
			}
			if _, isKey := a.Key(); !isKey && !p.mayBeForRobot(n) { // to a Go program, nested braces are a literal
				continue
			}
			advice := "for a literal, write json: before the brace"
			isJSON := json.Valid([]byte(a.Text))
			switch {
			case p.isVersion3(n):
				advice = "version 3 has no json: prefix, so have the program put the text in an entry"
			case !isJSON:
				advice = "for a literal, write it as JSON with json: before the brace"
			}
			finding := source.Errorf(a.Pos, "the braces make the whole text of %s the name of an entry; %s", a.Name, advice)
			// A port that takes text gets the prefix too, which its node may not expect.
			if isJSON && !p.isVersion3(n) && port != nil && typeFamily(port.Type) != "" && a.Text[0] == '{' {
				finding = finding.WithFix(source.Replace("Make it a JSON literal", a.PosAt(0), "json:"))
			}
			p.add(n, Warning, finding)
		}
	},
}
