package value

import (
	"reflect"
	"strings"
)

// basicTypes are Go's, with their names in C++. Of those that share one, the first is meant.
var basicTypes = []struct {
	reflect.Type
	cpp string
}{
	{reflect.TypeFor[bool](), "bool"}, {reflect.TypeFor[string](), "std::string"},
	{reflect.TypeFor[float32](), "float"}, {reflect.TypeFor[float64](), "double"},
	{reflect.TypeFor[int](), "int"}, {reflect.TypeFor[int8](), "int8_t"}, {reflect.TypeFor[int16](), "int16_t"},
	{reflect.TypeFor[int32](), "int"}, {reflect.TypeFor[int64](), "int64_t"},
	{reflect.TypeFor[uint](), "unsigned int"}, {reflect.TypeFor[uint8](), "uint8_t"}, {reflect.TypeFor[uint16](), "uint16_t"},
	{reflect.TypeFor[uint32](), "unsigned int"}, {reflect.TypeFor[uint64](), "uint64_t"}, {reflect.TypeFor[uintptr](), "uintptr"},
	{reflect.TypeFor[any](), ""}, {durationType, "time::Duration"},
}

// Cpp spells t as editors expect it in a model.
func (t *Type) Cpp() string {
	for _, basic := range basicTypes {
		if basic.Type == t.Go {
			return basic.cpp
		}
	}
	switch elem := t.elem(); {
	case t.Go.Name() == "Status" && strings.HasSuffix(t.Go.PkgPath(), "/ticktree/bt"):
		return "BT::NodeStatus"
	case elem != nil && t.Go.PkgPath() == "" && elem != AnyType:
		return "std::vector<" + elem.Cpp() + ">"
	}
	return strings.ReplaceAll(strings.TrimLeft(t.Go.String(), "*"), ".", "::")
}

// OfCppType returns the basic type, or the slice of one, that Cpp spells so. Any other gives AnyType.
func OfCppType(spelled string) *Type {
	for _, basic := range basicTypes {
		switch spelled {
		case basic.cpp:
			return TypeOf(basic.Type)
		case "std::vector<" + basic.cpp + ">":
			return TypeOf(reflect.SliceOf(basic.Type))
		}
	}
	return AnyType
}
