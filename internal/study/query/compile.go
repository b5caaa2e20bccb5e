package query

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/text/source"
)

// Each call gives way to a placeholder, and what is left is a script. A placeholder is as long as its call,
// which keeps the offsets in errors true.

const previous = "previous"

var questions = []string{"running", "started", "halted", "ticked", "succeeded", "failed", "holds", active, string(Between)}

// active asks whether a node or anything below it is RUNNING.
const active = "active"

const (
	quoted = `'[^']*'|"[^"]*"`
	anyKey = `(?:` + quoted + `|[^(),]*)`
)

var (
	// callPart matches a quoted text, the start of previous or of a script's function, a name with any plain argument, or a bracket.
	callPart = regexp.MustCompile(quoted + `|(?:` + previous + `|` + strings.Join(script.Functions, "|") + `) *\(|([\pL_][\pL\pN_]*)\((?:\s*(` + quoted + `|` + anyKey + `\s*,\s*` + anyKey + `|[^()]*)\s*\))?|[()]`)
	twoKeys  = regexp.MustCompile(`^\s*(` + quoted + `|[^,]*?)\s*,\s*(.*?)\s*$`)
	// logicPart matches a quoted text, a bracket, && or ||.
	logicPart = regexp.MustCompile(quoted + `|[()]|&&|\|\|`)
)

// A compiler works on one Text.
type compiler struct {
	*Set
	text     Text
	code     []byte
	amounts  map[string]bool // the placeholders of previous(P) where P is not surely true or false
	mistakes *source.List
	failed   bool
}

// Compile adds an expression to the Set. It returns nil, and reports why, if the expression is wrong.
func (s *Set) Compile(text Text, mistakes *source.List) *Expression {
	c := &compiler{Set: s, text: text, code: []byte(text.Code), amounts: map[string]bool{}, mistakes: mistakes}
	if len(text.Code) > script.MaxBytes {
		c.fail("%s cannot be longer than %d KiB", text.Role, script.MaxBytes>>10)
		return nil
	}
	var open [][]int // the brackets that are not closed yet
	for _, at := range callPart.FindAllStringSubmatchIndex(text.Code, -1) {
		switch part := text.Code[at[0]:at[1]]; {
		case strings.HasSuffix(part, "(") && at[2] < 0:
			open = append(open, at)
		case part == ")" && len(open) > 0:
			if last := open[len(open)-1]; strings.HasPrefix(text.Code[last[0]:], previous) {
				c.recall(last[0], last[1], at[1])
			}
			open = open[:len(open)-1]
		case at[4] >= 0:
			c.ask(text.Code[at[2]:at[3]], text.Code[at[4]:at[5]], at[0], at[1])
		case at[2] >= 0:
			if name := text.Code[at[2]:at[3]]; c.checkQuestion(name, part+"…)") {
				c.fail("%s takes one node and a closing bracket; put a name that has brackets in quotes", name)
			}
		}
	}
	if slices.ContainsFunc(open, func(at []int) bool { return strings.HasPrefix(text.Code[at[0]:], previous) }) {
		c.fail("%s( has no closing bracket", previous)
	}
	return c.expression(0, len(c.code))
}

func (c *compiler) fail(format string, args ...any) {
	c.mistakes.Addf(c.text.Pos, format, args...)
	c.failed = true
}

func (s *Set) addSlot(name string) int {
	s.slots[name] = &value.Slot{Index: int32(len(s.Board.Entries))}
	s.Board.Entries = append(s.Board.Entries, value.Entry{})
	return len(s.Board.Entries) - 1
}

// replace puts a placeholder in the place of a call, and gives it a slot.
func (c *compiler) replace(from, to int) (slot int) {
	placeholder := fmt.Sprintf("_%0*d", to-from-1, len(c.Board.Entries))
	copy(c.code[from:to], placeholder)
	c.calls[placeholder] = c.text.Code[from:to]
	return c.addSlot(placeholder)
}

func (c *compiler) checkQuestion(name, call string) bool {
	if slices.Contains(questions, name) {
		return true
	}
	hint := source.Suggest(name, slices.Values(append(slices.Clone(questions), previous)))
	c.fail("%s: %s can ask %s%s", call, c.text.Role, strings.Join(questions, ", "), cmp.Or(hint, ", and "+previous+"(P) for the tick before"))
	return false
}

func (c *compiler) ask(name, argument string, from, to int) {
	call, key := c.text.Code[from:to], unquoted(strings.TrimSpace(argument))
	if !c.checkQuestion(name, call) {
		return
	}
	a := Ask{Question: Question(name), Key: key, Pos: c.text.Pos}
	switch keys := twoKeys.FindStringSubmatch(argument); {
	case name == active:
		a.Question, a.UIDs = Running, c.withDescendants(c.find(call, key))
	case a.Question != Between:
		a.UIDs = c.find(call, key)
	case keys == nil:
		c.fail("%s takes two nodes, as in %s(Lock, Unlock)", call, Between)
	default:
		a.UIDs, a.Until = c.find(call, unquoted(keys[1])), c.find(call, unquoted(keys[2]))
		if slices.ContainsFunc(a.UIDs, func(uid int) bool { return slices.Contains(a.Until, uid) }) {
			c.fail("%s: both names match one node; tell the nodes apart by their names or paths", call)
		}
	}
	if !c.failed {
		a.Slot = c.replace(from, to)
		c.Asks = append(c.Asks, a)
	}
}

func (c *compiler) find(call, key string) []int {
	uids := c.tree.Find(key)
	if len(uids) == 0 {
		c.fail("%s: no node of the tree has that path, name or type%s", call, c.tree.Suggest(key))
	}
	return uids
}

func (c *compiler) withDescendants(tops []int) (uids []int) {
	for _, top := range slices.Sorted(slices.Values(tops)) {
		if len(uids) > 0 && top <= uids[len(uids)-1] {
			continue
		}
		for uid, last := top, top+c.tree.Descendants(top); uid <= last; uid++ {
			uids = append(uids, uid)
		}
	}
	return uids
}

func unquoted(key string) string {
	if len(key) >= 2 && (key[0] == '\'' || key[0] == '"') && key[len(key)-1] == key[0] {
		return key[1 : len(key)-1]
	}
	return key
}

// recall compiles a call of previous, once the calls within it have been replaced.
func (c *compiler) recall(from, argument, to int) {
	of := c.expression(argument, to-len(")"))
	if of == nil {
		return
	}
	slot := c.replace(from, to)
	c.recalls, c.memory = append(c.recalls, recall{of, slot}), append(c.memory, wasFalse)
	c.Board.Entries[slot].Set(value.OfBool(false))
	c.amounts[string(c.code[from:to])] = !of.parsed.IsTest() && c.calls[strings.Trim(of.code, "() \t\r\n")] == ""
}

// expression compiles a part of the code in which no call is left.
func (c *compiler) expression(from, to int) *Expression {
	if c.failed {
		return nil
	}
	e := &Expression{set: c.Set, whole: c.text, from: from, code: string(c.code[from:to])}
	var err error
	if e.parsed, err = script.Parse(e.code); err == nil {
		if c.bindEntries(e.parsed); c.failed {
			return nil
		}
		err = e.link()
	}
	if err != nil {
		c.mistakes.Add(e.explain(err))
		c.failed = true
		return nil
	}
	return e
}

func (c *compiler) bindEntries(parsed *script.Script) {
	enums := c.tree.Enums()
	for _, use := range parsed.Uses() {
		_, isEnum := enums[use.Name]
		switch key := strings.TrimPrefix(use.Name, "@"); {
		case use.Writes:
			c.fail("%s cannot assign, as in %q; compare with ==", c.text.Role, c.text.Code)
		case isEnum || c.slots[use.Name] != nil:
		case slices.Contains(slices.Collect(c.tree.RootKeys()), key):
			c.Entries = append(c.Entries, Entry{key, c.addSlot(use.Name)})
		case len(c.tree.Find(use.Name)) > 0:
			c.fail("%s is a node: ask about it, as in running(%[1]s) or holds(%[1]s)", use.Name)
		default:
			c.fail("the tree has no root entry %q%s", use.Name, source.Suggest(use.Name, c.tree.RootKeys()))
		}
	}
	reads, _ := parsed.Flow(true, enums)
	for _, r := range reads {
		if call := c.calls[r.Name]; call == "" {
			c.Reads = append(c.Reads, r)
		} else if c.amounts[r.Name] && r.Purpose != script.Truth {
			c.fail("%s is true or false, and not the earlier value; put the comparison inside, as in %s(battery < 20)", call, previous)
		}
	}
}

func (e *Expression) link() (err error) {
	e.program, err = e.parsed.CompileTest(script.Names{Enums: e.set.tree.Enums(), Slot: func(name string) *value.Slot { return e.set.slots[name] }})
	return err
}

// Operands splits an expression at its outermost operator, && or ||. It returns none if it has another form.
func (e *Expression) Operands(operator string) (operands []*Expression) {
	if e.parsed.Operator() != operator {
		return nil
	}
	from, depth := 0, 0
	for _, at := range logicPart.FindAllStringIndex(e.code+operator, -1) {
		switch part := (e.code + operator)[at[0]:at[1]]; {
		case part == "(":
			depth++
		case part == ")":
			depth--
		case part == operator && depth == 0:
			operand := &Expression{set: e.set, whole: e.whole, from: e.from + from, code: e.code[from:at[0]]}
			var err error
			if operand.parsed, err = script.Parse(operand.code); err != nil || operand.link() != nil {
				return nil
			}
			operands, from = append(operands, operand), at[1]
		}
	}
	if len(operands) < 2 { // brackets are around it all
		return nil
	}
	return operands
}
