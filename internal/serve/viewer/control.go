package viewer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A command is the body of a request for control.
type command struct {
	Action         string
	UID            int
	Status, Result string
	After, Break   bool
	Key            string
	Value          json.RawMessage

	When, Expression string // of a simulation's breakpoint
	ID               int
}

func (v *Viewer) control(r *http.Request) (any, error) {
	if v.can == (abilities{}) {
		return nil, refuse(http.StatusForbidden, "this "+v.source+" is read-only")
	}
	if !v.hasToken(r) {
		return nil, errNoToken
	}
	var c command
	if err := readBody(r, &c); err != nil {
		return nil, err
	}
	c.Key = entryName(c.Key)
	allowed, known := map[string]bool{
		"play": v.can.Play, "pause": v.can.Play, "step": v.can.Play, "restart": v.can.Play,
		"break": v.can.Play, "unbreak": v.can.Play, "hasten": v.can.Play, "forget": v.can.Play, "send": v.can.Play,
		"mock": v.can.Mock, "set": v.can.Set, "hook": v.can.Hooks, "unhook": v.can.Hooks, "resume": v.can.Hooks,
		"resume-once": v.can.Hooks, "rehook": v.can.Hooks, "unhook-lapsed": v.can.Hooks,
	}[c.Action]
	switch {
	case !known:
		return nil, fmt.Errorf("there is no action %q", c.Action)
	case !allowed:
		return nil, refuse(http.StatusForbidden, fmt.Sprintf("this %s does not take %s", v.source, c.Action))
	case slices.Contains([]string{"hook", "unhook", "resume", "resume-once", "rehook", "unhook-lapsed"}, c.Action):
		defer v.update(func() {})
		return nil, v.steer(c)
	}
	return nil, v.obey(r.Context(), c)
}

func (v *Viewer) steer(c command) error {
	result, err := parseStatus(c.Result, spec.Success, spec.Failure)
	if err != nil {
		return err
	}
	v.hooks.Heartbeat()
	switch c.Action {
	case "resume", "resume-once":
		return v.resume(result, c.Action == "resume-once")
	case "rehook", "unhook-lapsed":
		return v.settleLapsed(c.Action == "rehook")
	}
	switch err := v.current().checkUIDs(c.UID); {
	case err != nil:
		return err
	case c.Action == "unhook":
		return v.hooks.RemoveHook(c.UID, c.After)
	case !c.Break && result == spec.Idle:
		return errors.New("a hook needs a breakpoint or a result")
	}
	return v.hooks.SetHook(live.Hook{UID: c.UID, After: c.After, Break: c.Break, Enabled: true, Result: result})
}

// parseStatus gives Idle for "".
func parseStatus(text string, allowed ...spec.Status) (spec.Status, error) {
	if i := slices.IndexFunc(allowed, func(s spec.Status) bool { return s.String() == text }); i >= 0 {
		return allowed[i], nil
	}
	if text != "" {
		return spec.Idle, fmt.Errorf("%q is not one of %v", text, allowed)
	}
	return spec.Idle, nil
}

// entryName takes the braces off a key that is written as in a port.
func entryName(key string) string {
	if name, isBraced := (&def.Attr{Text: key}).Key(); isBraced {
		return name
	}
	return key
}

// What an entry from a client may be, so that a scenario can hold it.
const (
	maxKey   = 1000
	maxValue = 64 << 10
	maxDepth = 16
)

// entry returns the value to set, in the types of a scenario's entries.
func (c command) entry() (any, error) {
	if c.Key == "" || c.Key == "@" || len(c.Key) > maxKey || len(c.Value) == 0 || len(c.Value) > maxValue {
		return nil, fmt.Errorf("%s needs a name of at most %d bytes and a value of at most %d", c.Action, maxKey, maxValue)
	}
	decoder := json.NewDecoder(bytes.NewReader(c.Value))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	return withGoNumbers(value, 0)
}

func withGoNumbers(value any, depth int) (_ any, err error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("a value may be %d levels deep at most", maxDepth)
	}
	switch value := value.(type) {
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole, nil
		}
		return value.Float64()
	case []any:
		for i, item := range value {
			if value[i], err = withGoNumbers(item, depth+1); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		for key, item := range value {
			if value[key], err = withGoNumbers(item, depth+1); err != nil {
				return nil, err
			}
		}
	}
	return value, nil
}

func (v *Viewer) getScenario(r *http.Request) (any, error) {
	if !v.can.Save {
		return nil, refuse(http.StatusNotFound, "only a simulation can be saved as a scenario")
	}
	var text bytes.Buffer
	if err := v.save(r.Context(), &text); err != nil {
		return nil, err
	}
	return document{"application/yaml", "scenario.yaml", text.Bytes()}, nil
}
