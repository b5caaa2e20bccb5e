package timeline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Limits on what the notes of one column say. The trace has everything.
const (
	maxNames     = 4
	maxCauses    = 6
	maxChanges   = 12
	maxValues    = 4
	valueColumns = 60
)

// A note tells what the marks of a column cannot.
type note struct {
	mark   mark
	text   string
	isEcho bool // the previous column has said it
}

func (p *Printer) notes(t record.Tick, c *column) []note {
	notes := p.causes(t.Events)
	if p.open != nil {
		for i, n := range notes {
			notes[i].isEcho = slices.ContainsFunc(p.open.notes, func(old note) bool { return old.text == n.text })
		}
	}
	for _, f := range t.Faults {
		notes = append(notes, note{mark: faulted, text: "fault in " + p.name(f.UID-1) + ": " + term.Safe(f.Message)})
	}
	if c.faulted {
		return notes // its halts are no preemption
	}
	if stopped := p.innermost(c, func(_ int, marks cell) bool { return slices.Contains(marks, halted) }); stopped != "" {
		text := "halted " + stopped
		inCleanup := p.inLeftCleanups(t)
		starts := func(cleansUp bool) string {
			return p.innermost(c, func(i int, marks cell) bool { return marks[len(marks)-1] == started && inCleanup[i] == cleansUp })
		}
		begun := starts(false)
		switch ending := p.ending(t); {
		case begun == stopped:
			text = "halted and restarted " + stopped
		case ending != "" && begun != "":
			text += " as " + ending + "; then started " + begun
		case ending != "":
			text += " as " + ending
		case begun != "":
			text += " → started " + begun
		}
		if cleanup := starts(true); cleanup != "" {
			text += "; started " + cleanup + " to clean up"
		}
		notes = append(notes, note{mark: halted, text: text})
	}
	return notes
}

// inLeftCleanups marks, by index, the nodes that were ticked after the root.
func (p *Printer) inLeftCleanups(t record.Tick) map[int]bool {
	marked := map[int]bool{}
	if t.Before < 0 || slices.ContainsFunc(t.Events, func(e record.Event) bool { return !p.has(e.UID - 1) }) {
		return marked
	}
	for i, top := range (record.Header{Nodes: p.nodes}).LeftCleanups(&t) {
		marked[t.Events[i].UID-1] = top != 0
	}
	return marked
}

// ending tells of the node that made all of a tick's halts by finishing. It is empty for a preemption,
// in which a reactive node changed its mind.
func (p *Printer) ending(t record.Tick) string {
	isHalt := func(e record.Event) bool { return e.Kind == record.Halt }
	first := slices.IndexFunc(t.Events, isHalt)
	if first < max(t.Before, 0) {
		return ""
	}
	rest := t.Events[first:]
	next := slices.IndexFunc(rest, func(e record.Event) bool { return !isHalt(e) })
	if next < 0 || slices.ContainsFunc(rest[next:], isHalt) {
		return ""
	}
	e, child := rest[next], rest[0].UID-1
	i, verb := e.UID-1, map[spec.Status]string{spec.Success: " succeeded", spec.Failure: " failed"}[e.Status]
	if verb == "" || e.Kind == record.Guard || !p.has(i) || child <= i || child >= p.shape[i].End ||
		p.nodes[i].Rules().Flow == spec.Reactive {
		return ""
	}
	return p.name(i) + verb
}

// causes lists the guards that gave a result, and the reasons of failures.
func (p *Printer) causes(events []record.Event) []note {
	var notes []note
	seen := map[string]bool{}
	for _, e := range events {
		i, text := e.UID-1, ""
		switch {
		case !p.has(i):
			continue
		case e.Kind == record.Guard:
			text = e.Status.String() + " by " + cmp.Or(e.Guard, "a guard")
			if code := strings.Fields(p.nodes[i].Attrs[e.Guard]); len(code) > 0 {
				text += `="` + strings.Join(code, " ") + `"`
			}
		default:
			text = e.Reason
		}
		if text == "" {
			continue
		}
		if text = p.name(i) + ": " + term.Safe(text); !seen[text] {
			seen[text] = true
			notes = append(notes, note{mark: markOf(e), text: text})
		}
	}
	if extra := len(notes) - maxCauses; extra > 1 {
		notes = append(notes[:maxCauses:maxCauses], note{mark: more, text: fmt.Sprintf("and %d more", extra)})
	}
	return notes
}

// innermost names the nodes whose cells match, and have no descendant that does.
func (p *Printer) innermost(c *column, matches func(i int, marks cell) bool) string {
	var found []int
	for i, marks := range c.cells {
		if matches(i, marks) {
			found = append(found, i)
		}
	}
	slices.Sort(found)
	var names []string
	for at, i := range found {
		if at+1 == len(found) || found[at+1] >= p.shape[i].End {
			names = append(names, p.name(i))
		}
	}
	return list(names, maxNames)
}

func list(items []string, limit int) string {
	if extra := len(items) - limit; extra > 1 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), extra)
	}
	return strings.Join(items, ", ")
}

// name returns a node's name, or its path if others have that name too.
func (p *Printer) name(i int) string {
	switch {
	case !p.has(i):
		return "the tree"
	case p.namesake[p.nodes[i].Name] > 1:
		return term.Safe(p.nodes[i].Path.String())
	}
	return term.Safe(p.nodes[i].Name)
}

// A change is the values that an entry took in the ticks of a column.
type change struct {
	key    string
	values []string
}

func (c *change) extend(value string) {
	if last := len(c.values) - 1; len(c.values) == maxValues {
		c.values[last-1], c.values[last] = more.String(), value
		return
	}
	c.values = append(c.values, value)
}

// changes leaves out the entries that were written with the value that they had.
func (p *Printer) changes(set map[string]any) []change {
	var changes []change
	for _, key := range slices.Sorted(maps.Keys(set)) {
		if text := spell(set[key]); text != p.entries[key] {
			p.entries[key] = text
			changes = append(changes, change{key, []string{term.Truncate(term.Safe(text), valueColumns)}})
		}
	}
	return changes
}

func spell(value any) string {
	if value == nil {
		return "(unset)"
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(b.String())
}

func (c *column) allNotes() []note {
	notes := slices.DeleteFunc(slices.Clone(c.notes), func(n note) bool { return n.isEcho })
	var changes []string
	for _, change := range c.changes {
		changes = append(changes, term.Safe(change.key)+" = "+strings.Join(change.values, " → "))
	}
	if len(changes) > 0 {
		notes = slices.Insert(notes, 0, note{mark: ' ', text: list(changes, maxChanges)})
	}
	return notes
}

func (p *Printer) printNotes() {
	headings, notes := make([]string, len(p.block)), make([][]note, len(p.block))
	margin := 0
	for i, c := range p.block {
		if notes[i] = c.allNotes(); len(notes[i]) > 0 {
			headings[i] = "tick " + c.heading()
			margin = max(margin, len(headings[i])+gutter)
		}
	}
	for i, heading := range headings {
		for _, n := range notes[i] {
			lead := p.Paint(n.mark.style(), n.mark.String())
			for _, text := range term.Wrap(n.text, max(nameColumns, p.width-margin-2)) {
				p.line(p.Paint(term.Faint, term.Pad(heading, margin)) + lead + " " + text)
				heading, lead = "", " "
			}
		}
	}
	if margin > 0 {
		p.line("")
	}
}
