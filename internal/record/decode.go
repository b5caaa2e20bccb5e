package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// A line is anything that may follow the header: a Tick, an End, or the header of another trace.
type line struct {
	Tick
	End     string `json:"end"`
	Version int    `json:"ticktree"`
}

// decodeLine reads a line however it is spelled, and returns what comes after its object.
// It defines what a line means; a quickDecoder only gets there sooner.
func decodeLine(text []byte) (l line, rest []byte, err error) {
	l.Events = make([]Event, 0, bytes.Count(text, []byte(`"event"`)))
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&l); err != nil {
		return line{}, nil, err
	}
	readNumbers(l.Set, l.Given, l.Early)
	for i := range l.Events {
		readNumbers(l.Events[i].Values, l.Events[i].Wrote)
	}
	return l, text[decoder.InputOffset():], nil
}

// describe leaves Go's types out of a decoder's error.
func describe(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return fmt.Errorf("it is a JSON %s", wrong.Value)
		}
		return fmt.Errorf("%s cannot be a JSON %s", strings.TrimPrefix(wrong.Field, "Tick."), wrong.Value)
	}
	return err
}

func readNumbers(all ...map[string]any) {
	for _, entries := range all {
		for key, v := range entries {
			entries[key] = readNumber(v)
		}
	}
}

func readNumber(v any) any {
	switch v := v.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil {
			if int64(int(n)) == n {
				return int(n)
			}
			return n
		}
		if x, err := v.Float64(); err == nil {
			return x
		}
	case []any:
		for i := range v {
			v[i] = readNumber(v[i])
		}
	case map[string]any:
		readNumbers(v)
	}
	return v
}
