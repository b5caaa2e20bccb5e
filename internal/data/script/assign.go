package script

import "github.com/ticktree/ticktree/internal/data/value"

// A target is the entry that an assignment writes.
type target struct {
	site
	slot    *value.Slot
	name    string
	enums   value.Enums
	creates bool
	index   int // the slot's
}

func (c compiler) assign(e *expr) effectFunc {
	name, from := e.operands[0], e.operands[1]
	if _, isEnum := c.constant(name); isEnum {
		c.fail(name, "%s is an enum, which cannot be assigned", name.text)
	}
	slot := c.names.Slot(name.text)
	t := &target{c.site(name), slot, name.text, c.names.Enums, e.text == ":=", int(slot.Index)}
	switch {
	case e.text != ":=" && e.text != "=":
		return c.update(t, e)
	case c.isReal(from):
		number := c.arithmetic(from)
		return func(b board) bool {
			if x := number(b); !t.overwriteReal(b, x) {
				t.write(b, value.OfReal(x))
			}
			return true
		}
	}
	general := c.value(from)
	return func(b board) bool {
		if v := general(b); v.Kind() != value.Real || !t.overwriteReal(b, v.Real()) {
			t.write(b, v)
		}
		return true
	}
}

// update compiles +=, -=, *= and /=.
func (c compiler) update(t *target, e *expr) effectFunc {
	name, from, operator := e.operands[0], e.operands[1], e.text[0]
	if operator == '+' && !c.isNumber(from) {
		old, more, at := c.entry(name), c.value(from), c.site(e)
		moreFrom := c.origin(from)
		return func(b board) bool {
			v := more(b)
			t.write(b, at.add(old(b), v, t.slot, moreFrom))
			return true
		}
	}
	left, right := c.operand(name), c.operand(from)
	general := func(b board) bool {
		y, ok := right.peek(b)
		if !ok {
			y = right.evaluate(b)
		}
		x, ok := left.peek(b)
		if !ok {
			x = left.evaluate(b)
		}
		if x = calculate(operator, x, y); !t.overwriteReal(b, x) {
			t.write(b, value.OfReal(x))
		}
		return true
	}
	if right.entry != constantOperand {
		return general
	}
	slot, index, y := t.slot, t.index, right.constant
	return func(b board) bool {
		if e := &b.Entries[index]; e.Kind() == value.Real && slot.Type == nil {
			e.SetReal(calculate(operator, e.Real(), y))
			return true
		}
		return general(b)
	}
}

// overwriteReal is the common write, which needs no conversion.
func (t *target) overwriteReal(b board, x float64) bool {
	e := &b.Entries[t.index]
	if e.Kind() != value.Real || t.slot.Type != nil && t.slot.Type.Kind != value.Real {
		return false
	}
	e.SetReal(x)
	return true
}

func (t *target) write(b board, v value.Value) {
	e := &b.Entries[t.index]
	if e.Kind() == value.Unset && !t.creates && !t.slot.HasPort {
		t.fail("%w, and only := creates one", &value.UnsetError{Key: t.name})
	}
	if err := t.slot.Assign(e, v, t.enums); err != nil {
		if held := heldAsText(e.Value(), t.slot); held != nil && v.IsNumber() && t.slot.Type == nil {
			t.fail("cannot write %v: %w", v, held)
		}
		t.fail("%w", err)
	}
}
