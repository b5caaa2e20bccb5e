package bt

import (
	"errors"
	"slices"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

func (c *compiler) compileScripts(d outline.Node) *scripts {
	if !slices.ContainsFunc(d.Attrs, func(a def.Attr) bool { return a.IsScript() && !a.IsBlank() }) {
		return nil
	}
	compile := func(name string) script.Program {
		a := d.Attr(name)
		if a == nil || a.IsBlank() {
			return nil
		}
		return c.compileScript(a, d.Scope, slices.Contains(def.Guards, name))
	}
	s := &scripts{
		while: compile(def.While), onSuccess: compile(def.OnSuccess), onFailure: compile(def.OnFailure),
		onHalted: compile(def.OnHalted), post: compile(def.Post),
	}
	s.hasPost = s.onSuccess != nil || s.onFailure != nil || s.post != nil
	for _, g := range []guard{{nil, Failure, def.FailureIf}, {nil, Success, def.SuccessIf}, {nil, Skipped, def.SkipIf}} {
		if g.test = compile(g.name); g.test != nil {
			s.onStart = append(s.onStart, g)
		}
	}
	return s
}

// compileScript returns nil, and reports why, if the script is wrong.
func (c *compiler) compileScript(a *def.Attr, scope int32, isTest bool) script.Program {
	code := a.Spelled()
	parsed, err := c.scripts[code], error(nil)
	if parsed == nil {
		parsed, err = script.Parse(code)
		c.scripts[code] = parsed
	}
	var program script.Program
	if err == nil {
		program, err = bindScript(parsed, isTest, script.Names{
			Enums: c.enums, Slot: func(key string) *value.Slot { return c.slot(scope, key) },
		})
	}
	if err == nil {
		c.noteLookedInto(parsed, scope)
	}
	if wrong, ok := errors.AsType[*script.Error](err); ok {
		c.errors.Addf(a.PosAt(wrong.Offset), "%s: %w", a.Name, err)
	}
	return program
}

func (c *compiler) noteLookedInto(parsed *script.Script, scope int32) {
	if what, _ := parsed.Extension(); what == "" {
		return
	}
	for _, use := range parsed.Uses() {
		if slot := c.keys.find(c.outline.Resolve(scope, use.Name)); use.Inside && slot != nil {
			c.lookedInto = append(c.lookedInto, slot.Index)
		}
	}
}

func bindScript(parsed *script.Script, isTest bool, names script.Names) (script.Program, error) {
	if isTest {
		return parsed.CompileTest(names)
	}
	return parsed.Compile(names)
}
