package term

import (
	"bytes"
	"slices"
	"testing"
)

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"plain 이동 导航 'a\\b'": "plain 이동 导航 'a\\b'",
		"\x1b[2J":            `\x1b[2J`,
		"a\nb\tc\r":          `a\nb\tc\r`,
		"\u009b31m":          `\u009b31m`,
		"a\u202eb\u2066":     `a\u202eb\u2066`,
		"a\u2028b\uffff":     `a\u2028b\uffff`,
		"\xff\ufffd":         `\xff` + "\ufffd",
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
	if got, want := SafeLines("a\r\nb\x07\nc\r"), "a\nb\\a\nc\\r"; got != want {
		t.Errorf("SafeLines = %q, want %q", got, want)
	}
}

func TestFitting(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Pad("이동", 6), "이동  "},
		{Pad("e\u0301", 2), "e\u0301 "},
		{PadLeft("导航", 5), " 导航"},
		{Truncate("导航到目标", 6), "导航…"},
		{Truncate("abc", 3), "abc"},
		{Truncate("abc", 0), ""},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestWrap(t *testing.T) {
	for text, want := range map[string][]string{
		"":               {""},
		"one two three":  {"one two", "three"},
		"abcdefghijklmn": {"abcdefg", "hijklmn"},
		"导航到目标":          {"导航到", "目标"},
	} {
		if got := Wrap(text, 7); !slices.Equal(got, want) {
			t.Errorf("Wrap(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestOutputThatIsNoTerminal(t *testing.T) {
	var w bytes.Buffer
	for value, want := range map[string]int{"": DefaultColumns, "-3": DefaultColumns, "72": 72} {
		t.Setenv("COLUMNS", value)
		if got := Columns(&w); got != want {
			t.Errorf("with COLUMNS=%s: %d columns, want %d", value, got, want)
		}
	}
	if got := Painter(UseColor(&w)).Paint(Red, "x"); got != "x" {
		t.Errorf("a buffer got colour: %q", got)
	}
	if got := Painter(true).Paint(Red, "x"); got != "\x1b[31mx\x1b[0m" {
		t.Errorf("red is %q", got)
	}
}
