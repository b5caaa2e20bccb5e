package value_test

import (
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"regexp"
	"testing"
	"time"

	"github.com/ticktree/ticktree/internal/data/value"
)

func typeFor[T any]() *value.Type { return value.TypeOf(reflect.TypeFor[T]()) }

// as prints what from converts to, or why it does not.
func as[T any](from any) (text string) {
	defer func() {
		if thrown := recover(); thrown != nil {
			text = fmt.Sprint("panic: ", thrown)
		}
	}()
	v, err := value.Load[T](value.Of(from), typeFor[T](), value.Enums{"RED": 2})
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(v)
}

func TestConversions(t *testing.T) {
	const int64s = " is not a whole number from -9223372036854775808 to 9223372036854775807"
	for _, c := range [][2]string{
		{as[int](" 12 "), "12"},
		{as[int]("0x1F"), "31"},
		{as[int]("1e3"), "1000"},
		{as[int]("RED"), "2"},
		{as[int](3.0), "3"},
		{as[int](true), "1"},
		{as[int64](3.5), "3.5 is not a whole number"},
		{as[int64]("x"), `"x" is not a whole number`},
		{as[int8](-128), "-128"},
		{as[int8](128), "128 is not a whole number from -128 to 127"},
		{as[uint16](-1), "-1 is not a whole number from 0 to 65535"},
		{as[int32]("3000000000"), "3000000000 is not a whole number from -2147483648 to 2147483647"},
		{as[int64]("-9223372036854775808"), "-9223372036854775808"},
		{as[int64]("-9223372036854775809"), `"-9223372036854775809"` + int64s},
		{as[int64]("9223372036854775808"), `"9223372036854775808"` + int64s},
		{as[int64](1e19), "1e+19" + int64s},
		{as[uint64]("18446744073709551615"), "18446744073709551615"},
		{as[uint64]("0xFFFFFFFFFFFFFFFF"), "18446744073709551615"},
		{as[uint64]("18446744073709551616"), `"18446744073709551616" is not a whole number from 0 to 18446744073709551615`},
		{as[float64](int64(1 << 53)), "9.007199254740992e+15"},
		{as[float64](int64(1<<53 + 1)), "9007199254740993 has more digits than a float64 holds"},
		{as[float64](int64(math.MaxInt64)), "9223372036854775807 has more digits than a float64 holds"},
		{as[float64]("1,5"), `"1,5" is not a number`},
		{as[float32](0.1), "0.1"},
		{as[float32](math.Pi), "3.141592653589793 has more digits than a float32 holds"},
		{as[bool]("TRUE"), "true"},
		{as[bool](0.0), "false"},
		{as[bool](2), "2 is not true or false"},
		{as[bool]("yes"), `"yes" is not true or false`},
		{as[string](2.5), "2.5"},
		{as[string]([]string{"a", ""}), "a;;"},
		{as[string]([]string{"a;b"}), "a []string is not a string"},
		{as[string](time.Second), "1s"},
		{as[time.Duration]("1.5s"), "1.5s"},
		{as[time.Duration](5), "5 is not a duration: give it a unit, as in 1.5s"},
		{as[int64](time.Second), "a time.Duration is not a whole number"},
		{as[[]int]("1; 2;RED;"), "[1 2 2]"},
		{as[[]int](""), "[]"},
		{as[[]uint8]("1;300"), "item 2: 300 is not a whole number from 0 to 255"},
		{as[[]float64]([]int{1, 2}), "[1 2]"},
		{as[[]any]([]error{nil}), "[<nil>]"},
		{as[netip.Addr]("10.0.0.1"), "10.0.0.1"},
		{as[*regexp.Regexp]("a+"), "a+"},
		{as[[]*big.Int]("1;2"), "[1 2]"},
		{as[string](big.NewInt(7)), "7"},
		{as[string]((*regexp.Regexp)(nil)), "a *regexp.Regexp is not a string"},
		{as[fmt.Stringer](time.Second), "1s"},
		{as[struct{}]("x"), "a struct {} cannot be written as text, for it has no UnmarshalText method; write json: and then JSON"},
		{as[[]int]("json:[1,2]"), "[1 2]"},
		{as[[]string](`json:["a;b","c"]`), "[a;b c]"},
		{as[[]string]("json:[]"), "[]"},
		{as[[][]float64](" json: [[1], [2.5]]"), "[[1] [2.5]]"},
		{as[map[string]bool](`json:{"a":true}`), "map[a:true]"},
		{as[*struct{ X, Y int }](`json:{"x":1,"y":2}`), "&{1 2}"},
		{as[uint64]("json:18446744073709551615"), "18446744073709551615"},
		{as[netip.Addr](`json:"10.0.0.1"`), "10.0.0.1"},
		{as[*regexp.Regexp]("json:a+"), "json:a+"},
		{as[string]("json:[1]"), "json:[1]"},
		{as[string]([]string{"json:1"}), `json:["json:1"]`},
		{as[[]string]("json:[1"), `"json:[1" is not a []string: unexpected end of JSON input`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestAModelJudgesJSONOnlyWhereItCan(t *testing.T) {
	type pose struct{ X int }
	for _, c := range []struct {
		typ              *value.Type
		text             string
		refused, doubted bool
	}{
		{typeFor[[]int](), "json:[1,2]", false, false},
		{typeFor[[]int](), `json:["a"]`, true, false},
		{typeFor[pose](), `json:{"x":1}`, false, true},
		{typeFor[[]pose](), `json:[{"x":1]`, true, true},
	} {
		described := value.Described(c.typ.Describe(nil))
		_, err := described.Parse(c.text, nil)
		if _, _, doubted := described.Doubt(c.text, nil); (err != nil) != c.refused || doubted != c.doubted {
			t.Errorf("%s as %v: the error is %v, and doubted is %v", c.text, c.typ, err, doubted)
		}
	}
}

func TestAccepts(t *testing.T) {
	for _, c := range []struct {
		to, from *value.Type
		want     bool
	}{
		{typeFor[int](), typeFor[float64](), true},
		{typeFor[int](), typeFor[time.Duration](), false},
		{typeFor[[]int](), typeFor[string](), true},
		{typeFor[[]int](), typeFor[[]time.Duration](), false},
		{typeFor[*regexp.Regexp](), typeFor[string](), true},
		{typeFor[string](), typeFor[*regexp.Regexp](), true},
		{typeFor[string](), typeFor[struct{}](), false},
		{typeFor[fmt.Stringer](), typeFor[netip.Addr](), true},
		{typeFor[fmt.Stringer](), typeFor[time.Month](), false},
		{typeFor[time.Month](), typeFor[fmt.Stringer](), true},
	} {
		if got := c.to.Accepts(c.from); got != c.want {
			t.Errorf("%v accepts %v: %v", c.to, c.from, got)
		}
	}
}

func TestCloneOutlivesTheNextWrite(t *testing.T) {
	var e value.Entry
	value.Store(&e, typeFor[[2]int](), [2]int{1, 2})
	kept := e.Value().Clone()
	value.Store(&e, typeFor[[2]int](), [2]int{3, 4})
	e.Set(value.Value{})
	if kept.Any() != [2]int{1, 2} || e.Writes != 2 {
		t.Errorf("the clone is %v after %d writes", kept.Any(), e.Writes)
	}
}
