package incident

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An input is an entry that the tree itself reads, with values that may make a difference to it.
type input struct {
	name   string
	values []any
}

var constant = regexp.MustCompile(`'[^']*'|"[^"]*"|\b\d+(\.\d+)?\b`)

// findInputs looks at scripts, and at the ports of the nodes that run as they are.
func (s *subject) findInputs() (inputs []input) {
	values := map[string][]any{}
	add := func(name string, candidates []any) {
		for _, v := range candidates {
			if !slices.Contains(values[name], v) {
				values[name] = append(values[name], v)
			}
		}
	}
	for _, n := range s.Nodes[1:] {
		for _, name := range slices.Sorted(maps.Keys(n.Attrs)) {
			port := n.Rules().Port(name)
			if (&def.Attr{Name: name}).IsScript() || port != nil && port.IsScript() {
				for _, key := range s.keysReadBy(n.Attrs[name]) {
					add(s.Name(s.Resolve(n.UID, key)), valuesNear(constant.FindAllString(n.Attrs[name], -1)))
				}
			} else if wired := s.Ports(n.UID)[name]; port != nil && port.Direction != spec.Output && wired.IsEntry() && !s.sim.IsMock(n.UID) && !n.Rules().HasTrigger() {
				add(s.Name(wired.Entry), valuesNear(s.literals(n.UID)))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		inputs = append(inputs, input{name, values[name]})
	}
	return inputs
}

func (s *subject) keysReadBy(code string) (keys []string) {
	if parsed, err := script.Parse(code); err == nil {
		for _, use := range parsed.Uses() {
			if _, isEnum := s.base.Enums[use.Name]; !isEnum {
				keys = append(keys, use.Name)
			}
		}
	}
	return keys
}

func (s *subject) literals(uid int) (texts []string) {
	for _, port := range s.Ports(uid) {
		if !port.IsEntry() {
			texts = append(texts, port.Text)
		}
	}
	slices.Sort(texts)
	return texts
}

// valuesNear returns values on each side of some constants.
func valuesNear(constants []string) (values []any) {
	for _, c := range constants {
		if n, err := strconv.ParseInt(c, 10, 64); err == nil {
			values = append(values, n, n+1, n-1)
		} else if x, err := strconv.ParseFloat(c, 64); err == nil {
			values = append(values, x, x+1, x-1)
		} else {
			values = append(values, strings.Trim(c, `'"`), "other")
		}
	}
	return append(values, int64(1), int64(0))
}
