package docs_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

var update = flag.Bool("update", false, "write the tables of nodes.md")

// tableOf says in which table of nodes.md a type stands.
func tableOf(t *def.Type) string {
	switch {
	case t.Origin != spec.BTCPP:
		return string(t.Origin)
	case t.TakesTurns():
		return "sequences"
	case t.Category == spec.Control:
		return "controls"
	case t.Category.IsLeaf():
		return "leaves"
	}
	return "decorators"
}

// A row is for neighbours that have the same Doc. It has the ports of the last, which has the most.
type row struct {
	ids  []string
	last *def.Type
}

func nodeTable(name string) string {
	var rows []row
	for _, t := range stock.Types {
		switch last := len(rows) - 1; {
		case tableOf(t) != name:
		case last >= 0 && rows[last].last.Doc == t.Doc:
			rows[last] = row{append(rows[last].ids, t.ID), t}
		default:
			rows = append(rows, row{[]string{t.ID}, t})
		}
	}
	text := "| Node | Ports | Behaviour |\n|---|---|---|\n"
	for _, r := range rows {
		var ports []string
		for _, port := range r.last.Ports {
			if port.HasDefault && port.Default != "" {
				port.Name += "=" + port.Default
			}
			ports = append(ports, "`"+port.Name+"`")
		}
		text += fmt.Sprintf("| `%s` | %s | %s |\n", strings.Join(r.ids, "`, `"), strings.Join(ports, ", "), r.last.Doc)
	}
	return text
}

var generatedTable = regexp.MustCompile(`(?m)^<!-- table: (\w+) -->\n(\|.*\n)*`)

func TestTheNodeTablesAreTheSpecs(t *testing.T) {
	text := readText(t, "nodes.md")
	want := generatedTable.ReplaceAllStringFunc(text, func(table string) string {
		name := generatedTable.FindStringSubmatch(table)[1]
		return "<!-- table: " + name + " -->\n" + nodeTable(name)
	})
	if *update {
		if err := os.WriteFile("nodes.md", []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, text); diff != "" {
		t.Errorf("nodes.md is out of date; run go test ./docs -update (-want +got)\n%s", diff)
	}
	for _, typ := range stock.Types {
		if typ.Doc == "" || !strings.Contains(want, "<!-- table: "+tableOf(typ)+" -->") {
			t.Errorf("%s has no Doc, or nodes.md has no table %q", typ.ID, tableOf(typ))
		}
	}
}
