package record_test

import (
	"encoding/json"
	"errors"
	"math"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/ticktree/ticktree/internal/record"
)

type ring struct{ Next *ring }

type touchy struct{}

func (touchy) MarshalJSON() ([]byte, error) { panic("no") }

func TestAnyValueSerializes(t *testing.T) {
	loop := new(ring)
	loop.Next = loop
	for want, v := range map[string]any{
		`null`:                    nil,
		`"+Inf"`:                  math.Inf(1),
		`"1.5s"`:                  1500 * time.Millisecond,
		`18446744073709551615`:    uint64(math.MaxUint64),
		`[1,"NaN","-Inf"]`:        []float32{1, float32(math.NaN()), float32(math.Inf(-1))},
		`{"X":1,"y":2}`:           json.RawMessage(`{"y":2,"X":1}`),
		`{"Do":"<func()>","N":3}`: struct{ Do, N any }{func() {}, 3},
		`{"true":1}`:              map[bool]int{true: 1},
		`"(1+2i)"`:                1 + 2i,
		`"<chan int>"`:            make(chan int),
		`"<nil *int>"`:            (*int)(nil),
		`"lost"`:                  errors.New("lost"),
		`"::1"`:                   netip.IPv6Loopback(),
		`"<record_test.touchy>"`:  touchy{},
		`{"Next":{"Next":"<*record_test.ring>"}}`: loop,
	} {
		var line strings.Builder
		if err := (record.Tick{Set: map[string]any{"v": record.Plain(v)}}).Write(&line); err != nil {
			t.Errorf("%T: %v", v, err)
		}
		if !strings.HasSuffix(line.String(), `"events":[],"set":{"v":`+want+"}}\n") {
			t.Errorf("%T gave %s, want %s", v, &line, want)
		}
	}
}
