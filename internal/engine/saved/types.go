package saved

import (
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/ticktree/ticktree/internal/data/value"
)

// commonTypes can be restored although no port has them, and so can lists of them.
var commonTypes = map[string]*value.Type{}

func init() {
	for _, v := range []any{
		time.Duration(0), time.Time{}, "", false, float32(0), float64(0),
		int(0), int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0),
	} {
		t := value.TypeOf(reflect.TypeOf(v))
		commonTypes[t.String()] = t
	}
}

// findType returns the type that has a name, if that is common, a port's, the items' of a port's list, or a list of one of those.
func findType(name string, portTypes map[string]*value.Type) *value.Type {
	if t := portTypes[name]; t != nil {
		return t
	}
	if t := commonTypes[name]; t != nil {
		return t
	}
	for _, t := range portTypes {
		if kind := t.Go.Kind(); (kind == reflect.Slice || kind == reflect.Array) && t.Go.Elem().String() == name {
			return value.TypeOf(t.Go.Elem())
		}
	}
	return findList(name, portTypes)
}

func findList(name string, portTypes map[string]*value.Type) *value.Type {
	const mostLevels, mostBytes = 8, 1 << 24 // the name comes from the data
	length, itemName, _ := strings.Cut(name, "]")
	length, isList := strings.CutPrefix(length, "[")
	if !isList || strings.Count(name, "]") > mostLevels {
		return nil
	}
	item := findType(itemName, portTypes)
	switch n, err := strconv.ParseUint(length, 10, 32); {
	case item == nil:
	case length == "":
		return value.TypeOf(reflect.SliceOf(item.Go))
	case err == nil && n*uint64(max(item.Go.Size(), 1)) <= mostBytes:
		return value.TypeOf(reflect.ArrayOf(int(n), item.Go))
	}
	return nil
}
