package script_test

import (
	"strings"
	"testing"

	"github.com/ticktree/ticktree/internal/data/script"
	"github.com/ticktree/ticktree/internal/data/value"
)

type (
	point  struct{ X, Y float32 }
	header struct{ FrameID string }
	enemy  struct {
		header
		Health uint8 `json:"hp"`
		Path   []point
		Ally   *enemy
		secret int
	}
)

func enemyScope() *scope {
	s := newScope()
	for key, v := range map[string]any{
		"target": &enemy{header{"map"}, 40, []point{{1, 2}, {3, 4}}, nil, 7},
		"stock":  map[string]any{"Wood": 3, "list": []any{"a", nil}},
		"rooms":  map[int]string{4: "hall"},
	} {
		index := s.slot(key).Index
		s.Entries[index].Set(value.Of(v))
	}
	return s
}

func TestFieldsAndElements(t *testing.T) {
	for code, want := range map[string]string{
		"target.health":                       "int 40",
		"target.hp + len(target.frame_id)":    "real 43",
		"target.Path[len(target.path) - 1].y": "real 4",
		"(p := target.path[0]).x":             "real 1",
		"stock.wood + stock['Wood']":          "real 6",
		"stock.list[0] .. rooms[2 * 2]":       `text "ahall"`,
		"len(stock) + len(rooms)":             "real 3",
		"target.helth":                        `has no field "helth"; did you mean "Health"?`,
		"target.secret":                       `has no field "secret"`,
		"target.ally.health":                  `this is nil, at » in "r := target».ally.health"`,
		"stock.list[1]":                       "this is nil",
		"target.path[2]":                      "there is no element 2 in a list of 2",
		"target.path[0.5]":                    "0.5 is not a whole number",
		"target[0]":                           "a script_test.enemy has no elements",
		"rooms['x']":                          `the map has no key "x"`,
		"len(target.health)":                  "a uint8 has no length",
		"target.health = 1":                   "only an entry can stand to the left",
	} {
		s := enemyScope()
		_, err := s.run("r := " + code)
		if got := s.describe("r"); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %s, %v; want %s", code, got, err, want)
		}
	}
}

func TestReadingAFieldAllocatesNothing(t *testing.T) {
	s := enemyScope()
	parsed, err := script.Parse("target.health > 5 && abs(target.path[1].x) == max(1, 3) && len(target.path) == 2 && target.frame_id == 'map'")
	if err != nil {
		t.Fatal(err)
	}
	holds, err := parsed.CompileTest(s.names())
	if err != nil || !holds(&s.Board) {
		t.Fatalf("it does not hold: %v", err)
	}
	if n := testing.AllocsPerRun(10, func() { holds(&s.Board) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
