package lsp

import (
	"encoding/json"
	"path"
	"strings"
	"sync"

	"github.com/ticktree/ticktree/internal/load/schemas"
)

// A schema is as much of a JSON Schema as completion needs.
type schema struct {
	Ref           string `json:"$ref"`
	Description   string
	Type          any
	Enum          []any
	Examples      []any
	Properties    map[string]*schema
	PropertyNames *schema
	Other         *schema `json:"additionalProperties"`
	Items         *schema
	AnyOf, OneOf  []*schema
	Definitions   map[string]*schema
	Defs          map[string]*schema `json:"$defs"`
}

// UnmarshalJSON also takes the schemas true and false, neither of which has anything to offer.
func (s *schema) UnmarshalJSON(data []byte) error {
	type fields schema
	if data[0] != '{' {
		return nil
	}
	return json.Unmarshal(data, (*fields)(s))
}

var schemaOf = map[kind]func() *schema{scenarioKind: parseOnce(schemas.Scenario()), projectKind: parseOnce(schemas.Project())}

func parseOnce(text string) func() *schema {
	return sync.OnceValue(func() *schema {
		s := new(schema)
		if err := json.Unmarshal([]byte(text), s); err != nil {
			panic(err) // it is part of the program
		}
		return s
	})
}

// forms lists all that some schemas allow at one place, where a list stands for its items.
func (s *schema) forms(start ...*schema) []*schema {
	return closure(start, func(one *schema) (next []*schema) {
		if strings.HasPrefix(one.Ref, "#/properties/") {
			return []*schema{s.Properties[one.refName()]}
		}
		for _, other := range []*schema{one.Items, s.Definitions[one.refName()], s.Defs[one.refName()]} {
			if other != nil {
				next = append(next, other)
			}
		}
		return append(append(next, one.AnyOf...), one.OneOf...)
	})
}

func (s *schema) refName() string { return path.Base(s.Ref) }

// at lists the forms of the value that some keys lead to.
func (s *schema) at(keys []string) []*schema {
	forms := s.forms(s)
	for _, key := range keys {
		var next []*schema
		for _, form := range forms {
			if field := form.Properties[key]; field != nil {
				next = append(next, field)
			} else if form.Other != nil {
				next = append(next, form.Other)
			}
		}
		forms = s.forms(next...)
	}
	return forms
}
