package verify

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
)

// A property's expression is a script in which questions such as running(Move) stand for entries.

type question string

const (
	running   question = "running"
	started   question = "started"
	halted    question = "halted"
	ticked    question = "ticked"
	succeeded question = "succeeded"
	failed    question = "failed"
	holds     question = "holds"
)

var questions = []string{"running", "started", "halted", "ticked", "succeeded", "failed", "holds"}

// An atom is one question about the nodes that a key matches.
type atom struct {
	question question
	key      string
	nodes    []int32
	pos      source.Pos
	slot     int

	fact  int32 // for holds, or none if the scenario pins the condition
	truth bool  // of a pinned condition
}

// An expression is a compiled test.
type expression struct {
	text    scenario.Text
	program script.Program
}

// textOrCall matches a quoted text, which is passed over, or a name with its argument in brackets.
var textOrCall = regexp.MustCompile(`'[^']*'|"[^"]*"|([\pL_][\pL\pN_]*)\(\s*('[^']*'|"[^"]*"|[^()]*)\s*\)`)

// compile returns nil, and reports why, if the expression is wrong.
func (m *monitor) compile(text scenario.Text, mistakes *source.List) *expression {
	slots, sound := map[string]*value.Slot{}, true
	fail := func(format string, args ...any) {
		mistakes.Addf(text.Pos, format, args...)
		sound = false
	}
	code := textOrCall.ReplaceAllStringFunc(text.Text, func(call string) string {
		parts := textOrCall.FindStringSubmatch(call)
		name, key := parts[1], unquoted(strings.TrimSpace(parts[2]))
		if name == "" {
			return call
		}
		a := &atom{question: question(name), key: key, pos: text.Pos, slot: m.addSlot(none)}
		for _, uid := range m.world.sim.Find(key) {
			a.nodes = append(a.nodes, int32(uid-1))
		}
		switch {
		case !slices.Contains(questions, name):
			fail("%s: a property can ask %s%s", call, strings.Join(questions, ", "), source.Suggest(name, slices.Values(questions)))
		case len(a.nodes) == 0:
			fail("%s: no node of the tree has that path, name or type%s", call, m.world.sim.Suggest(key))
		default:
			m.atoms = append(m.atoms, a)
		}
		// A name of the same length keeps the offsets in errors true.
		placeholder := fmt.Sprintf("_%0*d", len(call)-1, a.slot)
		slots[placeholder] = &value.Slot{Index: int32(a.slot)}
		return placeholder
	})
	if !sound {
		return nil
	}
	e := &expression{text: text}
	parsed, err := script.Parse(code)
	if err != nil {
		mistakes.Add(e.explain(err))
		return nil
	}
	enums := inside.Enums(m.world.instance.Tree())
	for _, use := range parsed.Uses() {
		_, isEnum := enums[use.Name]
		switch index, known := m.world.rootEntry(use.Name); {
		case use.Writes:
			fail("a property cannot assign, as in %q; compare with ==", text.Text)
		case isEnum || slots[use.Name] != nil:
		case known:
			slots[use.Name] = &value.Slot{Index: int32(m.addSlot(index))}
		case len(m.world.sim.Find(use.Name)) > 0:
			fail("%s is a node: ask about it, as in running(%[1]s) or holds(%[1]s)", use.Name)
		default:
			fail("the tree has no root entry %q%s", use.Name, source.Suggest(use.Name, m.world.rootKeys))
		}
	}
	if !sound {
		return nil
	}
	reads, _ := parsed.Flow(true, enums)
	m.reads = append(m.reads, slices.DeleteFunc(reads, func(r script.Read) bool { return m.sources[slots[r.Name].Index] == none })...)
	e.program, err = parsed.CompileTest(script.Names{Enums: enums, Slot: func(key string) *value.Slot { return slots[key] }})
	mistakes.Add(e.explain(err))
	return e
}

func unquoted(key string) string {
	if len(key) >= 2 && (key[0] == '\'' || key[0] == '"') && key[len(key)-1] == key[0] {
		return key[1 : len(key)-1]
	}
	return key
}

// explain shows an error in the text as it was written.
func (e *expression) explain(err error) error {
	wrong, ok := errors.AsType[*script.Error](err)
	if !ok {
		return err
	}
	return source.Errorf(e.text.Pos, "in the property: %w", &script.Error{Code: e.text.Text, Offset: wrong.Offset, Err: wrong.Err})
}
