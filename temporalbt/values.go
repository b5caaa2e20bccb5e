package temporalbt

import (
	"encoding/json"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/saved"
)

type jsonEntries = map[string]json.RawMessage

func (i input) size() int { return len(i.Set) + len(i.Send) + len(i.Value) + len(i.Stored) }

func (i input) value(portTypes map[string]*value.Type) (value.Value, error) {
	if err := checkSize("it", i.size(), mostInValue); err != nil || i.Stored == nil {
		return value.Of(fromJSON(i.Value)), err
	}
	return saved.DecodeValue(i.Stored, portTypes)
}

// fromJSON leaves an object or a list as a JSON literal, which each port then reads as its own type.
func fromJSON(data json.RawMessage) any {
	var v any
	if len(data) == 0 {
		return nil
	}
	if whole := new(int64); json.Unmarshal(data, &whole) == nil && whole != nil {
		return *whole
	}
	if json.Unmarshal(data, &v) == nil {
		switch v.(type) {
		case nil, bool, float64, string:
			return v
		}
	}
	return "json:" + string(data)
}
