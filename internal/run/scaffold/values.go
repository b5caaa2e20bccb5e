package scaffold

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// mostHints bounds each list of an entry's hints, since every candidate is held against them all.
const mostHints = 100

// hints are what the tree shows of an entry's type and values.
type hints struct {
	tests      []test // its comparisons with constants, and its uses as true or false
	ports      []*spec.Port
	written    value.Kind // by scripts
	isComputed bool
	copies     []*entry // that it is copied to
}

// A test is a read, with the number of nodes that its passing lets run. That is negative if it keeps them from running.
type test struct {
	script.Read
	gain int
}

func addHint[T any](list *[]T, hint T) {
	if len(*list) < mostHints {
		*list = append(*list, hint)
	}
}

// gatherHints is given the number of nodes from n down.
func (s *survey) gatherHints(n outline.Node, size int) {
	for _, flow := range s.scripts(n.Node) {
		gain := size
		if flow.attr != def.While && slices.Contains(def.Guards, flow.attr) {
			gain = -size
		}
		for _, r := range flow.reads {
			switch e := s.entry(n.Scope, r.Name); r.Purpose {
			case script.Compared, script.Truth:
				addHint(&e.tests, test{r, gain})
			case script.Copied:
				addHint(&e.copies, s.entry(n.Scope, r.Into))
			default:
				e.isComputed = true
			}
		}
		for _, w := range flow.writes {
			e := s.entry(n.Scope, w.Name)
			e.written = cmp.Or(e.written, w.Kind)
		}
	}
	for _, a := range n.Attrs {
		key, isKey := a.Key()
		port := n.Impl.Port(a.Name)
		if !isKey || port == nil || port.IsKey() || n.IsSubTree() {
			continue
		}
		e := s.entry(n.Scope, key)
		if port.Role == spec.Weights {
			even := *port
			even.Default, even.HasDefault = strings.Repeat("1;", max(len(n.Children)-1, 0))+"1", true
			port = &even
		}
		addHint(&e.ports, port)
		if port.Role == spec.Subject {
			for _, name := range n.Impl.NamesFor(spec.Case) {
				if c := n.Attr(name); c != nil && !c.IsBlank() {
					if _, isKey := c.Key(); !isKey {
						addHint(&e.tests, test{script.Equals(value.Guess(c.Text)), 1})
					}
				}
			}
		}
		for i := 0; port.Role == spec.Picks && i < len(n.Children); i++ {
			addHint(&e.tests, test{script.Equals(value.Guess(n.Children[i].DisplayName())), 1})
		}
		if target := n.Attr(n.Impl.NameFor(spec.Sets)); port.Role == spec.Copies && target != nil {
			into, _ := target.Key()
			addHint(&e.copies, s.entry(n.Scope, cmp.Or(into, strings.TrimSpace(target.Text))))
		}
	}
}

// candidates lists values for an entry, the likeliest first: those that the fewest of its uses refuse,
// and of those the ones that let the most nodes run. There is at least one.
func (e *entry) candidates(enums value.Enums) []any {
	h := e.hints
	for _, into := range e.copies {
		h.tests, h.ports = slices.Concat(h.tests, into.tests), slices.Concat(h.ports, into.ports)
		h.isComputed = h.isComputed || into.isComputed
	}
	h.tests, h.ports = h.tests[:min(len(h.tests), mostHints)], h.ports[:min(len(h.ports), mostHints)]

	type rated struct {
		value         any
		refused, gain int
	}
	var all []rated
	for _, v := range h.proposals(e.Key) {
		if !slices.ContainsFunc(all, func(r rated) bool { return reflect.DeepEqual(r.value, v) }) {
			refused, gain := h.rate(value.Of(v), enums)
			all = append(all, rated{v, refused, gain})
		}
	}
	slices.SortStableFunc(all, func(a, b rated) int { return cmp.Or(a.refused-b.refused, b.gain-a.gain) })
	values := make([]any, len(all))
	for i, r := range all {
		values[i] = r.value
	}
	return values
}

// proposals lists values in the order in which they win a tie.
func (h *hints) proposals(key string) (all []any) {
	for _, test := range h.tests {
		if test.Purpose == script.Truth {
			all = append(all, false)
		} else {
			all = append(all, test.Against.Any())
		}
	}
	for _, test := range h.tests {
		switch c := test.Against; c.Kind() {
		case value.Int:
			all = append(all, int(c.Int()+1), int(c.Int()-1))
		case value.Real:
			all = append(all, c.Real()*2, c.Real()/2, c.Real()+1, c.Real()-1)
		default:
		}
	}
	if h.written == value.Real {
		all = append(all, 1)
	}
	placeholder := "some_" + key
	for _, port := range h.ports {
		all = append(all, samples(port, placeholder)...)
	}
	if h.isComputed {
		all = append(all, 1)
	}
	return append(all, placeholder, 1, 0, false, true)
}

var (
	errorPort = regexp.MustCompile(`(?i)error`)
	wholeType = regexp.MustCompile(`^(std::)?((un)?signed\b|short|long|size_t|u?int\d*(_t)?$|chrono::)`) // beside those that value knows
)

// samples lists values for a port, with its default first.
func samples(port *spec.Port, placeholder string) (all []any) {
	t := typeOf(port)
	isWhole := t.Kind == value.Int || wholeType.MatchString(port.Type)
	if port.HasDefault && port.Default != "" && !strings.HasPrefix(port.Default, "{") {
		if b, ok := value.ParseBool(port.Default); ok && t.Kind == value.Bool {
			all = append(all, b)
		} else {
			all = append(all, value.Guess(port.Default).Any())
		}
	}
	switch {
	case port.IsScript():
		return append(all, "true")
	case port.Role == spec.Wait, port.Role == spec.Duration, port.Role == spec.Longest:
		return append(all, 1000)
	case port.Role == spec.Result, port.Type == "BT::NodeStatus":
		return append(all, spec.Success.String())
	case port.Role == spec.Items, t.Go.Kind() == reflect.Slice && t.Go.Elem().Kind() != reflect.String:
		return append(all, "1;2")
	case t.Kind == value.Bool:
		return append(all, false)
	case t.Kind == value.Real:
		return append(all, 1.0)
	case isWhole && errorPort.MatchString(port.Name):
		return append(all, 0)
	case isWhole:
		return append(all, 1)
	case t.Kind == value.Unset && port.Type == "":
		return all
	}
	return append(all, placeholder)
}

func typeOf(port *spec.Port) *value.Type {
	if port.Go != nil {
		return port.Go
	}
	return value.OfCppType(port.Type)
}

func (h *hints) rate(v value.Value, enums value.Enums) (refused, gain int) {
	for _, test := range h.tests {
		switch outcome, ok := test.Outcome(v, enums); {
		case !ok, test.Against.Kind() == value.Text && v.Kind() != value.Text:
			refused++
		case outcome && test.Purpose == script.Compared:
			gain += test.gain
		}
	}
	for _, port := range h.ports {
		if _, err := typeOf(port).Convert(v, enums); err != nil {
			refused++
		}
	}
	if h.isComputed && !v.IsNumber() && h.written != value.Text && !slices.ContainsFunc(h.tests, comparesText) {
		refused++
	}
	return refused, gain
}

func comparesText(t test) bool { return t.Against.Kind() == value.Text }
