package schemas_test

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/load/schemas"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

type schema struct {
	Ref         string `json:"$ref"`
	Description string
	Enum        []string
	Properties  map[string]*schema
	Other       json.RawMessage `json:"additionalProperties"`
	Items       *schema
	AnyOf       []*schema
	Defs        map[string]*schema `json:"$defs"`
}

func decode(t *testing.T, data []byte) *schema {
	s := new(schema)
	if err := json.Unmarshal(data, s); err != nil {
		t.Fatal(err)
	}
	return s
}

// TestScenarioSchema goes to every place that the schema describes, and asks the parser what it takes there:
// for a field that it does not know, it lists those that it does.
func TestScenarioSchema(t *testing.T) {
	top, mappings := decode(t, []byte(schemas.Scenario())), 0
	var visit func(s *schema, around string)
	visit = func(s *schema, around string) { // around is a file with % where s applies
		within := func(text string) string { return strings.Replace(around, "%", text, 1) }
		mistakes := func(text string) string {
			if _, err := scenario.Parse("s.yaml", []byte(within(text))); err != nil {
				return err.Error() + "\n"
			}
			return ""
		}
		if s.Ref != "" {
			visit(top.Defs[path.Base(s.Ref)], around)
		}
		for _, form := range s.AnyOf {
			visit(form, around)
		}
		if s.Items != nil {
			visit(s.Items, within("[%]"))
		}
		if strings.HasPrefix(string(s.Other), "{") {
			visit(decode(t, s.Other), within(`{"1": %}`))
		}
		for _, word := range s.Enum {
			if got := mistakes(word); strings.Contains(got, word) { // others are about fields that are left out
				t.Errorf("%s: %s", within(word), got)
			}
		}
		if s.Properties == nil {
			return
		}
		mappings++
		want := "the fields here are " + strings.Join(slices.Sorted(maps.Keys(s.Properties)), ", ") + "\n"
		if got := mistakes("{zzzzzz: 1}"); !strings.Contains(got, want) || string(s.Other) != "false" {
			t.Errorf("in %s the schema has\n%sand no others, but the parser says\n%s", around, want, got)
		}
		for name, field := range s.Properties {
			if field.Ref == "#/properties/"+name { // a case has the fields of the top level
				continue
			}
			if field.Description == "" {
				t.Errorf("%s has no description", within(name))
			}
			visit(field, within("{"+name+": %}"))
		}
	}
	if visit(top, "%"); mappings < 7 {
		t.Errorf("only %d mappings with fields were reached", mappings)
	}
	if got := top.Properties["target"].Enum; !slices.Equal(got, spec.TargetNames()) {
		t.Errorf("the targets are %v, want %v", got, spec.TargetNames())
	}
}
