package groot2

import (
	"encoding/json"
	"fmt"

	"github.com/ticktree/ticktree/internal/serve/live"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// hookJSON is the body of every request about a hook. Its fields are in the order of their keys.
type hookJSON struct {
	Status   string `json:"desired_status"`
	Enabled  bool   `json:"enabled"`
	Mode     int    `json:"mode"` // 0 waits, 1 does not
	Once     bool   `json:"once"`
	Position int    `json:"position"` // 0 before, 1 after
	Remove   *bool  `json:"remove_when_done,omitempty"`
	UID      int    `json:"uid"`
}

var statuses = map[string]spec.Status{
	"IDLE": spec.Idle, "RUNNING": spec.Running, "SUCCESS": spec.Success, "FAILURE": spec.Failure, "SKIPPED": spec.Skipped,
}

func toJSON(h live.Hook) hookJSON {
	j := hookJSON{Status: spec.Skipped.String(), Enabled: h.Enabled, Mode: 1, Once: h.Once, UID: h.UID}
	if h.Result != spec.Idle {
		j.Status = h.Result.String()
	}
	if h.Break {
		j.Mode = 0
	}
	if h.After {
		j.Position = 1
	}
	return j
}

func (j hookJSON) hook() live.Hook {
	return live.Hook{UID: j.UID, After: j.Position == 1, Break: j.Mode == 0, Enabled: j.Enabled, Once: j.Once, Result: statuses[j.Status]}
}

// parseHook needs uid, position and the given fields.
func parseHook(text []byte, required ...string) (j hookJSON, err error) {
	var fields map[string]any
	if err := json.Unmarshal(text, &fields); err != nil {
		return j, fmt.Errorf("a hook must be a JSON object: %w", err)
	}
	for _, name := range append(required, "uid", "position") {
		if fields[name] == nil {
			return j, fmt.Errorf("the hook has no %q", name)
		}
	}
	if err := json.Unmarshal(text, &j); err != nil {
		return j, err
	}
	if j.Position&^1 != 0 || j.Mode&^1 != 0 {
		return j, fmt.Errorf("a hook's position and mode must be 0 or 1, not %d and %d", j.Position, j.Mode)
	}
	return j, nil
}

func encodeJSON[T hookJSON | []hookJSON](v T) []byte {
	text, _ := json.Marshal(v) // these types cannot fail
	return text
}
