package record

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// An entryDecoder reads the values of entries, which may be any JSON, as decodeLine does.
type entryDecoder struct {
	in     bytes.Buffer
	json   jsontext.Decoder
	names  map[string]string // by their spelling, so that each is allocated once
	failed bool
}

const (
	mostNames     = 4096
	deepestEntry  = 100 // beyond it, decodeLine knows the limit
	longestToKeep = 200
)

var lastNameWins = jsontext.AllowDuplicateNames(true)

// decode reads the value with which text begins.
func (d *entryDecoder) decode(text []byte) (v any, length int, ok bool) {
	d.in, d.failed = *bytes.NewBuffer(text), false
	d.json.Reset(&d.in, lastNameWins)
	v = d.value(0)
	return v, int(d.json.InputOffset()), !d.failed
}

func (d *entryDecoder) value(depth int) any {
	if d.failed = d.failed || depth > deepestEntry; d.failed {
		return nil
	}
	switch d.json.PeekKind() {
	case '{':
		fields := map[string]any{}
		for d.bracket(); !d.failed && d.json.PeekKind() != '}'; {
			name := d.name()
			fields[name] = d.value(depth + 1)
		}
		d.bracket()
		return fields
	case '[':
		items := []any{}
		for d.bracket(); !d.failed && d.json.PeekKind() != ']'; {
			items = append(items, d.value(depth+1))
		}
		d.bracket()
		return items
	}
	switch raw := d.scalar(); raw.Kind() {
	case '"':
		return unquote(raw)
	case '0':
		return numberOf(raw)
	case 't', 'f':
		return raw.Kind() == 't'
	}
	return nil
}

func (d *entryDecoder) bracket() {
	_, err := d.json.ReadToken()
	d.failed = d.failed || err != nil
}

func (d *entryDecoder) scalar() jsontext.Value {
	raw, err := d.json.ReadValue()
	d.failed = d.failed || err != nil
	return raw
}

func (d *entryDecoder) name() string {
	raw := d.scalar()
	name, known := d.names[string(raw)]
	if known || d.failed {
		return name
	}
	name = unquote(raw)
	d.keepName(raw, name)
	return name
}

func (d *entryDecoder) keepName(spelling []byte, name string) {
	if d.names == nil || len(d.names) == mostNames {
		d.names = map[string]string{}
	}
	if len(spelling) <= longestToKeep {
		d.names[string(spelling)] = name
	}
}

func unquote(valid []byte) string {
	if bytes.IndexByte(valid, '\\') < 0 {
		return string(valid[1 : len(valid)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, valid)
	return string(text)
}

// numberOf spares a real the failed attempt to read it as a whole number.
func numberOf(valid []byte) any {
	if digitsEnd(valid, 1) == len(valid) {
		if n, err := strconv.Atoi(string(valid)); err == nil {
			return n
		}
	} else if x, err := strconv.ParseFloat(string(valid), 64); err == nil {
		return x
	}
	return readNumber(json.Number(valid))
}
