package record

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The ticks are drawn by reflection, so that a new field is tested too.
func TestTicksAreWrittenAsEncodingJSONWritesThem(t *testing.T) {
	halves := rapid.Map(rapid.IntRange(-99, 99), func(n int) float64 { return float64(n) + 0.5 }) // whole reals are spelled otherwise
	values := rapid.OneOf(rapid.Int().AsAny(), rapid.Bool().AsAny(), rapid.String().AsAny(), halves.AsAny(), rapid.SliceOf(halves).AsAny())
	ticks := rapid.MakeCustom[Tick](rapid.MakeConfig{Types: map[reflect.Type]*rapid.Generator[any]{
		reflect.TypeFor[map[string]any](): rapid.MapOfN(rapid.String(), values, 0, 3).AsAny(),
		reflect.TypeFor[spec.Status]():    rapid.SampledFrom([]spec.Status{spec.Idle, spec.Running, spec.Failure}).AsAny(),
	}})
	rapid.Check(t, func(t *rapid.T) {
		tick := ticks.Draw(t, "tick")
		tick.Events = append([]Event{}, tick.Events...)
		var got, want strings.Builder
		if gotErr, wantErr := tick.Write(&got), writeLine(&want, tick); got.String() != want.String() || (gotErr == nil) != (wantErr == nil) {
			t.Fatalf("got  %s%v\nwant %s%v", &got, gotErr, &want, wantErr)
		}
	})
}
