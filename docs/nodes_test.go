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

var update = flag.Bool("update", false, "write the tables that are made from Specs")

// tableOf says in which table of nodes.md a type stands.
func tableOf(t *def.Type) string {
	switch {
	case t.Draws != spec.NoDraw:
		return "chance"
	case t.Flow == spec.Ranked, t.Flow == spec.ByName, t.Flow == spec.Through, t.PortFor(spec.Score) != nil:
		return "choices"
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

// differencesTable has a row for each variant, and for each set of types or port that some target lacks.
func differencesTable() string {
	type difference struct{ where, what string }
	var order []difference
	names := map[difference][]string{}
	add := func(name string, where spec.Targets, what string) {
		d := difference{where.String(), what}
		if where != 0 && what != "" {
			if names[d] == nil {
				order = append(order, d)
			}
			names[d] = append(names[d], "`"+name+"`")
		}
	}
	for _, t := range stock.Types {
		var lacking spec.Targets
		for target := spec.Humble; target <= spec.BTCPP4; target++ {
			if t.For(target) == nil {
				lacking |= target.Only()
			}
		}
		add(t.ID, lacking, "It does not exist.")
		for _, variant := range t.Variants {
			add(t.ID, variant.Targets, variant.Differs)
			for _, port := range variant.Ports {
				if port.NeedsEntry {
					add(t.ID, variant.Targets, "`"+port.Name+"` has no default, and must be an entry.")
				}
			}
		}
		var late []string
		for i, port := range t.Ports {
			if port.Targets == 0 {
				continue
			}
			if late = append(late, "`"+port.Name+"`"); i+1 == len(t.Ports) || t.Ports[i+1].Targets != port.Targets {
				add(t.ID, spec.WithNav2&^port.Targets, "It has no port "+strings.Join(late, " or ")+".")
				late = nil
			}
		}
	}
	text := "| What | In | How it differs from a tree with no target |\n|---|---|---|\n"
	for _, d := range order {
		text += fmt.Sprintf("| %s | %s | %s |\n", strings.Join(names[d], ", "), d.where, d.what)
	}
	return text
}

var generatedTable = regexp.MustCompile(`(?m)^<!-- table: (\w+) -->\n(\|.*\n)*`)

// holdTables holds each marked table of a page to what table gives for its name, and returns the page.
func holdTables(t *testing.T, page string, table func(name string) string) string {
	t.Helper()
	text := readText(t, page)
	want := generatedTable.ReplaceAllStringFunc(text, func(old string) string {
		name := generatedTable.FindStringSubmatch(old)[1]
		return "<!-- table: " + name + " -->\n" + table(name)
	})
	if *update {
		if err := os.WriteFile(page, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, text); diff != "" {
		t.Errorf("%s is out of date; run go test ./docs -update (-want +got)\n%s", page, diff)
	}
	return want
}

func TestTheNodeTablesAreTheSpecs(t *testing.T) {
	page := holdTables(t, "nodes.md", nodeTable)
	for _, typ := range stock.Types {
		if typ.Doc == "" || !strings.Contains(page, "<!-- table: "+tableOf(typ)+" -->") {
			t.Errorf("%s has no Doc, or nodes.md has no table %q", typ.ID, tableOf(typ))
		}
	}
}

// The table ends with rows that are written by hand, about what belongs to no one type.
func TestTheTableOfTargetsIsTheSpecs(t *testing.T) {
	const page = "reference/targets.md"
	byHand := regexp.MustCompile(`(?m)^\| Guards, (.*\n)(\|.*\n)*`).FindString(readText(t, page))
	if text := holdTables(t, page, func(string) string { return differencesTable() + byHand }); byHand == "" || !generatedTable.MatchString(text) {
		t.Errorf("%s has no table of differences", page)
	}
}
