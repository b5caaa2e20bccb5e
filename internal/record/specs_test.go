package record_test

import (
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func TestWhichRulesAHeaderGivesItsRoot(t *testing.T) {
	for _, c := range []struct {
		name, root, specs string
		want              spec.Flow
		note              string
	}{
		{"a type that this version has never heard of", `"type":"Patient","spec":1`, `,"specs":[{"id":"Patient","flow":"gate","children":{"least":1,"most":1}}]`, spec.Gate, ""},
		{"a flow that it has never heard of", `"type":"Bold","spec":1`, `,"specs":[{"id":"Bold","flow":"utility","children":{"least":1,"most":9}}]`, spec.Unknown, ""},
		{"a Spec that does not fit", `"type":"Odd","spec":1`, `,"specs":[{"id":"Odd","flow":"catch","children":{"least":0,"most":9}}]`, spec.Unknown, ""},
		{"a null Spec", `"type":"Odd","spec":1`, `,"specs":[null]`, spec.Unknown, ""},
		{"a namesake", `"type":"RoundRobin","custom":true`, `,"specs":[]`, spec.Unknown, ""},
		{"an old built-in", `"type":"Inverter"`, "", spec.Wrap, ""},
		{"an old namesake of one", `"type":"Inverter","custom":true`, "", spec.Unknown, ""},
		{"an old stand-in", `"type":"Mine","custom":true,"stand_in":"Fallback"`, "", spec.InOrder, ""},
		{"an old Nav2 type", `"type":"RoundRobin","custom":true`, "", spec.Rotate, "taken for Nav2's: RoundRobin"},
		{"an old namesake with other ports", `"type":"RoundRobin","custom":true,"attrs":{"fair":"1"}`, "", spec.Unknown, ""},
		{"an old gate, which did not run as one", `"type":"DistanceController","custom":true`, "", spec.Unknown, ""},
	} {
		text := `{"ticktree":1,"nodes":[{"uid":1,"parent":0,` + c.root + `},{"uid":2,"parent":1,"type":"A"}]` + c.specs + "}\n"
		r, err := record.NewReader(strings.NewReader(text), "t", stock.BeforeSpecs)
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		notes := strings.Join(r.Notes(), "\n")
		if got := r.Header().Nodes[0].Rules().Flow; got != c.want || !strings.Contains(notes, c.note) || (notes == "") != (c.note == "") {
			t.Errorf("%s: the flow is %q with the notes %q, want %q and %q", c.name, got, notes, c.want, c.note)
		}
	}
}
